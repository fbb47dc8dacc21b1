//! What a caller puts on a cell.

use crate::Cell;
use crate::base::error::{Fault, listed, quoted};
use crate::base::limits;
use crate::lang::model::alphabet::{Alphabet, as_char};
use crate::lang::model::{Format, Model, TileId};
use crate::semantics::board::{Board, Size};

/// What stands on a cell. It is made from a `char`, an integer or a tile's name.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Symbol<'a> {
    /// On a board of characters.
    Character(char),
    /// On a board of numbers.
    Number(i64),
    /// The tile of this name, with its first symbol if it has any.
    Tile(&'a str),
}

impl From<char> for Symbol<'_> {
    fn from(character: char) -> Self {
        Self::Character(character)
    }
}

impl From<i32> for Symbol<'_> {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<i64> for Symbol<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Symbol<'a> {
    fn from(tile: &'a str) -> Self {
        Self::Tile(tile)
    }
}

impl<'a> Symbol<'a> {
    pub(super) fn of_cell(cell: Cell, board: &Board, model: &'a Model) -> Option<Self> {
        if !board.size.contains(cell) {
            return None;
        }
        let alphabet = model.alphabet(board.numeric);
        let tile = alphabet.tile(board.kind(cell))?;
        let symbol = board.symbol(cell, alphabet);
        match symbol.filter(|&symbol| alphabet.tile_of_symbol(symbol) == Some(tile)) {
            Some(number) if board.numeric => Some(Self::Number(number)),
            Some(character) => as_char(character).map(Self::Character),
            None => Some(Self::Tile(&model.tiles[tile].name)),
        }
    }

    /// Its tile, and the symbol that a board holds for it. `cell` is for the message.
    pub(super) fn look_up(
        self,
        cell: Cell,
        model: &Model,
        alphabet: &Alphabet,
    ) -> Result<(TileId, Option<i64>), Fault> {
        let symbol = match self {
            Self::Character(character) if !alphabet.numeric => Some(u32::from(character).into()),
            Self::Number(number) if alphabet.numeric && number != i64::MIN => Some(number),
            Self::Character(_) | Self::Number(_) => None,
            Self::Tile(name) => {
                let tile = tile_named(name, model)?;
                return Ok((tile, alphabet.first_symbol(tile)));
            }
        };
        match symbol.and_then(|symbol| alphabet.tile_of_symbol(symbol)) {
            Some(tile) => Ok((tile, symbol)),
            None => Err(self.unknown(cell, alphabet)),
        }
    }

    #[cold]
    fn unknown(self, cell: Cell, alphabet: &Alphabet) -> Fault {
        let what = match self {
            Self::Character(character) => format!("character {}", quoted(&character.to_string())),
            Self::Number(number) => format!("number {number}"),
            Self::Tile(name) => format!("name {}", quoted(name)),
        };
        let symbols = if alphabet.numeric {
            "numbers"
        } else {
            "characters"
        };
        let known = alphabet.describe(|_| true);
        let help = if known.is_empty() {
            "no tile has a symbol, so give a tile's name".into()
        } else {
            format!("this board holds the {symbols} {}", listed(known, "and"))
        };
        Fault::plain(format!("no tile has the {what}, which is given for {cell}")).help(help)
    }
}

fn tile_named(name: &str, model: &Model) -> Result<TileId, Fault> {
    let names = || model.tiles.iter().map(|tile| tile.name.as_str());
    names()
        .position(|known| known == name)
        .map(TileId::new)
        .ok_or_else(|| {
            Fault::plain(format!("there is no tile called {}", quoted(name)))
                .help("a text names a tile; a symbol is a `char` or an integer")
                .suggest(name, names())
        })
}

/// A board of numbers or of characters, whichever the rules would read.
pub fn board<'s>(
    model: &Model,
    lengths: &[usize],
    mut symbol: impl FnMut(Cell) -> Symbol<'s>,
) -> Result<Board<'static>, Fault> {
    let size = size(lengths)?;
    let alphabet = model.alphabet(match model.input.format() {
        None | Some(Format::Json) => model.has_only_number_symbols(),
        Some(format) => format.is_numeric(),
    });
    let mut board = Board::default();
    for cell in size.iter() {
        let (tile, symbol) = symbol(cell).look_up(cell, model, alphabet)?;
        if cell == Cell::STAY {
            board = Board::filled(size, alphabet, tile);
        }
        board.put_symbol(cell, alphabet, tile, symbol, None);
    }
    Ok(board)
}

fn size(lengths: &[usize]) -> Result<Size, Fault> {
    let [depth, height, width] = match *lengths {
        [height, width] => [1, height, width],
        [depth, height, width] => [depth, height, width],
        _ => {
            let message = "a board's size is `[rows, cols]` or `[levels, rows, cols]`";
            return Err(Fault::plain(message));
        }
    };
    let cells = depth.saturating_mul(height).saturating_mul(width);
    if cells == 0 {
        return Err(Fault::plain("a board cannot have a size of 0"));
    }
    if cells > limits::CELLS {
        let message = format!(
            "the board has more than the limit of {} cells",
            limits::CELLS
        );
        return Err(Fault::plain(message).limit());
    }
    Ok(Size {
        depth,
        height,
        width,
    })
}
