//! The judge against the reference: each route that the reference lists is accepted, and a changed one refused.

use std::collections::{BTreeMap, BTreeSet};

use super::evaluate::{NEVER, Scope};
use super::invent::{self, Dice};
use super::reference::{Made, Position, Reference};
use super::tally::Tally;
use super::world::World;
use crate::lang::model::Goal;
use crate::{Answer, Case, Cell, Comparison, ErrorKind, Input, Options, Rules, Solver};

/// Routes are listed by their number of moves, until there are more than so many of one length.
const MOST_ROUTES: usize = 300;
const MOST_MOVES: usize = 12;
const CHANGES_TRIED: usize = 3;

#[derive(Clone)]
struct Route {
    cost: i64,
    end: Position,
    labels: Vec<String>,
    path: Vec<Cell>,
}

/// An `output`, and what it prints, worked out without the library.
struct Output(&'static str, fn(&Route, &World) -> String);

/// Each but the picture prints a text that no route with more moves than it has labels or cells can print.
const OUTPUTS: [Output; 7] = [
    Output(r#"{cost} {route(" ")}"#, |route, _| {
        format!("{} {}", route.cost, route.labels.join(" "))
    }),
    Output(r#"from {path[0].col}\n{route("\n")}"#, |route, _| {
        format!("from {}\n{}", route.path[0].col, route.labels.join("\n"))
    }),
    Output(
        r#"{if moves == 0 then "none" else route(",")}."#,
        |route, _| match route.labels.join(",") {
            none if none.is_empty() => "none.".into(),
            labels => labels + ".",
        },
    ),
    Output("{list(c in path: c.row - c.col)}", |route, _| {
        let items: Vec<_> = route.path.iter().map(|c| c.row - c.col).collect();
        format!("{items:?}")
    }),
    Output(
        r#"{cost}:{join(i in 1..moves: "{i}={path[i].col - path[i - 1].col}", " ")}"#,
        |route, _| {
            let steps = (1..).zip(route.path.windows(2));
            let items = steps.map(|(i, ends)| format!("{i}={}", ends[1].col - ends[0].col));
            format!("{}:{}", route.cost, items.collect::<Vec<_>>().join(" "))
        },
    ),
    Output(
        "{size(path) * 2} {sum(c in path: c.col)} {max(c in path: c.row)}",
        |Route { path, .. }, _| {
            let sum: i64 = path.iter().map(|cell| cell.col).sum();
            let most = path.iter().map(|cell| cell.row).max().unwrap();
            format!("{} {sum} {most}", path.len() * 2)
        },
    ),
    Output(r#"{cost}\n{picture("~")}"#, picture),
];

fn picture(Route { cost, path, .. }: &Route, world: &World) -> String {
    let mut text = cost.to_string();
    for cell in world.case.data.board.size.iter() {
        text += match (cell.level, cell.row, cell.col) {
            (1.., 0, 0) => "\n\n",
            (_, _, 0) => "\n",
            _ => "",
        };
        let is_marked = path.contains(&cell) && cell != path[0] && Some(&cell) != path.last();
        let symbol = char::from_u32(world.squares[&cell].symbol as u32).unwrap();
        text.push(if is_marked { '~' } else { symbol });
    }
    text
}

impl Route {
    fn then(&self, made: Made, reference: &Reference) -> Self {
        let mut next = self.clone();
        next.cost = reference.total(self.cost, &made);
        let mut labels: Vec<_> = made.actions.into_iter().map(|(name, _)| name).collect();
        if let Some(unit) = Cell::COMPASS.iter().position(|&unit| unit == made.dir) {
            *labels.last_mut().unwrap() = ["U", "R", "D", "L"][unit].into();
        }
        next.labels.extend(labels);
        next.path.push(made.ends[1]);
        next.end = made.to;
        next
    }

    /// With a label and a cell left out, repeated or moved, or with another cost.
    fn changed(&self, dice: &mut Dice) -> Self {
        let mut route = self.clone();
        let label = dice.below(route.labels.len().max(1));
        let cell = dice.below(route.path.len());
        match dice.below(4) {
            _ if route.labels.is_empty() => route.cost += 1,
            0 => route.cost += 1,
            1 => {
                route.labels.remove(label);
                route.path.remove(cell);
            }
            2 => {
                route.labels.insert(label, route.labels[label].clone());
                route.path.insert(cell, route.path[cell]);
            }
            _ => {
                route.labels.swap(0, label);
                route.path.swap(0, cell);
            }
        }
        route
    }
}

/// The routes that cost at most `most_cost`, wherever they end, and the number of moves up to which none is missing.
fn routes(reference: &Reference, most_cost: i64) -> (Vec<Route>, usize) {
    let begin = |(cost, end): (i64, Position)| Route {
        cost,
        labels: Vec::new(),
        path: vec![end.cell],
        end,
    };
    let mut longest: Vec<Route> = reference.starts().into_iter().map(begin).collect();
    let mut all = Vec::new();
    for moves in 0.. {
        longest.retain(|route| route.cost <= most_cost);
        all.extend(longest.iter().cloned());
        if longest.is_empty() {
            break;
        }
        if longest.len() > MOST_ROUTES || moves == MOST_MOVES {
            return (all, moves);
        }
        let extend = |route: &Route| {
            let made = reference.moves(&route.end, route.cost).into_iter();
            made.map(|made| route.then(made, reference))
                .collect::<Vec<_>>()
        };
        longest = longest.iter().flat_map(extend).collect();
    }
    (all, usize::MAX)
}

