//! Rules that are legal but surely not meant.

use crate::{MAZE, load};

fn warnings(statements: &str) -> Vec<String> {
    load(&format!("{statements}{MAZE}"))
        .warnings()
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn moves_that_can_never_be_made() {
    for statements in [
        "move odd north { when false }",
        "move odd north { when 1 > 2; cost height }",
        "move odd north { when there is wall }",
        "move odd north { when there is floor and there is exit }",
        "move odd north { when here is floor; when not here is floor }",
        "move odd (2, 0) { blocker (1, 0); when at(1, 0) is wall }",
        "move odd north { repeat 3..2 }",
        "move odd north { repeat until blocked; when each false }",
        "move odd north { cost never }",
        "move odd within 0",
        "move odd { to any wall }",
        "state n: 0..3 = 0\nmove odd north { set n = n + 4 }",
        "state armed: bool = false\nmove odd north { when armed }",
    ] {
        assert_eq!(
            warnings(statements),
            ["the move `odd` can never be made"],
            "{statements}"
        );
    }
}

#[test]
fn moves_that_some_board_allows() {
    for statements in [
        "move odd north { when here is wall }",
        "move odd north { when there is edge }",
        "move odd north { when at(0, 1) is outside }",
        "move odd north { when here.row == 1000 }",
        "move odd north { when elapsed < 1 }",
        "move odd north { repeat 0..2; when each false }",
        "move odd north { repeat 3..never }",
        "move odd (40, 0) { when there is exit }",
        "move odd above",
        "input { read k; grid }\nmove odd within k { when k > 5 }",
        "input { grid; put floor at (0, 0) value 77 }\nmove odd north { when there.value == 77 }",
        "tile brick \"B\" { destructible by hit cost 1 into floor }\nmove odd north { when there is brick }",
        "state n: 0..999 = 0\nmove odd north { when n == 999 }\nmove tick { set n = n + 1 }",
        "state armed: bool = any\nmove odd north { when armed }",
        "state armed: bool = false\nmove odd north { when armed }\nmove arm within height { set armed = true }",
    ] {
        assert_eq!(warnings(statements), [""; 0], "{statements}");
    }
}

#[test]
fn unused_names() {
    for statements in [
        "let spare = 1",
        "let spare(n) = n",
        "state spare: bool = true",
        "map spare = distance from exit by orthogonal",
        "tile spare",
    ] {
        assert_eq!(
            warnings(statements),
            ["`spare` is never used"],
            "{statements}"
        );
    }
}

#[test]
fn a_repeat_that_passes_a_set() {
    let statements =
        "state n: 0..1 = 0\ntile key \"k\" { set n = 1 }\nmove run north { repeat 1.. }";
    assert_eq!(
        warnings(statements),
        ["`run` can pass over `key` without running its `set`"]
    );
}

#[test]
fn destruction_that_must_be_remembered() {
    let statements =
        "tile brick \"B\" { destructible by hit cost 1 into floor }\nmove run north { repeat 1.. }";
    assert_eq!(
        warnings(statements),
        ["each destroyed `brick` must be remembered, because a move repeats"]
    );
}

#[test]
fn moves_that_go_nowhere() {
    for (statement, name) in [
        ("move knight", "knight"),
        ("move orthogonal", "orthogonal"),
        ("move rest stay { cost 2; when here is floor }", "rest"),
        ("move rook { repeat 1.. }", "rook"),
    ] {
        let warning = format!("the move `{name}` goes nowhere and changes nothing");
        assert_eq!(warnings(statement), [warning]);
    }
    for statements in [
        "move walk diagonal, stay",
        "move warp { to any exit }",
        "move sink { forced; when here is floor }",
        "state n: 0..3 = 0\nmove tick { set n = n + 1 }",
    ] {
        assert_eq!(warnings(statements), [""; 0], "{statements}");
    }
}

#[test]
fn a_cost_that_no_move_pays() {
    let is_unpaid = |statements: &str| {
        let text = format!(
            "extends \"maze\"; tile mud \"m\" {{ cost 5 }}; move step orthogonal {{ cost 10 }}; {statements}"
        );
        let rules = load(&text);
        let mut warnings = rules.warnings().iter().map(ToString::to_string);
        warnings.any(|warning| warning == "the `cost` of `mud` is never paid")
    };
    for statements in [
        "",
        "move run diagonal { repeat 1..; cost each 2 }",
        "move warp { to any exit }",
        "move hop diagonal { when there is floor }",
        "state n: 0..3 = 0; move tick { set n = n + 1 }",
    ] {
        assert!(is_unpaid(statements), "{statements}");
    }
    for statements in [
        "move hop diagonal",
        "move hop diagonal { cost 14 * there.cost }",
        "move warp { to any edge }",
        "start on home cost here.cost",
        "search slow { move hop diagonal }; require slow.cost > 0",
        "tile dam \"D\" { destructible by dig cost 1 into mud }; move hop diagonal { when there is dam }",
    ] {
        assert!(!is_unpaid(statements), "{statements}");
    }
    assert_eq!(
        warnings("tile rock \"R\" solid { cost 5 }"),
        ["the `cost` of `rock` is never paid"]
    );
}
