//! The words and marks of a rule file, and the faults that show in one of them alone.

use std::ops::Range;

use pest::Parser;

use super::{Grammar, Rule};
use crate::base::error::{Fault, Span};
use crate::base::limits;

/// A word, mark, text, comment or line break.
#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub rule: Rule,
    pub text: &'a str,
    pub start: usize,
}

/// `before` counts the tokens of the files that extend this one.
pub fn tokenize(file: u32, text: &str, before: usize) -> Result<Vec<Lexeme<'_>>, Fault> {
    if let Some(at) = text.find('\0') {
        let fault =
            Fault::at(Span::new(file, at..at + 1), "this is not a text file").label("a zero byte");
        return Err(fault.help("save it as UTF-8; UTF-16 needs a byte-order mark"));
    }
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(batch) = Grammar::parse(Rule::tokens, &text[at..])
        .ok()
        .and_then(|mut pairs| pairs.next())
    {
        let length = batch.as_str().len();
        for pair in batch.into_inner() {
            let token = Lexeme {
                rule: pair.as_rule(),
                text: pair.as_str(),
                start: at + pair.as_span().start(),
            };
            if before + tokens.len() == limits::TOKENS {
                let message = format!(
                    "the rules have more than the limit of {} words and marks",
                    limits::TOKENS
                );
                let fault =
                    Fault::at(Span::new(file, token.range()), message).label("one too many");
                return Err(fault
                    .help("a long table belongs in the input, where `repeat` reads it as a list")
                    .limit());
            }
            tokens.push(token);
        }
        at += length;
    }
    Ok(tokens)
}

impl Lexeme<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn closer(&self) -> Option<&'static str> {
        let pairs = [("(", ")"), ("[", "]"), ("{", "}")];
        pairs
            .iter()
            .find(|pair| pair.0 == self.text)
            .map(|pair| pair.1)
    }

    pub fn closes(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }

    pub fn fault(&self, file: u32) -> Option<Fault> {
        let span = Span::new(file, self.range());
        match self.rule {
            Rule::open_long => Some(
                Fault::at(Span { end: span.start + 3, ..span }, "this text is never closed")
                    .label(r#"needs a closing `"""`"#)
                    .help(r#"a quote as a symbol is written `"\""`"#),
            ),
            Rule::mark if self.text == "\"" => Some(
                Fault::at(span, "this text is never closed")
                    .label("needs a closing quote")
                    .help(r#"a text ends on its own line, unless it is in `"""`; a backslash is written `\\`"#),
            ),
            Rule::word if self.text.chars().count() > limits::WORD_LENGTH => {
                let message = format!("this word is longer than the limit of {} characters", limits::WORD_LENGTH);
                Some(Fault::at(span, message).label("too long").help("choose a shorter name").limit())
            }
            Rule::mark | Rule::word => self.text.chars().find_map(|symbol| foreign_punctuation(symbol, self.text, span)),
            _ => None,
        }
    }
}

/// What word processors and Chinese keyboards type in place of ASCII.
fn foreign_punctuation(symbol: char, token: &str, span: Span) -> Option<Fault> {
    let (what, plain) = match symbol {
        '“' | '”' | '„' | '«' | '»' => ("a smart quote", '"'.into()),
        '‘' | '’' => ("a smart quote", '\''.into()),
        '–' | '—' | '−' => ("a typographic dash", '-'.into()),
        '…' => ("a typographic ellipsis", "..".into()),
        '≤' => ("a mathematical sign", "<=".into()),
        '≥' => ("a mathematical sign", ">=".into()),
        '≠' => ("a mathematical sign", "!=".into()),
        '×' => ("a mathematical sign", '*'.into()),
        '。' => ("full-width punctuation", '.'.into()),
        '、' => ("full-width punctuation", ','.into()),
        '【' => ("full-width punctuation", '['.into()),
        '】' => ("full-width punctuation", ']'.into()),
        '\u{ff01}'..='\u{ff5e}' => (
            "a full-width character",
            String::from(char::from_u32(u32::from(symbol) - 0xfee0)?),
        ),
        _ => return None,
    };
    let fault = Fault::at(span, format!("`{symbol}` is {what}")).label(format!("write `{plain}`"));
    Some(
        fault.fix(span, token.replace(symbol, &plain)).help(
            "rules use plain ASCII punctuation; word processors and input methods replace it",
        ),
    )
}
