//! A game, which is the list of a player's choices. The first is that of a start, if there are several.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::picture::{Arrow, Picture};
use super::subject::RequestSubject;
use super::{Coordinates, point, refusal};
use crate::lang::model::Goal;
use crate::solve::Way;
use crate::tools::view::Scene;
use crate::{Answer, Case, Cell, Error, Move, Position, Puzzle, Refusal, Route, Value, View};

/// At most this many starts or moves are offered.
const MOST_CHOICES: usize = 2_500;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Game {
    picture: Picture,
    /// The starts to choose from, if there are several and none is chosen yet.
    starts: Vec<StartChoice>,
    moves: Vec<MoveChoice>,
    omitted: usize,
    is_won: bool,
    refusals: Vec<Refused>,
    /// The `goal` statement.
    goal: Option<String>,
    /// Why the game does not end here, if the piece stands on the goal's cell.
    denial: Option<String>,
    /// The rules' `limit`.
    limit: Option<String>,
}

/// An illegal move.
#[derive(Serialize)]
struct Refused {
    action: String,
    from: Coordinates,
    to: Option<Coordinates>,
    aim: Coordinates,
    reason: String,
}

#[derive(Serialize)]
struct StartChoice {
    cell: Coordinates,
    states: Vec<String>,
}

#[derive(Serialize)]
struct MoveChoice {
    #[serde(flatten)]
    arrow: Arrow,
    /// The actions that destroy the tile in its way.
    destructions: Vec<String>,
    /// The cost so far, once it is made.
    total: String,
    /// The states that it changes, other than sets and lists.
    states: Vec<String>,
}

/// How the game would end with the best play from here on.
#[derive(Serialize)]
pub struct Outlook {
    /// `None` if the goal cannot be reached.
    cost: Option<String>,
    /// The index of a best next move.
    hint: Option<usize>,
}

#[expect(clippy::large_enum_variant, reason = "a request has just one")]
enum Stage {
    Starting(Vec<Position>),
    Playing(Position, Route),
}

/// A move with a `blocker` is listed once for each mirror image that is legal, and a player is offered one.
fn distinct_moves(puzzle: &mut Puzzle, position: &Position) -> Result<Vec<Move>, Error> {
    let mut moves = puzzle.moves(position)?;
    let mut seen = FxHashSet::default();
    moves.retain(|Move { step, after, .. }| {
        let dir = (step.way == Way::Nowhere).then_some(step.dir);
        seen.insert((step.action.clone(), step.from, step.to, dir, after.clone()))
    });
    Ok(moves)
}

fn replay(puzzle: &mut Puzzle, choices: &[usize]) -> Result<Stage, Error> {
    fn take<T>(all: Vec<T>, index: usize) -> Result<T, Error> {
        all.into_iter()
            .nth(index)
            .ok_or_else(|| refusal("there is no such move"))
    }
    let starts = puzzle.starts()?;
    let mut choices = choices.iter().copied();
    let first = match starts.len() {
        0 => return Err(refusal("the rules allow no start on this board")),
        1 => Some(0),
        _ => choices.next(),
    };
    let Some(first) = first else {
        return Ok(Stage::Starting(starts));
    };
    let mut position = take(starts, first)?;
    let mut route = position.as_route();
    for choice in choices {
        let chosen = take(distinct_moves(puzzle, &position)?, choice)?;
        route.steps.extend(chosen.destructions);
        route.steps.push(chosen.step);
        position = chosen.after;
    }
    Ok(Stage::Playing(position, route))
}

/// Under `goal each`, the cell of the answer that is shown.
pub fn target(subject: &RequestSubject, case: &Case) -> Option<Cell> {
    let model = case.rules.model();
    let Goal::Each(tiles) = &model.query.goal else {
        return None;
    };
    let (mut target, mut count) = (None, 0);
    case.data
        .board
        .find(tiles, model.alphabet(case.data.board.numeric), |cell| {
            target = Some(cell);
            count += 1;
            count <= subject.answer
        });
    target
}

