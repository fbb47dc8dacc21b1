//! The lines of `docs/words.md`, which says in one sentence what each built-in word does.

use std::sync::LazyLock;

use super::Kind;

pub struct Entry {
    pub kind: Kind,
    /// Whether only `output` and `otherwise` see it.
    pub is_printed: bool,
    /// How it is written, such as "abs(n)".
    pub form: &'static str,
    pub meaning: &'static str,
}

pub static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for section in include_str!("../../../docs/words.md").split("\n## ") {
        let heading = section.lines().next().unwrap_or_default();
        for row in section
            .lines()
            .filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |"))
        {
            let (form, meaning) = row.split_once("` | ").expect("a row has two cells");
            let kind = match heading {
                "Tiles that are built in" => Kind::Tile,
                "Fields" => Kind::Field,
                "Values" | "Functions" | "In the output" if form.contains('(') => Kind::Function,
                "Values" | "In the output" => Kind::Value,
                _ => Kind::Keyword,
            };
            entries.push(Entry {
                kind,
                is_printed: heading == "In the output",
                form,
                meaning,
            });
        }
    }
    entries
});

fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|symbol: char| !symbol.is_alphabetic());
    all.filter(|word| word.starts_with(char::is_lowercase))
}

impl Entry {
    pub fn name(&self) -> &'static str {
        words(self.form).next().unwrap_or_default()
    }
}

pub fn built_in(kind: Kind, name: &str) -> Option<&'static Entry> {
    ENTRIES
        .iter()
        .find(|entry| entry.kind == kind && entry.name() == name)
}

/// Of the forms that have this keyword, the one most like the line on which it stands.
pub fn keyword(word: &str, line: &str) -> Option<&'static Entry> {
    let forms = ENTRIES
        .iter()
        .filter(|entry| entry.kind == Kind::Keyword && words(entry.form).any(|own| own == word));
    forms.min_by_key(|entry| {
        let (mut shared, mut others) = (0, 0);
        for own in words(entry.form) {
            *if own == word || words(line).any(|written| written == own) {
                &mut shared
            } else {
                &mut others
            } += 1;
        }
        (others, -shared)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::check::built_in_words;

    #[test]
    fn every_built_in_word_has_a_line() {
        let grammar = concat!(
            include_str!("../../../grammar/gridrule.pest"),
            include_str!("../../../grammar/input.pest")
        );
        for line in grammar.lines().filter(|line| line.starts_with("kw_")) {
            let word = line.split('"').nth(1).unwrap();
            assert!(
                keyword(word, "").or(built_in(Kind::Value, word)).is_some(),
                "{word}"
            );
        }
        for (kind, mut names) in [Kind::Value, Kind::Function, Kind::Tile]
            .into_iter()
            .zip(built_in_words())
        {
            let mut listed = Vec::from_iter(
                ENTRIES
                    .iter()
                    .filter(|entry| entry.kind == kind)
                    .map(Entry::name),
            );
            for all in [&mut names, &mut listed] {
                all.sort_unstable();
                all.dedup();
            }
            assert_eq!(listed, names);
        }
    }
}
