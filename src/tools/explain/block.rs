//! The choices and the block of a move, as rules write them.

use super::{assignment, indented, quote};
use crate::Rules;
use crate::base::error::abridged;
use crate::lang::model::expr::Op;
use crate::lang::model::{BlockStep, Choice, Items, Model, TileId};

/// A longer block is cut short.
const MOST_LINES: usize = 40;

fn each_item(rules: &Rules, items: &Items) -> String {
    format!("{} in {}", abridged(&items.name), rules.quote(items.span))
}

pub fn choice(rules: &Rules, model: &Model, choice: &Choice) -> String {
    match &choice.items.args[0].op {
        Op::Now(tiles) if choice.is_origin => abridged(&format!(
            "from any {}",
            model.describe(tiles).trim_matches('`')
        )),
        _ => format!("choose {}", each_item(rules, &choice.items)),
    }
}

pub fn steps(rules: &Rules, model: &Model, block: &[BlockStep]) -> Vec<String> {
    let mut lines = Vec::new();
    for step in block {
        let [body, otherwise] = step.blocks();
        lines.push(heading(rules, model, step));
        lines.extend(indented(steps(rules, model, body)));
        if !otherwise.is_empty() {
            lines.push("else".into());
            lines.extend(indented(steps(rules, model, otherwise)));
        }
        if lines.len() > MOST_LINES {
            lines.truncate(MOST_LINES);
            lines.push("and more".into());
            break;
        }
    }
    lines
}

fn heading(rules: &Rules, model: &Model, step: &BlockStep) -> String {
    let quote = |expr| quote(rules, expr);
    let tile = |tile: TileId| abridged(&model.tiles[tile].name);
    match step {
        BlockStep::SetState(set) => assignment(rules, model, set),
        BlockStep::Keep(_, value) => format!("keep {}", quote(value)),
        BlockStep::SetVariable(_, value) => format!("set a variable to {}", quote(value)),
        BlockStep::Carry(cell) => format!("put the piece on {}", quote(cell)),
        BlockStep::Put(put) => {
            let symbol = put
                .symbol
                .as_ref()
                .map(|symbol| format!(" symbol {}", quote(symbol)));
            format!(
                "put {} at {}{}",
                tile(put.tile),
                quote(&put.cell),
                symbol.unwrap_or_default()
            )
        }
        BlockStep::Swap([one, other]) => format!("swap {}, {}", quote(one), quote(other)),
        BlockStep::Shift { cells, by, leaving } => format!(
            "shift {} by {} leaving {}",
            quote(cells),
            quote(by),
            tile(*leaving)
        ),
        BlockStep::If { test, .. } => format!("if {}", quote(test)),
        BlockStep::While { test, .. } => format!("while {}", quote(test)),
        BlockStep::For {
            items,
            toward,
            is_together,
            ..
        } => {
            let toward = toward
                .as_ref()
                .map(|offset| format!(" toward {}", quote(offset)));
            let together = if *is_together { " together" } else { "" };
            format!(
                "for {}{}{together}",
                each_item(rules, items),
                toward.unwrap_or_default()
            )
        }
        BlockStep::Fail(_, span) => rules.quote(*span),
    }
}
