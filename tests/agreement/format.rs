//! Formatting changes no meaning and loses no comment, however a file is laid out.

use std::path::Path;

use super::invent::{self, Dice};
use crate::Rules;
use crate::editor::format;

/// The checked model, without the places of its parts.
fn meaning(text: &str) -> Option<String> {
    let mut model = Rules::parse("test", text).ok()?.written().clone();
    // This map is keyed by spans, so formatting changes its order.
    model.lets.clear();
    let shown = format!("{model:?}");
    let mut parts = shown.split("Span {");
    let first = parts.next();
    Some(
        first
            .into_iter()
            .chain(parts.map(|part| part.split_once('}').unwrap().1))
            .collect(),
    )
}

/// Adds spaces, line breaks, `;`s and numbered comments around the marks that stand outside quotes.
fn untidy(text: &str, dice: &mut Dice) -> (String, usize) {
    let (mut messy, mut comments) = (String::new(), 0);
    let mut in_long_text = false;
    for line in text.lines() {
        let quotes = line.matches(r#"""""#).count();
        let plain = if in_long_text {
            0
        } else {
            line.find(['"', '\'', '#']).unwrap_or(line.len())
        };
        in_long_text ^= quotes % 2 == 1;
        for symbol in line[..plain].chars() {
            messy.push(symbol);
            if " ,({[;".contains(symbol) && dice.one_in(4) {
                messy += dice.pick(&["  ", "\t"]);
            }
            if "({[;".contains(symbol) && dice.one_in(6) {
                messy += &format!(" #  note {comments}.\n");
                comments += 1;
            }
        }
        messy += &line[plain..];
        messy += if in_long_text {
            "\n"
        } else {
            dice.pick(&["\n", "\n", " \r\n", "\n\n\n"])
        };
    }
    (messy, comments)
}

/// False if the text is no valid rules.
fn check(text: &str, dice: &mut Dice) -> bool {
    let Some(expected) = meaning(text) else {
        return false;
    };
    let (messy, comments) = untidy(text, dice);
    for (text, comments) in [(text, 0), (&messy, comments)] {
        // A line break may have split a statement.
        if meaning(text).is_none() {
            continue;
        }
        let formatted = format("test", text).unwrap();
        assert_eq!(
            format("test", &formatted).map_err(|error| error.to_string()),
            Ok(formatted.clone()),
            "{text}"
        );
        assert!(
            meaning(&formatted) == Some(expected.clone()),
            "{text}\n{formatted}"
        );
        let written = text
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with("# "));
        for comment in written
            .map(String::from)
            .chain((0..comments).map(|number| format!("#  note {number}.")))
        {
            assert!(formatted.contains(&comment), "{comment}\n{formatted}");
        }
    }
    true
}

#[test]
fn random_rules_keep_their_meaning() {
    let families = [
        invent::mixture,
        invent::formulas,
        invent::turns,
        invent::searches,
        invent::crowds,
        invent::mechanisms,
    ];
    let checks = super::fewer_seeds(4).map(|seed| {
        let dice = &mut Dice::new(seed);
        check(&dice.pick(&families)(dice).0, dice)
    });
    let verdicts = Vec::from_iter(checks);
    assert!(2 * verdicts.iter().filter(|&&is_valid| is_valid).count() > verdicts.len());
}

fn check_folder(folder: &Path, dice: &mut Dice) -> usize {
    let entries = folder.read_dir().into_iter().flatten();
    let paths = std::collections::BTreeSet::from_iter(entries.map(|entry| entry.unwrap().path()));
    let count = |path: std::path::PathBuf| match path.extension() {
        Some(extension) if extension == "rules" => {
            check(&std::fs::read_to_string(path).unwrap(), dice).into()
        }
        _ if path.ends_with("target") => 0,
        _ => check_folder(&path, dice),
    };
    paths.into_iter().map(count).sum()
}

#[test]
fn written_rules_keep_their_meaning() {
    let (root, dice) = (Path::new(env!("CARGO_MANIFEST_DIR")), &mut Dice::new(0));
    let checked =
        ["rules", "tests", "../shared"].map(|folder| check_folder(&root.join(folder), dice));
    assert!(
        checked[0] == Rules::bundled().count() && checked[1] > 50,
        "{checked:?}"
    );
}
