use crate::bundled;
use crate::scratch::{Scratch, finish};

fn why(rules: &str, input: &str, after: Option<&str>) -> String {
    let scratch = Scratch::with((rules, input));
    let mut command = scratch.command("why a.rules a.txt");
    let ran = finish(command.args(after.iter().flat_map(|moves| ["--after", moves])));
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    ran.out
}

const MAZE: &str = "tile floor \".\"\ntile wall \"#\" solid\ntile home \"S\"\ntile exit \"E\"\nmove step orthogonal\nstart on home\n";

#[test]
fn the_first_lines_lead_to_a_mistake_in_a_bundled_file() {
    for (name, right, wrong) in [
        (
            "keys",
            "when there.value in keys",
            "when there.value + 1 in keys",
        ),
        ("wall-budget", "= budget\n", "= 0\n"),
        ("bloxorz", "set lie = stay", "set lie = dir"),
        ("fire", "elapsed + 1 <", "elapsed + 9 <"),
        (
            "tank",
            "{ destructible by shoot cost 1 into empty }",
            "solid",
        ),
        (
            "terrain",
            "move step orthogonal",
            "move step orthogonal { cost 1 }",
        ),
        ("collect", "coins - there", "coins - here"),
    ] {
        let scratch = Scratch::new();
        assert!(bundled(name).contains(right), "{name}");
        scratch.write("a.rules", &bundled(name).replace(right, wrong));
        let text = scratch.output("why a.rules");
        let first_lines = Vec::from_iter(text.lines().take_while(|line| !line.is_empty()));
        insta::assert_snapshot!(format!("broken_{name}"), first_lines.join("\n"));
    }
}

#[test]
fn each_way_of_having_no_route_is_told_apart() {
    let cases = [
        ("goal on exit", "S#E"),
        ("goal on exit\nlimit 2", "S..E"),
        ("goal on exit\nlimit 2", "S...#E"),
        ("goal on any exit", "S.."),
        ("goal at (0, 1)", "S#"),
        (
            "state lit: bool = false\ngoal on exit when here.col > 0 and lit",
            "S.E",
        ),
        ("goal each exit", "SE#E"),
        (
            "goal on exit\ntile gate \"G\" { when elapsed < 1 }\ntile pit \"P\" { cost never }",
            "G..P\nG.S#\nG.##\n###E",
        ),
        (
            "goal on exit\nmove hop (0, 2) { blocker (0, 1) }\nmove warp { to any exit; when here is wall }",
            "S.#E",
        ),
    ];
    let mut page = String::new();
    for (more, input) in cases {
        page += &format!("--- {more}\n{}", why(&format!("{MAZE}{more}"), input, None));
    }
    page += &why(
        &format!(
            "{}start at (0, 1)\ngoal on exit",
            MAZE.replace("start on home\n", "")
        ),
        "S#E",
        None,
    );
    page += &why(bundled("peg-solitaire"), "o.o", None);
    insta::assert_snapshot!(page);
}

#[test]
fn a_route_shows_what_it_pays() {
    let rules = "tile floor \".\"\ntile mud \"m\" { cost 3 }\ntile ice \"i\" { destructible by melt cost 2 into mud }\n\
        move step east { wait until there.col * 2 }\nmove run south { repeat 1..; cost each 2; cost 1 }\n\
        start at (0, 0) cost 4\ngoal at (2, 2) cost 5";
    insta::assert_snapshot!(why(rules, ".mi\nmm.\nmm.", None));
}

#[test]
fn moves_are_played_up_to_the_first_illegal_one() {
    let page = [
        why(bundled("keys"), "aS.B.E", Some("L R R R R")),
        why(bundled("sokoban"), "######\n#@$ .#\n######", Some("R")),
        why(bundled("tank"), "1 3\nYBT\n0 0", Some("shootRR")),
        why(bundled("conveyors"), "S>.E", Some("R,L")),
        why(bundled("tilt"), "GBO", Some("R")),
        why(bundled("eight-puzzle"), "1 2\n0 3", Some("1D 2U")),
        why(bundled("maze"), "S.E", Some("R x")),
    ];
    insta::assert_snapshot!(page.join("-----\n"));
}

#[test]
fn a_label_that_fits_several_moves_is_read_in_the_best_way() {
    let (knight, board) = (bundled("knight"), "3 5\nS...D\n.....\n.....");
    assert!(why(knight, board, Some("jumpjump")).contains("The goal is met here"));
    assert!(why(knight, board, Some("jump")).contains("also fit other moves"));
    let chosen = why(knight, board, Some("jump@2,1"));
    assert!(
        chosen.contains("at least 4") && !chosen.contains("also fit"),
        "{chosen}"
    );
}

#[test]
fn of_two_moves_with_one_label_and_one_end_the_cheaper_is_played() {
    let rules = MAZE.replace(
        "move step orthogonal",
        "move wade east { cost 5 }\nmove step east { when elapsed < 2 }\ngoal on exit",
    );
    let played = why(&rules, "S.E", Some("RR"));
    assert!(
        played.starts_with("Case 1: cost 2 after 2 moves"),
        "{played}"
    );
}

#[test]
fn the_rules_text_stays_text_and_a_missing_case_is_an_error() {
    let rules = format!("{MAZE}goal on exit\nafter {{ fail \"\x1b[2J\" }}");
    for after in [None, Some("R\x1b")] {
        assert!(!why(&rules, "SE", after).contains('\x1b'));
    }
    let ran = Scratch::with((&rules, "SE")).run("why a.rules a.txt --case 2");
    assert!(ran.code == Some(1) && ran.err.contains("there is no case 2"));
}