pub fn play(subject: &RequestSubject, case: &Case, choices: &[usize]) -> Result<Game, Error> {
    let mut puzzle = Puzzle::from_case(case).within(&subject.options());
    let mut stage = replay(&mut puzzle, choices)?;
    let blank = Answer::blank();
    let view = View::new(case, &blank);
    let target = target(subject, case);
    let (mut starts, mut moves, mut is_won) = (Vec::new(), Vec::new(), false);
    let (mut refusals, mut denial) = (Vec::new(), None);
    let mut scene;
    match &mut stage {
        Stage::Starting(all) => {
            scene = Scene::new(&view);
            let start = |start: &Position| StartChoice {
                cell: point(start.cell()),
                states: changes(&all[0], start, true),
            };
            starts = all.iter().map(start).collect();
        }
        Stage::Playing(position, route) => {
            let goal = &case.rules.model().query.goal;
            let may_end = case.rules.seeks_route()
                && !matches!(goal, Goal::Farthest(_))
                && target.is_none_or(|target| is_on(position, target));
            if may_end && let Some(total) = puzzle.cost_of_ending(position)? {
                // Where ending has a cost, the game goes on for as long as that can be lowered.
                is_won = goal.cost().is_none()
                    || puzzle.solve_from(position)?.answers()[0].cost() == Some(total);
                route.goal_cost = if is_won { total - position.cost() } else { 0 };
            }
            scene = Scene::with_route(&view, Some(route));
            if !is_won {
                let offer = |choice: &Move| MoveChoice {
                    arrow: Arrow::new(&choice.step, &scene),
                    destructions: choice
                        .destructions
                        .iter()
                        .map(|step| step.action.to_string())
                        .collect(),
                    total: choice.after.cost().to_string(),
                    states: changes(position, &choice.after, false),
                };
                moves = distinct_moves(&mut puzzle, position)?
                    .iter()
                    .map(offer)
                    .collect();
                let refused = |refusal: &Refusal| Refused {
                    action: refusal.action.to_string(),
                    from: point(refusal.from),
                    to: refusal.to.map(point),
                    aim: point(refusal.dir),
                    reason: refusal.located(case.rules),
                };
                refusals = puzzle
                    .refusals(position)?
                    .iter()
                    .take(MOST_CHOICES)
                    .map(refused)
                    .collect();
                if goal.location().is_some() {
                    denial = puzzle.why_not_goal(position)?.map(|(reason, _)| reason);
                }
            }
        }
    }
    if let Some(target) = target {
        scene.goals = vec![target];
    }
    let omitted = (starts.len() + moves.len()).saturating_sub(MOST_CHOICES);
    starts.truncate(MOST_CHOICES);
    moves.truncate(MOST_CHOICES);
    let picture =
        Picture::of_scene(&mut scene).ok_or_else(|| refusal("the board is too large to draw"))?;
    Ok(Game {
        picture,
        starts,
        moves,
        omitted,
        is_won,
        refusals,
        goal: case
            .rules
            .model()
            .query
            .goal_span
            .map(|span| case.rules.quote(span)),
        denial,
        limit: Some(puzzle.cost_limit()?)
            .filter(|&limit| limit < i64::MAX)
            .map(|limit| limit.to_string()),
    })
}

fn is_on(position: &Position, cell: Cell) -> bool {
    position.cell() == cell || position.pieces().iter().any(|&(_, at)| at == cell)
}

/// Such as "fuel = 2".
fn changes(before: &Position, after: &Position, with_unchanged: bool) -> Vec<String> {
    let pairs = before.state().iter().zip(after.state());
    pairs
        .filter(|(old, new)| {
            (with_unchanged || old != new) && !matches!(new.1, Value::Set(_) | Value::List(_))
        })
        .map(|(_, (name, value))| format!("{name} = {value}"))
        .collect()
}

pub fn outlook(subject: &RequestSubject, case: &Case, choices: &[usize]) -> Result<Outlook, Error> {
    let mut puzzle = Puzzle::from_case(case).within(&subject.options());
    let Stage::Playing(position, _) = replay(&mut puzzle, choices)? else {
        return Err(refusal("no start has been chosen"));
    };
    let solution = puzzle.solve_from(&position)?;
    let target = target(subject, case);
    let answer = solution
        .answers()
        .iter()
        .find(|answer| answer.goal() == target);
    let route = answer.and_then(Answer::route);
    let blocks_change_board = case.rules.model().blocks_change_board();
    let hint = match route.and_then(|route| route.steps.iter().find(|step| !step.destroys)) {
        Some(best) => {
            distinct_moves(&mut puzzle, &position)?
                .iter()
                .position(|Move { step, .. }| {
                    (&step.action, step.from, step.to, step.total, &step.state)
                        == (&best.action, best.from, best.to, best.total, &best.state)
                        && (step.changes == best.changes || !blocks_change_board)
                })
        }
        None => None,
    };
    Ok(Outlook {
        cost: answer.and_then(Answer::cost).map(|cost| cost.to_string()),
        hint,
    })
}
