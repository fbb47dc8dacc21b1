//! Says what rules mean, once compiled.

mod block;
mod diagram;
mod input;
mod moves;
mod outcome;
mod searches;
mod stand_in;

use super::view::columns;
use crate::base::error::{Fault, abridged, counted};
use crate::base::meter::{Clock, Meter};
use crate::engine::{Description, Job, Runner};
use crate::lang::model::expr::Expr;
use crate::lang::model::{Assignment, Drawing, Model, Tile, TileId};
use crate::{Case, Error, Input, Options, Rules, Solver};
pub use moves::diagram_of_move;

impl Rules {
    /// Describes, for people, the input that these rules expect, their tiles, their compiled move table, and
    /// the engine that `options` would give `case`. It searches nothing, and its wording may change.
    ///
    /// Without a case, the first example stands in, or else an open board.
    ///
    /// ```
    /// let text = gridrule::Rules::load("horse")?.explain(None, &gridrule::Options::new())?;
    /// assert!(text.contains("(-2, 1)"));
    /// # Ok::<(), gridrule::Error>(())
    /// ```
    pub fn explain(&self, case: Option<&Case>, options: &Options) -> Result<String, Error> {
        let clock = Clock::start(options.timeout);
        let of_case = |case: &Case, source: &str| {
            let basis = format!(
                "case {} of {source}, whose board is {}",
                case.number(),
                case.data.board.size
            );
            compiled(self, case, options, &clock, &basis)
        };
        let of_example = |example: crate::Example| {
            let input = Input::new("the example", example.input);
            of_case(
                &self
                    .cases(&input)
                    .limited(clock.clone(), options.max_memory)
                    .next()?
                    .ok()?,
                &format!("the example on line {}", example.line),
            )
            .ok()
        };
        let of_open_board = || {
            stand_in::with_case(self, |case| {
                compiled(
                    self,
                    case,
                    options,
                    &clock,
                    &format!(
                        "an open {} board, for want of an input",
                        case.data.board.size
                    ),
                )
                .ok()
            })
        };
        let compiled = match case {
            Some(case) => of_case(case, "the input").map_err(|fault| case.error(fault))?,
            None => self
                .examples()
                .find_map(of_example)
                .or_else(of_open_board)
                .unwrap_or_else(|| uncompiled(self)),
        };
        let mut sections = vec![
            section("Input", input::describe(self)),
            section("Tiles", tiles(self)),
            compiled,
        ];
        let model = self.model();
        let query = &model.query;
        let is_usual = query.has_one_piece()
            && query.estimate.is_none()
            && query.goal.cost().is_none()
            && model.drawings.is_empty();
        if !is_usual || !self.seeks_route() {
            sections.insert(2, section("Start and goal", ends(self)));
        }
        if !model.searches.is_empty() {
            sections.push(section("Named searches", searches::describe(self)));
        }
        Ok(sections.join("\n"))
    }
}

