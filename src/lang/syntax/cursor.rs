//! What may be typed at a place in a file. It looks only at the text before that place, which need not be whole.

use pest::Parser;
use pest::error::ErrorVariant;

use super::expected::{OFFSET_WORDS, STATEMENTS, place_of, wants_value};
use super::token::{Lexeme, tokenize};
use super::{Grammar, Rule};

/// Nothing can begin with it, so the parser stops there and says what it expected.
const STOPPER: char = '\u{1}';
/// The words after which a name is a tile's.
const BEFORE_TILES: [&str; 12] = [
    "is", "not", "on", "any", "each", "farthest", "from", "through", "put", "with", "into",
    "leaving",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Tile,
    Move,
    /// Any value or function.
    Value,
    /// What only `output` and `otherwise` see.
    Printed,
    /// What a `set` can change.
    Variable,
    Field,
    BundledFile,
}

#[derive(Default)]
pub struct Expectation {
    pub keywords: Vec<String>,
    pub names: Vec<Wanted>,
    /// What the statement has declared so far. It is in no tree if the statement is broken.
    pub locals: Vec<String>,
}

/// `before` ends where a word would begin.
pub fn expectation(before: &str) -> Expectation {
    let tokens = tokenize(0, before, 0).unwrap_or_default();
    if tokens.last().is_some_and(|last| last.rule == Rule::comment) {
        return Expectation::default();
    }
    let (clause, statement) = open_clause(&tokens);
    let is_printed = matches!(
        statement.first().map(|first| first.text),
        Some("output" | "otherwise")
    );
    let opens_text = |token: &Lexeme| {
        token.rule == Rule::open_long || token.rule == Rule::mark && token.text == "\""
    };
    let mut found = match clause.iter().find(|token| opens_text(token)) {
        None => in_clause(&clause),
        Some(_) if statement[0].text == "extends" => Expectation {
            names: vec![Wanted::BundledFile],
            ..Expectation::default()
        },
        Some(quote)
            if is_printed
                || clause
                    .iter()
                    .any(|token| matches!(token.text, "label" | "join")) =>
        {
            let hole = before[quote.start..].rsplit_once('{').map(|(_, hole)| hole);
            hole.filter(|hole| !hole.contains('}'))
                .map_or_else(Expectation::default, |hole| {
                    expectation(&format!("limit {hole}"))
                })
        }
        Some(_) => Expectation::default(),
    };
    if is_printed && found.names.contains(&Wanted::Value) {
        found.names.push(Wanted::Printed);
    }
    found.locals.extend(locals(statement));
    found
}

/// The last statement, and those of its tokens that lead to its end: the heads of the open blocks, and the last clause.
fn open_clause<'l, 't>(tokens: &'l [Lexeme<'t>]) -> (Vec<Lexeme<'t>>, &'l [Lexeme<'t>]) {
    let (mut clause, mut first): (Vec<Lexeme>, usize) = (Vec::new(), 0);
    // For each open bracket, where the clauses of its block begin, or `None` if it makes no block.
    let mut open: Vec<Option<usize>> = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let begins_line = index
            .checked_sub(1)
            .map(|before| tokens[before])
            .is_some_and(|before| {
                before.rule == Rule::line_break && before.range().end == token.start
            });
        // An earlier statement may have left a bracket open.
        if begins_line && STATEMENTS.iter().any(|(word, _)| *word == token.text) {
            (clause, open) = Default::default();
        }
        if clause.is_empty() {
            first = index;
        }
        let in_brackets = open.last() == Some(&None);
        if token.rule == Rule::line_break || token.text == ";" {
            if !in_brackets {
                clause.truncate(open.last().copied().flatten().unwrap_or(0));
            }
        } else if token.rule != Rule::comment {
            let wants_value = clause
                .last()
                .is_some_and(|last| matches!(last.text, "=" | "+" | "-" | "in"));
            if token.closes() {
                clause.truncate(open.pop().flatten().unwrap_or(clause.len()));
            }
            clause.push(token);
            if token.closer().is_some() {
                open.push(
                    (token.text == "{" && !in_brackets && !wants_value).then_some(clause.len()),
                );
            }
        }
    }
    let first = if clause.is_empty() {
        tokens.len()
    } else {
        first
    };
    (clause, &tokens[first..])
}

fn in_clause(clause: &[Lexeme]) -> Expectation {
    let mut found = Expectation::default();
    if clause.is_empty() {
        found.keywords = STATEMENTS.map(|(word, _)| word.into()).into();
        return found;
    }
    let mut text = String::new();
    for (index, token) in clause.iter().enumerate() {
        let touches = index == 0 || clause[index - 1].range().end == token.start;
        text.extend([if touches { "" } else { " " }, token.text]);
    }
    text.extend([' ', STOPPER]);
    let rules = match Grammar::parse(Rule::statement, &text) {
        Err(error) if place_of(&error) == text.len() - 1 => match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        },
        // The clause has a mistake before this place.
        _ => vec![Rule::expression],
    };
    for rule in &rules {
        let words = match rule {
            Rule::offset => &OFFSET_WORDS[..],
            Rule::domain => &["bool", "cell", "direction", "list", "one", "set"],
            Rule::place => &["at", "on"],
            Rule::symbols => &["other"],
            Rule::expression | Rule::negate => &["if", "not"],
            _ => &[],
        };
        found.keywords.extend(words.iter().map(|&word| word.into()));
        found
            .keywords
            .extend(format!("{rule:?}").strip_prefix("kw_").map(String::from));
    }
    let words = Vec::from_iter(clause.iter().map(|token| token.text));
    let wants_name = rules.contains(&Rule::name) || rules.contains(&Rule::tiles);
    found.names = match words[..] {
        [.., "first" | "all" | "now", "("] | [.., "|"] => vec![Wanted::Tile],
        [.., ","] if words.contains(&"scan") => vec![Wanted::Tile, Wanted::Value],
        _ if wants_value(&rules) || rules.contains(&Rule::domain) => vec![Wanted::Value],
        [.., "."] if wants_name => vec![Wanted::Field],
        [.., "set"] if wants_name => vec![Wanted::Variable],
        [.., "for", "move"] => vec![Wanted::Move],
        ["board", "margin", ..] | ["search", .., "tile"] if wants_name => vec![Wanted::Tile],
        [.., last] if wants_name && BEFORE_TILES.contains(&last) => vec![Wanted::Tile],
        _ => Vec::new(),
    };
    if found.names == [Wanted::Tile] && wants_value(&rules) {
        found.keywords.clear();
    }
    found
}

fn locals(statement: &[Lexeme]) -> Vec<String> {
    let words = Vec::from_iter(statement.iter().map(|token| token.text));
    let has_parameters = matches!(words[..], ["let" | "search", _, "(", ..]);
    let parameters_end = words
        .iter()
        .position(|&word| word == ")")
        .filter(|_| has_parameters)
        .unwrap_or(0);
    let mut is_reading = false;
    let mut all = Vec::new();
    for (index, token) in statement.iter().enumerate().skip(1) {
        let before = words[index - 1];
        is_reading =
            before == "read" || is_reading && token.rule != Rule::line_break && token.text != ";";
        let is_declared = match before {
            "keep" | "layer" | "for" | "choose" | "read" => true,
            "(" | "," if index < parameters_end => true,
            "(" => words.get(index + 1) == Some(&"in"),
            _ => before == "," && is_reading,
        };
        all.extend((is_declared && token.rule == Rule::word).then(|| token.text.into()));
    }
    all
}
