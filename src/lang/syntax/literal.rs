//! Numbers and texts.

use pest::iterators::Pair;
use unicode_segmentation::UnicodeSegmentation;

use super::{Rule, TreeBuilder};
use crate::base::error::{Fault, Span};

/// Web pages put it in place of a space, inside quotes too.
const NO_BREAK_SPACE: char = '\u{a0}';

/// A variation selector, or the mark that makes a keycap. It belongs to the symbol before it.
pub fn is_selector(symbol: char) -> bool {
    matches!(symbol, '\u{fe00}'..='\u{fe0f}' | '\u{20e3}')
}

impl TreeBuilder {
    /// The symbols of a `"text"`.
    pub(super) fn symbols_of(&self, pair: Pair<Rule>) -> Result<String, Fault> {
        let span = self.span(&pair);
        let symbols = self.text(pair)?.replace(is_selector, "");
        let mut lengths = symbols.graphemes(true).map(|drawn| drawn.chars().count());
        let Some(length) = lengths.find(|&length| length > 1) else {
            return Ok(symbols);
        };
        let message = format!("an emoji or a letter here is made of {length} characters");
        Err(Fault::at(span, message)
            .label("each would be a cell")
            .help("choose a symbol with no skin tone, joiner or combining accent, and no flag; if each part is a symbol, give it quotes of its own"))
    }

    pub(super) fn number(&self, pair: Pair<Rule>) -> Result<i64, Fault> {
        let parsed = pair
            .as_str()
            .parse()
            .ok()
            .filter(|&number| number != i64::MIN);
        parsed.ok_or_else(|| {
            Fault::at(self.span(&pair), "this number does not fit in 64 bits")
                .label("too large")
                .help(format!("the largest is {}", i64::MAX))
        })
    }

    /// The value of a `"text"`, a `"""long text"""` or a `'c'`.
    pub(super) fn text(&self, pair: Pair<Rule>) -> Result<String, Fault> {
        let written = pair.as_str();
        if pair.as_rule() == Rule::long_text {
            let body = &written[3..written.len() - 3];
            return Ok(trim_block(&unindent(body, indentation(body)), true, true).into());
        }
        unescape(&written[1..written.len() - 1], self.span(&pair))
    }
}

pub fn unescape(body: &str, span: Span) -> Result<String, Fault> {
    let mut text = String::new();
    let mut symbols = body.chars();
    while let Some(symbol) = symbols.next() {
        text.push(match (symbol == '\\').then(|| symbols.next()).flatten() {
            None if symbol == NO_BREAK_SPACE => ' ',
            None => symbol,
            Some('n') => '\n',
            Some('t') => '\t',
            Some(plain @ ('"' | '\'' | '\\' | '{' | '}')) => plain,
            Some(other) => {
                return Err(Fault::at(span, format!("`\\{other}` is not an escape"))
                    .label("in this text")
                    .help(r#"the escapes are `\n`, `\t`, `\"`, `\\`, `\{` and `\}`"#));
            }
        });
    }
    Ok(text)
}

/// How many characters of white space all the lines after the first begin with.
pub fn indentation(body: &str) -> usize {
    let lines = body
        .split(['\n', '\r'])
        .skip(1)
        .filter(|line| !line.trim().is_empty());
    lines
        .map(|line| {
            line.chars()
                .take_while(|symbol| symbol.is_whitespace())
                .count()
        })
        .min()
        .unwrap_or(0)
}

pub fn unindent(body: &str, indentation: usize) -> String {
    let body = body.replace("\r\n", "\n").replace(NO_BREAK_SPACE, " ");
    let mut lines = body.split(['\n', '\r']);
    let mut text = String::from(lines.next().unwrap_or_default());
    for line in lines {
        text.push('\n');
        let indent = line
            .chars()
            .take(indentation)
            .take_while(|symbol| symbol.is_whitespace())
            .count();
        text.extend(line.chars().skip(indent));
    }
    text
}

/// Drops the blank rest of the line that opens a long text, and the blank start of the one that closes it.
pub fn trim_block(mut text: &str, opens: bool, closes: bool) -> &str {
    if let Some((_, rest)) = text
        .split_once('\n')
        .filter(|(first, _)| opens && first.trim().is_empty())
    {
        text = rest;
    }
    text.rsplit_once('\n')
        .filter(|(_, last)| closes && last.trim().is_empty())
        .map_or(text, |(kept, _)| kept)
}
