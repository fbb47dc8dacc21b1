//! The `pieces` statement, and what cannot stand with it.

use super::{Checked, Checker};
use crate::base::error::{Fault, Span};
use crate::lang::model::{Model, Pieces, TileId};
use crate::lang::syntax::ast;

impl Checker<'_> {
    pub(super) fn pieces(&mut self, written: &ast::Pieces) -> Pieces {
        for name in &written.tiles {
            let tiles = self.union(std::slice::from_ref(name));
            let mut all = self.declared.tiles.values().enumerate();
            let lacks_symbols =
                all.any(|(id, tile)| tiles.has(TileId::new(id)) && tile.symbols.is_empty());
            if lacks_symbols || tiles.edge || name.node == "outside" {
                self.report(
                    Fault::at(name.span, format!("pieces cannot stand on `{}`", name.node))
                        .label("has no symbol")
                        .help(r#"a piece is known by its symbol; name tiles such as `tile car "A".."Z"`"#),
                );
            }
        }
        Pieces {
            tiles: self.union(&written.tiles),
            joined: written.joined,
        }
    }

    /// Refuses `piece`, `pieces` and `.piece` in a search that has none.
    pub(super) fn demand_pieces(&mut self, what: &str, span: Span) -> Checked<()> {
        if self.declared.pieces.is_some() || !self.tree.faults.is_empty() {
            return Ok(());
        }
        let help = match self.searches.current() {
            Some(search) => format!(
                "the search `{}` has none; give it `pieces`, or replace this statement in it",
                search.name.node
            ),
            None => "in place of `start`, write `pieces on TILES`".into(),
        };
        self.fail(
            Fault::at(span, format!("{what} needs a `pieces` statement"))
                .label("no pieces")
                .help(help),
        )
    }

    pub(super) fn refuse_with_pieces(&mut self, model: &Model) {
        let Some(pieces) = self.declared.pieces else {
            return;
        };
        if model.exits() {
            self.report(
                Fault::at(
                    pieces.span,
                    "`goal on outside` cannot be used with `pieces`",
                )
                .label("pieces stay on the board")
                .help("add a `board margin`, and write a `goal when` that a piece is in it"),
            );
        }
        if let Some(tile) = model.tiles.iter().find(|tile| tile.destruction.is_some()) {
            self.report(
                Fault::at(
                    tile.span,
                    "a destructible tile cannot be used with `pieces`",
                )
                .label("destructible")
                .help("keep the standing ones in a `state` that is a `set of cell`"),
            );
        }
    }
}
