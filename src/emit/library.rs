//! Puts a program together from sections of C++, and leaves out those that nothing names.
//!
//! The two `.cpp` files beside this one are templates, with these marks:
//! - `//: a b` begins a section that defines `a` and `b`. A comment between empty lines is a heading, and is dropped.
//! - `//if a !b c|d`, `//else` and `//end` keep lines only if `a` holds, `b` does not, and `c` or `d` does.
//!   After a line of code, `//if` is about that line alone.
//! - `$NAME` stands for a text that the printer supplies.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::source::{identifiers, mentions};

pub const HELPERS: &str = include_str!("helpers.cpp");
pub const SEARCH: &str = include_str!("search.cpp");

pub struct Section {
    pub names: Vec<String>,
    pub text: String,
    /// The names that a namespace or a struct defines for itself, and so does not take from other sections.
    pub inner_names: Vec<String>,
}

impl Section {
    pub fn new(name: &str, text: String) -> Self {
        Self {
            names: vec![name.into()],
            text,
            inner_names: Vec::new(),
        }
    }
}

/// What a template is filled in with.
#[derive(Default)]
pub struct Filling {
    flags: BTreeSet<&'static str>,
    texts: Vec<(&'static str, String)>,
}

impl Filling {
    pub fn flag(&mut self, name: &'static str, holds: bool) {
        self.flags.extend(holds.then_some(name));
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags.contains(name)
    }

    pub fn text(&mut self, name: &'static str, text: impl Into<String>) {
        self.texts.push((name, text.into()));
    }

    /// Whether any of its texts has this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.texts.iter().any(|(_, text)| mentions(text, name))
    }

    fn holds(&self, condition: &str) -> bool {
        let holds = |flag: &str| {
            flag.strip_prefix('!')
                .map_or_else(|| self.has(flag), |flag| !self.has(flag))
        };
        condition
            .split_whitespace()
            .all(|term| term.split('|').any(holds))
    }

    /// What is filled in is not looked at again, since it may hold a user's `$`.
    fn filled(&self, line: &str) -> String {
        let mut parts = line.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let fitting = self.texts.iter().filter(|(name, _)| part.starts_with(name));
            // A section that the program does not use may lack its texts.
            let (name, filling) = fitting
                .max_by_key(|(name, _)| name.len())
                .map_or(("", ""), |(name, text)| (name, text));
            text.extend([filling, &part[name.len()..]]);
        }
        text
    }

    pub fn sections(&self, template: &str) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::new();
        let mut conditions = Vec::new();
        let is_heading =
            |paragraph: &&str| paragraph.starts_with("// ") && !paragraph.contains('\n');
        let paragraphs = template
            .split("\n\n")
            .filter(|paragraph| !is_heading(paragraph));
        for line in paragraphs
            .flat_map(|paragraph| paragraph.lines().chain([""]))
            .map(str::trim)
        {
            let (code, condition) = line.split_once("//if ").unwrap_or((line, ""));
            match code {
                "" if !condition.is_empty() => conditions.push(self.holds(condition)),
                "//else" => conditions
                    .last_mut()
                    .into_iter()
                    .for_each(|holds| *holds = !*holds),
                "//end" => drop(conditions.pop()),
                _ if conditions.contains(&false) || !self.holds(condition) => {}
                _ => match (code.strip_prefix("//: "), sections.last_mut()) {
                    (Some(names), _) => sections.push(Section {
                        names: self.filled(names).split(' ').map(String::from).collect(),
                        ..Section::new("", String::new())
                    }),
                    (None, Some(section)) => {
                        let filled = self.filled(code.trim_end());
                        if !filled.is_empty() || code.is_empty() {
                            section.text.extend([filled.trim_end(), "\n"]);
                        }
                    }
                    (None, None) => {}
                },
            }
        }
        sections
    }
}

/// The names that a template's sections define.
pub fn defined_in(template: &'static str) -> impl Iterator<Item = &'static str> {
    template
        .lines()
        .filter_map(|line| line.strip_prefix("//: "))
        .flat_map(|names| names.split(' '))
}

/// The text of the sections that `user` needs. They keep their order, unless `reorders` lets each follow those that it names.
pub fn needed(sections: &[Section], user: &str, reorders: bool) -> String {
    let by_name: FxHashMap<&str, usize> = (sections.iter().zip(0..))
        .flat_map(|(section, index)| section.names.iter().map(move |name| (name.as_str(), index)))
        .collect();
    let named = |text: &str, hidden: &[String]| {
        let outer = identifiers(text).filter(|name| hidden.iter().all(|own| own != name));
        Vec::from_iter(outer.filter_map(|name| by_name.get(name).copied()))
    };
    let uses = Vec::from_iter(
        sections
            .iter()
            .map(|section| named(&section.text, &section.inner_names)),
    );
    let mut order = after_their_uses(named(user, &[]), &uses);
    order.sort_unstable();
    if reorders {
        order = after_their_uses(order, &uses);
    }

    let mut text = String::new();
    let mut was_long = false;
    for section in order
        .into_iter()
        .map(|index| sections[index].text.trim_end())
    {
        let is_long = section.contains('\n');
        text.extend([
            if (is_long || was_long) && !text.is_empty() && !section.starts_with('\n') {
                "\n"
            } else {
                ""
            },
            section,
            "\n",
        ]);
        was_long = is_long;
    }
    text
}

/// `roots` and all that they use, in a depth-first post-order.
fn after_their_uses(roots: Vec<usize>, uses: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; uses.len()]);
    let mut pending = Vec::from_iter(roots.into_iter().rev().map(|index| (index, false)));
    while let Some((index, is_done)) = pending.pop() {
        if is_done {
            order.push(index);
        } else if !std::mem::replace(&mut is_seen[index], true) {
            pending.push((index, true));
            pending.extend(uses[index].iter().rev().map(|&used| (used, false)));
        }
    }
    order
}
