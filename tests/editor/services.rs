//! The library's functions, without the protocol. `‸` marks the cursor.

use gridrule::editor::{Document, Workspace};

use crate::scratch::Scratch;

const BASE: &str =
    "state keys: set of 0..3 = {}\ntile floor \".\"\ntile wall \"#\" solid\nlet twice(n) = 2 * n\n";

fn at_cursor(text: &str) -> (Document, usize) {
    (
        Document::new("test", &text.replace('‸', "")),
        text.find('‸').unwrap(),
    )
}

#[test]
fn completion_fits_its_place_even_in_a_broken_file() {
    for (typed, offered, not_offered) in [
        ("‸", "tile move goal", "floor when"),
        ("move step ‸", "orthogonal north within", "floor keys"),
        ("move step (1, 0) ‸", "rotated symmetric", "north"),
        ("move step north { ‸", "when cost blocker then", "tile put"),
        (
            "move step north { cost ! \n  wh‸\nstart on floor",
            "when",
            "floor",
        ),
        (
            "move step north { when ‸ }",
            "keys twice there abs not",
            "floor moves n",
        ),
        (
            "move step north { when there is ‸",
            "floor wall solid not",
            "keys",
        ),
        (
            "move step north { when there is wall | f‸l",
            "floor",
            "keys",
        ),
        ("move step north { when there.‸", "row value", "keys floor"),
        ("move step north { set ‸", "keys", "twice there"),
        ("move step north { when size(all(‸", "floor", "keys"),
        (
            "move step north { choose k in [1]; then { keep z = 1; if z > ‸",
            "k z",
            "floor",
        ),
        (
            "move step north { then { if true { fail }\n‸",
            "put swap",
            "blocker",
        ),
        ("tile mud \"m\" { ‸", "cost destructible", "blocker"),
        ("input { read rows, cols; grid ‸", "rows cols of", "floor"),
        ("state s: ‸", "bool direction", "floor"),
        ("goal ‸", "on at when each", "keys"),
        ("goal on ‸", "any floor", "keys"),
        ("output \"é {co‸", "cost route keys", "floor"),
        ("output \"{cost} {‸}\"", "moves", "floor"),
        ("output \"plain ‸", "", "cost tile"),
        ("# a remark ‸", "", "tile"),
        ("extends \"‸", "tank", "tile"),
    ] {
        let (document, offset) = at_cursor(&format!("{BASE}{typed}"));
        let words = Vec::from_iter(
            document
                .completions(offset)
                .into_iter()
                .map(|item| item.word),
        );
        let has = |word: &str| words.iter().any(|offered| offered == word);
        assert!(
            offered.split_whitespace().all(has) && !not_offered.split_whitespace().any(has),
            "{typed}: {words:?}"
        );
    }
}

#[test]
fn hover_gives_a_type_a_line_of_the_manual_and_a_diagram() {
    let ends = "start at (0, 0)\ngoal at (0, 1)\n";
    let mut page = String::new();
    for typed in [
        "move ju‸mp (2, 1) symmetric { blocker (1, 0) }",
        "move step east { when 1 in ke‸ys }",
        "move step east { when any(d in orthogonal: here + ‸d is wall) }",
        "move step east { cost there.val‸ue }",
        "move step east { rep‸eat until blocked }",
        "move step east { cost tw‸ice(1) } # repeat",
        "move step east # rep‸eat",
    ] {
        let (document, offset) = at_cursor(&format!("{BASE}{ends}{typed}"));
        page += &format!(
            "{typed}\n{:#?}\n",
            document.hover(offset).map(|hover| (
                hover.form,
                hover.value,
                hover.manual,
                hover.diagram
            ))
        );
    }
    insta::assert_snapshot!(page);
}

#[test]
fn each_fix_mends_its_fault() {
    for wrong in [
        "move step orthogonl",
        "move step knight",
        "move step east { when there is flor }",
        "move step east { when true && here.row = 0 }",
        "move step east { then { let a = 1 } }",
        "move step east // a remark",
        "move step east { label “R” }",
    ] {
        let mut text = format!("{BASE}start at (0, 0)\ngoal at (0, 1)\n{wrong}");
        for _ in 0..2 {
            if let Some((range, fix)) = Document::new("test", &text)
                .problems()
                .into_iter()
                .find_map(|problem| problem.fix)
            {
                text.replace_range(range, &fix);
            }
        }
        assert!(gridrule::Rules::parse("test", &text).is_ok(), "{text}");
    }
}

fn renamed(text: &str, name: &str) -> Result<String, String> {
    let (scratch, mut workspace) = (Scratch::new(), Workspace::default());
    let (offset, mut text) = (text.find('‸').unwrap(), text.replace('‸', ""));
    workspace.open(&scratch.path("a.rules"), text.clone());
    let places = workspace
        .rename(&scratch.path("a.rules"), offset, name, &[])
        .map_err(|error| error.to_string())?;
    places
        .into_iter()
        .rev()
        .for_each(|place| text.replace_range(place.range, name));
    Ok(text)
}

#[test]
fn renaming_follows_scopes_and_namespaces() {
    for (before, after) in [
        (
            "tile ‸a \".\"\nlet a = first(a)\noutput \"{a is a}\"",
            "tile z \".\"\nlet a = first(z)\noutput \"{a is z}\"",
        ),
        (
            "let ‸a = 1\nlet f(a) = a\nlimit a + sum(a in 1..a: a)",
            "let z = 1\nlet f(a) = a\nlimit z + sum(a in 1..z: a)",
        ),
        (
            "search s(‸a) { limit a }\nsearch t(a) { limit a }",
            "search s(z) { limit z }\nsearch t(a) { limit a }",
        ),
        (
            "input { read a; grid }\nlimit a\nsearch s(‸a) {}",
            "input { read z; grid }\nlimit z\nsearch s(z) {}",
        ),
        (
            "move m { label \"{k}\"; choose ‸k in [1] }",
            "move m { label \"{z}\"; choose z in [1] }",
        ),
    ] {
        assert_eq!(renamed(before, "z").as_deref(), Ok(after));
    }
}

#[test]
fn a_renaming_that_would_change_the_meaning_is_refused() {
    for (text, name, reason) in [
        ("let ‸a = 1\nlet f(b) = a + b", "b", "is taken"),
        ("let ‸a = 1\noutput \"{a} {cost}\"", "cost", "is taken"),
        ("let ‸a = 1", "when", "is taken"),
        ("let ‸a = 1", "b c", "is taken"),
        ("let ‸a = 1\nlimit a +", "b", "syntax error"),
        ("limit ‸height", "b", "do not declare"),
        ("extends \"maze\"\ngoal on ‸home", "b", "bundled"),
    ] {
        let refusal = renamed(text, name).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
}
