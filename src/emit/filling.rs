//! What the templates are told of the board and its tiles.

use super::file::File;
use super::input::number_reader;
use super::library::Filling;
use super::source::string_literal;
use crate::lang::model::alphabet::{Alphabet, Claim};
use crate::lang::model::{Format, TileId};

impl File<'_> {
    /// The flags and texts that `helpers.cpp` and `search.cpp` share.
    pub fn filling(&self) -> Filling {
        let (model, mut filling) = (self.model, Filling::default());
        let has_margin = model.margin.is_some();
        let has_spaces = !self.is_numeric && model.characters.narrow.has(b' ');
        filling.flag("levels", self.has_levels);
        filling.flag("margin", has_margin);
        filling.flag("tautologies", self.has_tautology);
        filling.flag("wrap_rows", model.wrap_rows);
        filling.flag("wrap_cols", model.wrap_cols);
        filling.flag("numbers", self.is_numeric);
        filling.flag("letters", self.has_letters);
        filling.flag("records", self.has_records);
        filling.flag("spaces", has_spaces);
        filling.flag(
            "among_text",
            matches!(model.input.format(), Some(Format::AmongText { .. })),
        );
        filling.flag(
            "or_alone",
            model.input.format() == Some(Format::AmongText { or_alone: true }),
        );
        for (name, holds, text, otherwise) in [
            ("LEVEL_OF_D", self.has_levels, ", d.l", ""),
            (
                "ON_A_LEVEL",
                self.has_levels,
                " && ull(p.l) < ull(depth)",
                "",
            ),
            ("ROWS", has_margin, "frame_height()", "height"),
            ("COLS", has_margin, "frame_width()", "width"),
            ("ROW", has_margin, "(p.r + margin_rows)", "p.r"),
            ("COL", has_margin, "p.c + margin_cols", "p.c"),
            ("LESS_ROWS", has_margin, " - margin_rows", ""),
            ("LESS_COLS", has_margin, " - margin_cols", ""),
            ("ON_BOARD", has_margin, "on_board", "inside"),
            ("WRAP", model.wraps(), "wrap", ""),
            ("IS_SPACED", self.is_numeric, "true", "false"),
            (
                "GOES_ON",
                has_spaces,
                "*cursor != '\\n'",
                "!is_blank_line(cursor)",
            ),
        ] {
            filling.text(name, if holds { text } else { otherwise });
        }
        filling.text(
            "READ_NUMBER",
            model.input.format().map_or(String::new(), number_reader),
        );
        self.fill_tiles(&mut filling);
        filling
    }

    fn fill_tiles(&self, filling: &mut Filling) {
        let model = self.model;
        filling.text("TILES", self.tiles.join(", "));
        filling.text("TILE_NAMES", self.tiles.join(" "));
        let solids = TileId::each(&self.tiles)
            .filter(|(tile, _)| model.solid.has(*tile))
            .map(|(_, name)| format!(", {name}"));
        filling.text(
            "IS_SOLID_TILE",
            format!("is_any(tile, Outside{})", String::from_iter(solids)),
        );
        let other =
            |alphabet: &Alphabet| alphabet.other.map_or("Unknown", |tile| &self.tiles[tile]);
        filling.text("OTHER", other(&model.characters));

        let of_tile = |(tile, name): (TileId, &String)| {
            let mut claims =
                Vec::from_iter(model.characters.claims().filter(|claim| claim.tile == tile));
            claims.sort_by_key(|claim| claim.place);
            let symbols = claims
                .iter()
                .flat_map(|claim| claim.first..=claim.last.min(127))
                .map(|code| char::from(code as u8));
            (!claims.is_empty()).then(|| {
                format!(
                    "{{{name}, {}}}",
                    string_literal(&String::from_iter(symbols))
                )
            })
        };
        filling.text(
            "SYMBOLS",
            format!(
                "{{{}}}",
                Vec::from_iter(TileId::each(&self.tiles).filter_map(of_tile)).join(", ")
            ),
        );

        let of_claim = |&Claim {
                            first, last, tile, ..
                        }: &Claim| {
            let test = match last {
                i64::MAX => format!("number >= {first}"),
                _ if last == first => format!("number == {first}"),
                _ => format!("number >= {first} && number <= {last}"),
            };
            format!("if ({test}) return {};\n", self.tiles[tile])
        };
        filling.text(
            "NUMBER_TILES",
            format!(
                "{}return {};",
                String::from_iter(model.numbers.claims().map(of_claim)),
                other(&model.numbers)
            ),
        );
        filling.flag("claims", model.numbers.claims().next().is_some());
        let first = |tile| {
            self.alphabet()
                .first_symbol(tile)
                .map_or("NOTHING".into(), |symbol| symbol.to_string())
        };
        filling.text(
            "FIRST_SYMBOLS",
            Vec::from_iter(TileId::all(&self.tiles).map(first)).join(", "),
        );
    }
}