fn may_end(
    route: &Route,
    answer: &Answer,
    reference: &Reference,
    costs: &BTreeMap<Position, i64>,
) -> bool {
    let (world, cell) = (&reference.world, route.end.cell);
    match &world.model.query.goal {
        Goal::First { .. } => reference.is_goal(&route.end, route.cost),
        Goal::Each(_) => answer.goal() == Some(cell),
        Goal::Farthest(tiles) => {
            world.case.data.board.size.contains(cell)
                && tiles.is_none_or(|tiles| world.all(&tiles).contains(&cell))
                && Reference::cost_at(costs, cell) == answer.cost()
        }
    }
}

/// Texts for one answer, each with whether it is right. `None` if the reference cannot tell.
fn texts(
    case: &Case,
    answer: &Answer,
    output: &Output,
    any_route: bool,
    dice: &mut Dice,
) -> Option<BTreeMap<String, bool>> {
    let reference = Reference::new(World::new(case), true);
    let world = &reference.world;
    let costs = reference.costs(500)?;
    let least = answer.cost()?;
    let most_cost = match &world.model.query.limit {
        _ if !any_route => least,
        Some(limit) => world.number(limit, &Scope::default()),
        None => NEVER - 1,
    };
    let (all, listed_moves) = routes(&reference, most_cost);
    let is_right = |route: &&Route| {
        (any_route || route.cost == least) && may_end(route, answer, &reference, &costs)
    };
    let right: Vec<&Route> = all.iter().filter(is_right).collect();
    let write = |route: &Route| output.1(route, world);
    let mut texts: BTreeMap<_, _> = right.iter().map(|route| (write(route), true)).collect();
    for _ in 0..CHANGES_TRIED {
        let legal = all.get(dice.below(all.len().max(1)))?;
        let changed = right.get(dice.below(right.len().max(1)))?.changed(dice);
        for route in [legal, &changed] {
            let most_moves = match output.0.contains("picture") {
                true => usize::MAX,
                false => route.labels.len().max(route.path.len() - 1),
            };
            if most_moves <= listed_moves {
                texts.entry(write(route)).or_insert(false);
            }
        }
    }
    (!world.has_failed.get()).then_some(texts)
}

/// The first board of an invented input, with its queries.
fn first_board(input: &str) -> String {
    let lines: Vec<&str> = input.split_inclusive('\n').collect();
    let number = |word: &str| word.trim().parse::<usize>().unwrap();
    let rows: usize = lines[0].split(' ').take(2).map(number).product();
    lines[..rows + 2 + number(lines[rows + 1])].concat()
}

#[test]
fn routes_are_judged_as_the_reference_lists_them() {
    let mut tally = Tally::default();
    let mut outputs = BTreeSet::new();
    let options = Options::new()
        .max_memory(4 << 20)
        .threads(std::num::NonZeroUsize::MIN);
    for seed in super::fewer_seeds(5) {
        let dice = &mut Dice::new(seed);
        let (text, boards) = invent::mixture(dice);
        let input_text = first_board(&boards);
        let output = &OUTPUTS[dice.below(OUTPUTS.len())];
        let any_route = dice.one_in(4);
        let comparison = Comparison::new()
            .any_route(any_route)
            .tokens(dice.one_in(3))
            .ignore_case(dice.one_in(8))
            .tolerance(dice.one_in(4).then_some(1e-12));
        let text = format!("{text}output \"{}\"\notherwise \"no\"\n", output.0);
        let Ok(rules) = Rules::parse("invented", &text) else {
            continue;
        };
        let input = Input::new("input", input_text.clone());
        let mut solver = Solver::new(&rules, &options);
        let mut answers = Vec::new();
        let solved = rules.cases(&input).try_for_each(|case| {
            let case = case?;
            let solution = solver.solve(&case)?;
            answers.extend(
                solution
                    .answers()
                    .iter()
                    .map(|answer| (case.clone(), answer.clone())),
            );
            Ok::<_, crate::Error>(())
        });
        let routed: Vec<_> = (0..answers.len())
            .filter(|&nth| answers[nth].1.cost().is_some())
            .collect();
        if solved.is_err() || routed.is_empty() {
            continue;
        }
        let nth = dice.pick(&routed);
        let (case, answer) = &answers[nth];
        // The board is repeated for each text, since one long input is judged sooner than many short ones.
        let judge = |tried: &[&str]| {
            let mut all: Vec<&str> = answers.iter().map(|(_, answer)| answer.text()).collect();
            let mut printed = String::new();
            for text in tried {
                all[nth] = text;
                printed += &(all.join("\n") + "\n");
            }
            let input = Input::new("input", input_text.repeat(tried.len()));
            rules.judge(&input, &printed, &comparison, &options)
        };
        let texts = texts(case, answer, output, any_route, dice).unwrap_or_default();
        let that_are = |wanted| {
            texts
                .iter()
                .filter(move |(_, is_right)| **is_right == wanted)
                .map(|(text, _)| text.as_str())
        };
        let context = format!("seed {seed}, answer {nth}, {comparison:?}\n{text}\n{input_text}");
        let right: Vec<&str> = that_are(true).collect();
        if !right.is_empty() {
            let verdict = judge(&right);
            assert!(
                verdict.as_ref().is_ok_and(Vec::is_empty),
                "{verdict:?} for {right:?}, {context}"
            );
        }
        for _ in right.iter().filter(|&&text| text != answer.text()) {
            tally.count("another route");
            outputs.insert(output.0);
        }
        for wrong in that_are(false) {
            tally.count(match judge(&[wrong]) {
                Ok(differences) if !differences.is_empty() => "refused",
                Err(error) if error.kind() == ErrorKind::Limit => "unknown",
                verdict => panic!("{verdict:?} for the wrong {wrong:?}, {context}"),
            });
        }
    }
    println!("{tally:#?}");
    tally.demand(&["another route", "refused"], 100);
    tally.demand_mostly("refused", "unknown");
    assert_eq!(outputs.len(), OUTPUTS.len());
}
