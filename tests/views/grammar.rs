use std::collections::BTreeSet;

#[test]
fn the_editor_grammar_has_the_parsers_keywords() {
    let definitions = concat!(
        include_str!("../../grammar/gridrule.pest"),
        include_str!("../../grammar/input.pest")
    )
    .lines()
    .filter(|line| line.starts_with("kw_"));
    let parsed: BTreeSet<&str> = definitions
        .map(|line| line.split('"').nth(1).unwrap())
        .collect();

    let grammar: serde_json::Value =
        serde_json::from_str(include_str!("../../grammar/gridrule.tmLanguage.json")).unwrap();
    let patterns = grammar["repository"]["keywords"]["patterns"]
        .as_array()
        .unwrap();
    let lists = patterns
        .iter()
        .map(|pattern| pattern["match"].as_str().unwrap());
    let coloured = lists.flat_map(|list| {
        list.trim_start_matches(r"\b(")
            .trim_end_matches(r")\b")
            .split('|')
    });

    assert!(parsed.contains("tile"));
    assert_eq!(coloured.collect::<BTreeSet<_>>(), parsed);
}
