//! Puts a parse failure into the user's words.

use std::ops::Range;

use indexmap::IndexSet;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Grammar, Rule, TreeBuilder};
use crate::base::error::{Fault, Span, listed, quoted};

/// The word that begins each statement, with an example of it.
pub const STATEMENTS: [(&str, &str); 21] = [
    ("extends", r#"extends "tank.rules""#),
    ("input", "input { read rows, cols; grid rows, cols }"),
    ("tile", r#"tile mud "~" { cost 3 }"#),
    ("move", "move jump (2, 1) symmetric"),
    ("state", "state bombs: 0..3 = 3"),
    ("let", "let near(a, b) = abs(a - b) <= 1"),
    ("map", "map fire = distance from flame by orthogonal"),
    ("start", "start on home"),
    ("pieces", "pieces on car joined"),
    ("search", "search from(a) { start at a }"),
    ("goal", "goal at (height - 1, width - 1)"),
    ("after", "after { if here is coin { put floor at here } }"),
    ("estimate", "estimate abs(here.row - 9)"),
    ("draw", "draw body as 'o'"),
    ("limit", "limit 100"),
    ("minimize", "minimize max"),
    ("board", "board wrap rows, cols"),
    ("output", r#"output "Case {case}: {cost}""#),
    ("otherwise", r#"otherwise "no route""#),
    ("require", "require rows * cols <= 1000"),
    ("example", r#"example "S.E" gives "2""#),
];

/// Words at which people break a long expression.
pub const CONNECTIVES: [&str; 4] = ["and", "or", "then", "else"];

/// The words with which an offset can begin. The parser reports only that it wanted an offset.
pub const OFFSET_WORDS: [&str; 10] = [
    "orthogonal",
    "diagonal",
    "within",
    "north",
    "east",
    "south",
    "west",
    "above",
    "below",
    "stay",
];

pub fn place_of(error: &Error<Rule>) -> usize {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    at
}

pub fn fault(builder: &TreeBuilder, piece: &str, error: &Error<Rule>) -> Fault {
    let at = place_of(error);
    let rules: &[Rule] = match &error.variant {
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
    let found = if word.is_empty() {
        "the end of the line".into()
    } else {
        quoted(word)
    };

    let wants_value = wants_value(rules);
    let expected = alternatives(rules);

    let span = Span::new(builder.file, builder.base + at..builder.base + at + length);
    let message = match at {
        0 => format!("{found} does not begin a statement"),
        _ => format!("unexpected {found}").replace("unexpected the end", "unexpected end"),
    };
    let mut fault = Fault::at(span, message).label("not understood");
    let first_word = piece.split(|symbol| !is_word(symbol)).next();
    if let Some((_, example)) = STATEMENTS
        .iter()
        .find(|(word, _)| Some(*word) == first_word)
    {
        fault = fault.help(format!("for example, `{example}`"));
    }
    if !expected.is_empty() {
        let all = format!("expected {}", listed(expected.iter().cloned(), "or"));
        fault = if expected.len() <= 4 {
            fault.label(all)
        } else {
            fault.help(all)
        };
    }
    if let Some(hint) = unsupported(&piece[..at], rest).or_else(|| out_of_its_block(word, rules)) {
        let is_variable = word == "let" && rules.contains(&Rule::kw_keep);
        return if is_variable {
            fault.fix(span, "keep")
        } else {
            fault
        }
        .help(hint);
    }
    if rules.contains(&Rule::offset)
        && let Some(offsets) = offsets_meant(word)
    {
        return fault
            .fix(span, offsets)
            .help(format!("{found} is no offset; write `{offsets}`"));
    }
    let is_reserved =
        word.starts_with(char::is_alphabetic) && Grammar::parse(Rule::name, word).is_err();
    if is_reserved
        && rules
            .iter()
            .any(|&rule| describe(rule).is_some_and(|text| text.contains("name")))
    {
        return fault.help(format!("{found} is a reserved word, and cannot be a name"));
    }
    if let Some(hint) = misplaced(&piece[..at], word, rest, wants_value) {
        return fault.help(hint);
    }
    if let Some((written, meant)) = foreign_operator(&piece[..at], rest, follows_value(rules)) {
        let span = Span::new(
            builder.file,
            builder.base + written.start..builder.base + written.end,
        );
        let hint = match meant {
            "#" => "a comment starts with `#`".into(),
            "==" => "to compare, write `==`".into(),
            _ => format!("write `{}`", meant.trim_end()),
        };
        return fault.fix(span, meant).help(hint);
    }
    if let Some(hint) = foreign_spelling(&piece[..at], rest) {
        return fault.help(hint);
    }
    let keywords = expected
        .iter()
        .filter_map(|text| text.strip_prefix('`')?.strip_suffix('`'));
    let offsets = OFFSET_WORDS
        .into_iter()
        .filter(|_| rules.contains(&Rule::offset));
    fault.suggest(word, keywords.chain(offsets))
}

pub fn wants_value(rules: &[Rule]) -> bool {
    rules.contains(&Rule::expression) || rules.contains(&Rule::negate)
}

fn follows_value(rules: &[Rule]) -> bool {
    rules.contains(&Rule::multiplicative)
}

/// What the parser would have accepted, with all the ways to begin or continue a value summed up.
fn alternatives(rules: &[Rule]) -> IndexSet<String> {
    let (wants, follows) = (wants_value(rules), follows_value(rules));
    rules
        .iter()
        .filter(|&&rule| !(wants && begins_value(rule) || follows && continues_value(rule)))
        .filter_map(|&rule| describe(rule))
        .chain(wants.then(|| "a value".into()))
        .chain(follows.then(|| "an operator".into()))
        .collect()
}

/// Hints for a line that is broken in the wrong place, or stands outside its block.
fn misplaced(before: &str, word: &str, rest: &str, wants_value: bool) -> Option<&'static str> {
    let begins_line = before
        .trim_end_matches([' ', '\t'])
        .chars()
        .next_back()
        .is_none_or(|last| "\r\n".contains(last));
    let is_connective = |word: Option<&str>| word.is_some_and(|word| CONNECTIVES.contains(&word));
    let ends_open = before.trim_end().ends_with(['+', '-', '*'])
        || is_connective(before.split_whitespace().next_back());
    match word {
        "" if wants_value && ends_open || is_connective(rest.split_whitespace().next()) => {
            Some(LONG_LINE)
        }
        _ if begins_line && (word == "+" || is_connective(Some(word))) => Some(LONG_LINE),
        _ if !before.is_empty() => None,
        "when" | "cost" | "set" | "blocker" | "to" | "forced" | "label" | "value"
        | "destructible" | "wait" | "from" | "choose" => {
            Some("a clause stands between the braces of its `move` or `tile`")
        }
        "read" | "grid" | "fill" | "cases" | "skip" | "layer" => {
            Some("this step stands between the braces of `input`")
        }
        "put" => Some(
            "to change the board as it is read, write `input { grid; put ... }`; to change it during play, write `then { put ... }` in a move, or `after { put ... }`",
        ),
        "keep" | "for" | "if" => {
            Some("this step stands between the braces of `input`, `then` or `after`")
        }
        "swap" | "shift" | "while" | "fail" => {
            Some("this step stands between the braces of `then` or `after`")
        }
        _ => None,
    }
}

const LONG_LINE: &str =
    "a line break ends an expression; to go on over several lines, put it in `( )`";

/// Hints for what people try where the language has another way.
fn unsupported(before: &str, rest: &str) -> Option<&'static str> {
    let is_separator = |symbol: char| symbol.is_whitespace() || "{;:".contains(symbol);
    let earlier: Vec<&str> = before
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let word = rest.split(is_separator).next().unwrap_or_default();
    Some(match (&earlier[..], word) {
        ([.., "start", "on"], "each") | ([.., "start"], "each") => {
            "to start from all of them at once, write `start on any`; for a search from each, declare \
             `search from(a) { start at a }` and ask for `from(c).cost` in an aggregate over `all(TILES)`"
        }
        (_, "maximize" | "maximise") => {
            "a search finds least costs; for the most that a route can gain, pay for what each move does not gain; \
             for the costliest cell, write `goal farthest`; for the best of many searches, use `max` or `bisect` over a named `search`"
        }
        ([.., "goal", "each" | "farthest", _] | [.., "goal", "farthest"], "cost") => {
            "only a goal at which a route ends can have a `cost`, as in `goal on any shop cost here.value`"
        }
        (_, _) if rest.starts_with(',') && before.contains("join(") => {
            r#"a `join` takes a template in quotes, as in `join(x in items: "{x}", ", ")`"#
        }
        _ => return None,
    })
}

/// Hints for a word that cannot begin a clause or a step there. `rules` are those that could.
fn out_of_its_block(word: &str, rules: &[Rule]) -> Option<&'static str> {
    let [in_move, in_tile, in_steps] = [Rule::kw_blocker, Rule::kw_destructible, Rule::kw_keep]
        .map(|first| rules.contains(&first));
    Some(match word {
        "let" if in_move || in_tile => {
            "a `let` stands on a line of its own, outside the braces; it can still use `here`, `there` and `dir`"
        }
        "let" if in_steps => "among steps, write `keep` for a variable",
        "break" | "return" if in_steps => {
            "a loop cannot be left early; write `keep done = false` before it, and test `not done` in its `while` or in an `if`"
        }
        "continue" if in_steps => "a round cannot be left early; put the rest of it in an `if`",
        "if" if in_move => {
            "to allow the move only sometimes, write `when TEST`; steps such as `if` stand in `then { ... }`"
        }
        "put" | "swap" | "shift" | "keep" | "for" | "while" | "fail" if in_move => {
            "this is a step, which stands in a block: write `then { ... }` around it"
        }
        "put" | "swap" | "shift" | "then" if in_tile => {
            "a tile has no steps; to change the board on entering it, write `after { if here is TILE { put ... } }`"
        }
        _ => return None,
    })
}

/// The offsets that people name in other words.
fn offsets_meant(word: &str) -> Option<&'static str> {
    Some(match word {
        "knight" => "(2, 1) symmetric",
        "king" => "orthogonal, diagonal",
        "rook" => "orthogonal { repeat 1.. }",
        "bishop" => "diagonal { repeat 1.. }",
        "queen" => "orthogonal, diagonal { repeat 1.. }",
        "up" => "north",
        "right" => "east",
        "down" => "south",
        "left" => "west",
        _ => return None,
    })
}

/// An operator of other languages at the end of `before`, with its bytes and what to write for it.
fn foreign_operator(
    before: &str,
    rest: &str,
    follows_value: bool,
) -> Option<(Range<usize>, &'static str)> {
    let at = before.len();
    // After a value, the first `/` of `//` has been taken for a division.
    if before.ends_with('/') && rest.starts_with(['/', '*']) {
        return Some((at - 1..at + 1, "#"));
    }
    let operators = [
        ("&&", "and"),
        ("||", "or"),
        ("!", "not "),
        ("//", "#"),
        ("/*", "#"),
        ("=", "=="),
    ];
    let (written, meant) = operators
        .into_iter()
        .find(|(written, _)| rest.starts_with(written))?;
    (written != "=" || follows_value).then_some((at..at + written.len(), meant))
}

/// Hints for other spellings that come from other languages.
fn foreign_spelling(before: &str, rest: &str) -> Option<&'static str> {
    let digit = |symbol: char| symbol.is_ascii_digit();
    if rest.starts_with(digit)
        && before
            .strip_suffix('.')
            .is_some_and(|whole| whole.ends_with(digit))
    {
        return Some(
            "numbers are whole; scale them up, and print the answer with `decimal(cost, 3)`",
        );
    }
    let hints = [
        ("?", "write `if A then B else C`"),
        ("+=", "write it out, as in `set n = n + 1`"),
        ("-=", "write it out, as in `set n = n - 1`"),
        (
            "'",
            "texts and symbols stand in double quotes; `'a'` is one character in an expression",
        ),
    ];
    hints
        .iter()
        .find(|(start, _)| rest.starts_with(start))
        .map(|(_, hint)| *hint)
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
            | members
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
            | not_in
            | kw_not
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
        Rule::name | Rule::call | Rule::each_item => "a name",
        Rule::tiles => "a tile's name",
        Rule::number | Rule::signed => "a number",
        Rule::text | Rule::long_text | Rule::template | Rule::long_template => "a text in quotes",
        Rule::character => "a character such as `'o'`",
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
