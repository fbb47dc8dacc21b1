//! The words that may be typed at a place.

use indexmap::IndexMap;

use super::index::{Occurrence, Scope};
use super::manual::{self, ENTRIES};
use super::{Document, Kind};
use crate::Rules;
use crate::lang::syntax::cursor::{self, Wanted};

/// A word that may be typed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// It replaces the [word at that place](Document::word_at).
    pub word: String,
    /// What it stands for.
    pub kind: Kind,
    /// The line that declares it, or the form in which it is written.
    pub form: String,
    /// What the manual says of it, in Markdown.
    pub manual: Option<&'static str>,
}

impl Document {
    /// What fits at this place, the file's own names first. The file may be broken there, or end there.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let start = self.word_at(offset).start;
        let expected = cursor::expectation(&self.text()[..start]);
        let wants = |wanted| expected.names.contains(&wanted);
        let is_wanted = |kind| match kind {
            Kind::Value | Kind::Function => wants(Wanted::Value),
            Kind::Tile => wants(Wanted::Tile),
            Kind::Move => wants(Wanted::Move),
            Kind::Field => wants(Wanted::Field),
            Kind::Keyword | Kind::File => false,
        };
        let mut all = IndexMap::new();
        let mut add = |word: &str, kind, form: &str, manual| {
            let completion = || Completion {
                word: word.into(),
                kind,
                form: form.into(),
                manual,
            };
            all.entry((word.to_owned(), kind == Kind::Function))
                .or_insert_with(completion);
        };
        if wants(Wanted::Value) || wants(Wanted::Variable) {
            expected
                .locals
                .iter()
                .for_each(|local| add(local, Kind::Value, "", None));
        }
        let is_in_view = |one: &&Occurrence| {
            let in_search = one
                .search
                .is_none_or(|search| search.file == 0 && search.range().contains(&start));
            one.is_declaration && in_search && one.scope != Scope::Local(one.span)
        };
        for one in self.index.all.iter().filter(is_in_view) {
            if is_wanted(one.kind) || one.is_variable && wants(Wanted::Variable) {
                add(&one.name, one.kind, self.line_of(one.span), None);
            }
        }
        let line = self.text()[..start]
            .rsplit(['\n', ';', '{'])
            .next()
            .unwrap_or_default();
        for word in &expected.keywords {
            let entry = manual::keyword(word, line).or(manual::built_in(Kind::Value, word));
            add(
                word,
                Kind::Keyword,
                entry.map_or("", |entry| entry.form),
                entry.map(|entry| entry.meaning),
            );
        }
        for entry in ENTRIES
            .iter()
            .filter(|entry| is_wanted(entry.kind) && (!entry.is_printed || wants(Wanted::Printed)))
        {
            add(entry.name(), entry.kind, entry.form, Some(entry.meaning));
        }
        if wants(Wanted::BundledFile) {
            for (name, text) in Rules::bundled() {
                add(
                    name,
                    Kind::File,
                    text.lines().next().unwrap_or_default(),
                    None,
                );
            }
        }
        all.into_values().collect()
    }
}
