use super::scene::Scene;
use super::{frames, json, picture, terminal, turns};
use crate::base::error::counted;
use crate::solve::{Answer, Solution};
use crate::{Case, Cell};

/// Shows one answer: turn by turn, on the board, frame by frame, as a picture, or as JSON.
///
/// There is a route to show only if the case was solved with [`Options::route`](crate::Options::route).
/// Whatever came from the rules or the input stays plain text in every form.
///
/// ```
/// use gridrule::{Input, Options, Rules, Solver, View};
///
/// let rules = Rules::load("tank")?;
/// let input = Input::new("sample", "1 3\nYBT\n0 0\n");
/// let case = rules.cases(&input).next().unwrap()?;
/// let solution = Solver::new(&rules, &Options::new().route(true).distances(true)).solve(&case)?;
///
/// let view = View::new(&case, &solution.answers()[0]).distances(&solution);
/// assert!(view.path().starts_with("Case 1: cost 3 in 3 turns\n"));
/// assert!(view.board(80, false).contains("[S]{2}[G]"));
/// assert!(view.svg().starts_with("<svg"));
/// assert!(view.json().starts_with(r#"{"case":1,"cost":3,"route":[{"action":"shoot","#));
/// # Ok::<(), gridrule::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) case: &'a Case<'a>,
    pub(crate) answer: &'a Answer,
    pub(super) distances: Option<&'a Solution>,
    /// Whether `answer` is a blank, for a picture that must not show the solution.
    is_unsolved: bool,
}

impl<'a> View<'a> {
    /// A view of one of the answers to `case`.
    pub fn new(case: &'a Case<'a>, answer: &'a Answer) -> Self {
        Self {
            case,
            answer,
            distances: None,
            is_unsolved: false,
        }
    }

    /// Adds each cell's least cost, if `solution` was found with [`Options::distances`](crate::Options::distances).
    /// It may be a second solution of the same case; the route shown does not change.
    pub fn distances(self, solution: &'a Solution) -> Self {
        Self {
            distances: solution.has_distances().then_some(solution),
            ..self
        }
    }

    /// A heading, then a line for each turn: its action, cells, cost, the cost so far, and the states that change.
    pub fn path(&self) -> String {
        turns::list(self)
    }

    /// The board for a terminal `width` columns wide, with ANSI colours if `color`. It shows the route or,
    /// without one, the [`distances`](Self::distances) of the cells that can be reached.
    pub fn board(&self, width: usize, color: bool) -> String {
        terminal::draw(&Scene::new(self), width, color)
    }

    /// An SVG document: the tiles, a legend, the route, and the [`distances`](Self::distances) as a heat map.
    pub fn svg(&self) -> String {
        picture::draw(Scene::new(self))
    }

    /// The board after each turn, side by side as far as `width` columns allow, with ANSI colours if `color`.
    pub fn frames(&self, width: usize, color: bool) -> String {
        frames::draw(Scene::new(self), width, color)
    }

    /// An SVG document that plays the [`frames`](Self::frames) in a loop. It holds no script.
    pub fn animation(&self) -> String {
        let view = View {
            distances: None,
            ..*self
        };
        picture::animate(Scene::new(&view))
    }

    /// An SVG document of the board alone, for a problem's statement: no route, no cost and no heat map.
    pub fn svg_without_solution(&self) -> String {
        let blank = Answer::blank();
        View {
            is_unsolved: true,
            ..View::new(self.case, &blank)
        }
        .svg()
    }

    /// One JSON object with `case`, `cost` and `route`, without a line break.
    pub fn json(&self) -> String {
        json::line(self)
    }

    pub(super) fn has_levels(&self) -> bool {
        self.case.data.board.size.depth > 1
    }

    pub(super) fn place(&self, cell: Cell) -> String {
        place(cell, self.has_levels())
    }

    /// Such as "Case 1: cost 8 in 8 turns".
    pub(super) fn heading(&self) -> String {
        if self.is_unsolved {
            return format!("Case {}", self.case.number());
        }
        let goal = self
            .answer
            .goal()
            .map(|goal| format!(", to {}", self.place(goal)))
            .unwrap_or_default();
        let outcome = match (self.answer.cost(), self.answer.route()) {
            (None, _) if !self.case.rules.seeks_route() => "the rules ask for no route".into(),
            (None, _) => "no route".into(),
            (Some(cost), None) => format!("cost {cost}"),
            (Some(cost), Some(route)) => {
                format!("cost {cost} in {}", counted(route.steps.len(), "turn"))
            }
        };
        format!("Case {}{goal}: {outcome}", self.case.number())
    }
}

/// Such as "row 2, col 0".
pub(crate) fn place(Cell { level, row, col }: Cell, has_levels: bool) -> String {
    if has_levels || level != 0 {
        format!("level {level}, row {row}, col {col}")
    } else {
        format!("row {row}, col {col}")
    }
}