fn section(heading: &str, lines: Vec<String>) -> String {
    lines.iter().fold(format!("{heading}\n"), |text, line| {
        text + format!("  {line}").trim_end() + "\n"
    })
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

/// An expression as the rules write it, on one line.
fn quote(rules: &Rules, expr: &Expr) -> String {
    rules.quote(expr.span)
}

fn assignment(rules: &Rules, model: &Model, set: &Assignment) -> String {
    format!(
        "set {} = {}",
        abridged(&model.states[set.state].name),
        quote(rules, &set.value)
    )
}

/// The section "Start and goal", for rules that ask for more, or less, than one piece's way to its goal.
fn ends(rules: &Rules) -> Vec<String> {
    let mut lines = searches::query(rules, rules.written());
    if rules.model().query.pieces.is_some() {
        lines.push("Any one piece makes each move, and a position is where they all stand.".into());
    }
    if !rules.model().query.has_piece {
        lines.push("There is no piece, and a position is the board with the states.".into());
    }
    for Drawing { cells, symbol } in &rules.written().drawings {
        lines.push(abridged(&format!(
            "draw {} as {symbol:?}",
            quote(rules, cells)
        )));
    }
    if !rules.seeks_route() {
        lines.push("No route is sought, so `output` is always printed.".into());
    }
    lines
}

fn tile_clauses(rules: &Rules, model: &Model, tile: &Tile) -> String {
    let mut clauses = Vec::new();
    if tile.solid {
        clauses.push("solid".into());
    }
    if let Some(destruction) = &tile.destruction {
        let cost = quote(rules, &destruction.cost);
        let into = &model.tiles[destruction.into].name;
        clauses.push(format!(
            "destructible by {} cost {cost} into {into}",
            destruction.action
        ));
    }
    for guard in &tile.guards {
        clauses.push(format!("when {}", quote(rules, guard)));
    }
    for (word, amount) in [("cost", &tile.cost), ("value", &tile.value)] {
        if let Some(amount) = amount {
            clauses.push(format!("{word} {}", quote(rules, amount)));
        }
    }
    clauses.extend(tile.sets.iter().map(|set| assignment(rules, model, set)));
    clauses.dedup();
    clauses.join("; ")
}

fn tiles(rules: &Rules) -> Vec<String> {
    let model = rules.model();
    let row = |(id, tile): (TileId, &Tile)| {
        let mut symbols = model.characters.describe(|owner| owner == id);
        symbols.extend(model.numbers.describe(|owner| owner == id));
        symbols.dedup();
        [
            tile.name.clone(),
            outcome::some_of(symbols, " "),
            tile_clauses(rules, model, tile),
        ]
        .map(|text| abridged(&text))
    };
    let verdict = |tile: &Tile| {
        let name = abridged(&tile.name);
        Some(match tile.destruction.as_ref()?.remembered {
            None => format!(
                "`{name}` became a plain surcharge: no route gains by remembering that it is destroyed."
            ),
            Some(reason) => {
                format!(
                    "`{name}` is no surcharge: the search remembers each one destroyed, because {reason}."
                )
            }
        })
    };
    let mut lines = columns::table(
        &TileId::each(&model.tiles).map(row).collect::<Vec<_>>(),
        &[],
    );
    lines.extend(model.tiles.iter().filter_map(verdict));
    lines
}

fn describe_job<'a>(rules: &Rules, runner: &mut Runner<'a>, job: &Job<'a>) -> Vec<String> {
    let mut lines = vec![
        format!("The `{}` engine runs it.", job.engine()),
        format!("Its loop: {}.", job.method().name()),
    ];
    let Some(Description { plan, hindrance }) = runner.searcher.describe(job, &mut runner.moves)
    else {
        return lines;
    };
    if let Some((queue, labels, shortcuts)) = plan {
        lines.push(format!("Its queue: {queue}."));
        lines.push(format!("Its labels: {labels}."));
        lines.extend(
            shortcuts
                .iter()
                .map(|words| format!("A shortcut: {words}.")),
        );
    }
    let ruled_out = |hindrance| {
        format!(
            "A faster search is ruled out {}.",
            rules.describe_obstacle(&hindrance)
        )
    };
    lines.extend(hindrance.map(ruled_out));
    lines
}

/// The sections that need a case.
fn compiled<'a>(
    rules: &'a Rules,
    case: &Case<'a>,
    options: &Options,
    clock: &Clock,
    basis: &str,
) -> Result<String, Fault> {
    let mut solver = Solver::with_clock(rules, options, clock.clone());
    let mut declined = Vec::new();
    let (starts, job) = solver.prepare(case, |engine, reason| declined.push((engine, reason)))?;
    let mut engine = describe_job(rules, &mut solver.runner, &job);
    for (faster, reason) in declined {
        // Force the engine, to learn whether it cannot run the case or would only be slower.
        let options = options.clone().engine(faster);
        let mut forced = Solver::with_clock(rules, &options, clock.clone());
        engine.push(match forced.prepare(case, |_, _| {}) {
            Ok(_) => format!("The `{faster}` engine could, but is passed over because {reason}."),
            Err(fault) => {
                // A timeout is an error of `explain`, and not the engine's refusal.
                clock.check()?;
                format!("{}.", abridged(&fault.message).replacen("the", "The", 1))
            }
        });
    }
    let moves = &mut solver.runner.moves;
    let table = &mut solver.runner.table;
    let size = match table.complete(moves, &starts)? {
        Ok(all) => format!(
            "The whole table is worked out ahead, for {}.",
            counted(all.rows.len(), "state")
        ),
        Err(reason) => format!(
            "Part of the work is left to the search, because {}.",
            abridged(reason)
        ),
    };
    let mut lines = vec![size];
    lines.extend(moves::describe(rules, moves, table, &starts)?);
    if !solver.searches {
        engine = vec!["The file's own search does not run.".into()];
    }
    for (index, search) in rules.written().searches.iter().enumerate() {
        let meter = Meter::new(clock.clone(), options.max_memory);
        let off = solver.runner.moves.shortcuts().off();
        let prepared = rules
            .analysed()
            .prepare_search(index, &case.data, meter, off);
        clock.check()?;
        engine.extend([String::new(), searches::heading(search)]);
        engine.extend(indented(match prepared {
            Ok((mut runner, job)) => describe_job(rules, &mut runner, &job),
            Err(fault) => vec![format!(
                "Its engine is not known, since it does not run with 0 for each argument: {}.",
                abridged(&fault.message)
            )],
        }));
    }
    Ok([
        section(&format!("Moves, for {basis}"), lines),
        section("Engine, for that board", engine),
    ]
    .join("\n"))
}

fn uncompiled(rules: &Rules) -> String {
    let mut lines = vec![
        "The move table and the engine depend on the input: give one, or add an `example`.".into(),
    ];
    for rule in rules.model().moves.iter().take(moves::MOST_MOVES) {
        lines.extend([String::new(), format!("move {}", abridged(&rule.name))]);
        lines.extend(indented(moves::clauses(rules, rules.model(), rule)));
    }
    section("Moves", lines)
}
