//! Puts a parse failure into the user's words.

use indexmap::IndexSet;
use pest::Parser;
use pest::error::ErrorVariant;

use super::{Builder, Grammar, Rule};
use crate::error::{Fault, Span, listed, quoted};

pub fn explain(builder: &Builder, piece: &str, at: usize, error: &ErrorVariant<Rule>) -> Fault {
    let rules: &[Rule] = match error {
        ErrorVariant::ParsingError { positives, .. } => positives,
        ErrorVariant::CustomError { .. } => &[],
    };
    let rest = &piece[at..];
    let is_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let length = match rest.chars().next() {
        Some(first) if is_word(first) => rest.find(|symbol| !is_word(symbol)).unwrap_or(rest.len()),
        Some('\r' | '\n') | None => 0,
        Some(first) => first.len_utf8(),
    };
    let word = &rest[..length];
    let found = if word.is_empty() { "the end of the line".into() } else { quoted(word) };

    let wants_value = rules.iter().any(|rule| matches!(rule, Rule::expression | Rule::negate));
    let follows_value = rules.contains(&Rule::multiplicative);
    let mut expected: IndexSet<String> = rules
        .iter()
        .filter(|&&rule| !(wants_value && begins_value(rule) || follows_value && continues_value(rule)))
        .filter_map(|&rule| describe(rule))
        .collect();
    expected.extend(wants_value.then(|| "a value".into()));
    expected.extend(follows_value.then(|| "an operator".into()));

    let span = Span::new(builder.file, builder.base + at..builder.base + at + length);
    let message = match at {
        0 => format!("{found} does not begin a statement"),
        _ => format!("unexpected {found}").replace("unexpected the end", "unexpected end"),
    };
    let mut fault = Fault::at(span, message).label("not understood");
    if !expected.is_empty() {
        let all = format!("expected {}", listed(expected.iter().cloned(), "or"));
        fault = if expected.len() <= 4 { fault.label(all) } else { fault.help(all) };
    }
    let is_reserved = word.starts_with(char::is_alphabetic) && Grammar::parse(Rule::name, word).is_err();
    if is_reserved && rules.iter().any(|&rule| describe(rule).is_some_and(|text| text.contains("name"))) {
        return fault.help(format!("{found} is a reserved word, and cannot be a name"));
    }
    match habit(rest, follows_value) {
        Some(hint) => fault.help(hint),
        None => fault.suggest(word, expected.iter().filter_map(|text| text.strip_prefix('`')?.strip_suffix('`'))),
    }
}

/// Hints for spellings that come from other languages.
fn habit(rest: &str, follows_value: bool) -> Option<&'static str> {
    let hints = [
        ("&&", "write `and`"),
        ("||", "write `or`"),
        ("!", "write `not`"),
        ("//", "a comment starts with `#`"),
        ("'", "texts and symbols stand in double quotes; `'a'` is one character in an expression"),
    ];
    let hint = hints.iter().find(|(start, _)| rest.starts_with(start)).map(|(_, hint)| *hint);
    hint.or((follows_value && rest.starts_with('=')).then_some("to compare, write `==`"))
}

fn begins_value(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        expression
            | kw_not
            | negate
            | number
            | character
            | long_text
            | text
            | empty_set
            | open_square
            | open_round
            | kw_if
            | call
            | name
            | kw_any
    )
}

fn continues_value(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        kw_or
            | kw_and
            | kw_in
            | compare
            | additive
            | multiplicative
            | dot
            | open_square
            | kw_is
            | open_round
            | aggregate
    )
}

fn describe(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::EOI | Rule::end => "the end of the line",
        Rule::name | Rule::call => "a name",
        Rule::tiles => "a tile's name",
        Rule::number | Rule::signed => "a number",
        Rule::text | Rule::long_text | Rule::template | Rule::long_template => "a text in quotes",
        Rule::item => "a name or a text in quotes",
        Rule::symbols => "symbols in quotes",
        Rule::offset | Rule::pair => "an offset such as `(2, 1)`",
        Rule::domain => "a type such as `0..5` or `bool`",
        Rule::place => "`on` or `at`",
        Rule::quote => "a closing quote (a brace is written `\\{` or `\\}`)",
        Rule::equals => "`=`",
        Rule::dots => "`..`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::bar => "`|`",
        Rule::open_round => "`(`",
        Rule::close_round => "`)`",
        Rule::close_square => "`]`",
        Rule::open_curly | Rule::steps => "`{`",
        Rule::close_curly => "`}`",
        _ => return format!("{rule:?}").strip_prefix("kw_").map(quoted),
    };
    Some(words.into())
}
