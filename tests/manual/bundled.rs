//! Every file in `rules/` is fit to learn from.

use std::fs;

use gridrule::Rules;

#[test]
fn each_loads_without_warnings_and_passes_its_examples() {
    for (name, text) in Rules::bundled() {
        let rules = Rules::parse(name, text).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(
            rules.warnings().is_empty(),
            "{name}: {}",
            rules.warnings()[0]
        );
        assert!(rules.examples().next().is_some(), "{name} has no example");
        assert_eq!(crate::failed_examples(&rules), Vec::<String>::new());
    }
}

#[test]
fn each_is_formatted() {
    for (name, text) in
        Rules::bundled().chain([("the starter", include_str!("../../src/cli/starter.rules"))])
    {
        assert_eq!(
            gridrule::editor::format(name, text).unwrap(),
            text,
            "{name}"
        );
    }
}

#[test]
fn each_begins_with_a_summary_that_fits_a_line() {
    for (name, text) in Rules::bundled() {
        let summary = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# "))
            .unwrap_or_default();
        assert!(
            summary.ends_with('.'),
            "{name} must begin with a comment of one whole sentence"
        );
        assert!(
            summary.chars().count() < 100,
            "the summary of {name} is too long"
        );
    }
}

#[test]
fn each_file_is_bundled_and_in_the_recipes() {
    let recipes = fs::read_to_string(crate::root().join("docs/recipes.md")).unwrap();
    for entry in fs::read_dir(crate::root().join("rules")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".rules") else {
            continue;
        };
        assert!(
            Rules::bundled().any(|(bundled, _)| bundled == name),
            "{file} is not bundled"
        );
        assert!(
            recipes.contains(&format!("(../rules/{file})")),
            "docs/recipes.md does not link to {file}"
        );
    }
}
