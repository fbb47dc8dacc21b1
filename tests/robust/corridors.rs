//! A search down a corridor may run on past the goal. What it meets there must not make it leave the lowered search.

use gridrule::{Engine, Input, Options, Solver};

use crate::load;

const TILES: &str = "tile floor \".\"\ntile wall \"#\" solid\ntile home \"S\"\nstart on home\n";

/// Solves a corridor of 100 steps that is open at its far end, twice with one solver.
fn assert_stays_lowered(statements: &str, cost: i64) {
    let rules = load(&format!("{TILES}{statements}\n"));
    let wall = "#".repeat(102);
    let input = Input::new("input", format!("{wall}\n#S{}\n{wall}\n", ".".repeat(100)));
    let case = rules.cases(&input).next().unwrap().unwrap();
    let mut solver = Solver::new(&rules, &Options::new().engine(Some(Engine::Dense)));
    for _ in 0..2 {
        let solution = solver.solve(&case).unwrap();
        assert_eq!(solution.answers()[0].cost(), Some(cost));
        assert!(!solution.stats().handed_over, "{}", solution.stats().method);
    }
}

#[test]
fn past_a_goal_outside() {
    assert_stays_lowered("move step orthogonal\ngoal on outside", 101);
}

#[test]
fn past_a_goal_to_a_fault_in_a_move() {
    let step = "move step orthogonal { when 100 / (95 - there.col) > 0 }";
    assert_stays_lowered(&format!("{step}\ngoal at (1, 91)"), 90);
}

#[test]
fn past_a_goal_to_a_fault_in_its_test() {
    let goal = "goal when 100 / (95 - here.col) == 25";
    assert_stays_lowered(&format!("move step orthogonal\n{goal}"), 90);
}
