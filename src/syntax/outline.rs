//! The first pass over a file: where its statements and clauses end, and whether its brackets match.

use std::ops::Range;

use pest::Parser;

use super::{Grammar, Rule, Tree};
use crate::error::{Fault, Span};
use crate::limits;

const STATEMENT_WORDS: [&str; 15] = [
    "extends",
    "input",
    "tile",
    "move",
    "state",
    "let",
    "map",
    "start",
    "goal",
    "limit",
    "minimize",
    "board",
    "output",
    "otherwise",
    "example",
];

pub struct Outline {
    /// The text, with comments and bracketed line breaks turned into spaces.
    pub cleaned: String,
    pub statements: Vec<Range<usize>>,
    /// Where each `{`, `}`, `;` and line break of a block stands, in order.
    separators: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    rule: Rule,
    text: &'a str,
    start: usize,
}

impl Token<'_> {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn closer(&self) -> Option<&'static str> {
        let pairs = [("(", ")"), ("[", "]"), ("{", "}")];
        pairs.iter().find(|pair| pair.0 == self.text).map(|pair| pair.1)
    }

    fn closes(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }
}

impl Outline {
    /// Statements with a fault that this pass can see are reported to `tree` and left out.
    pub fn new(file: u32, text: &str, tree: &mut Tree) -> Option<Self> {
        let tokens = tokenize(text);
        let unmatched = match unmatched_brackets(file, &tokens) {
            Ok(unmatched) => unmatched,
            Err(fault) => {
                tree.faults.push(fault);
                tree.skip(text);
                return None;
            }
        };
        let mut outline = Self { cleaned: text.into(), statements: Vec::new(), separators: Vec::new() };
        let mut open: Vec<&str> = Vec::new();
        let mut current: Option<Range<usize>> = None;
        let mut fault: Option<Fault> = None;
        let mut block_left_open = false;
        for (index, token) in tokens.iter().enumerate() {
            let in_brackets = open.last().is_some_and(|&bracket| bracket != "{");
            let is_break = token.rule == Rule::line_break;
            if token.rule == Rule::comment || is_break && in_brackets {
                outline.blank(token.range());
                continue;
            }
            if is_break || token.text == ";" {
                let next = tokens.get(index + 1).filter(|next| next.start == token.range().end);
                let restarts = next.is_some_and(|next| STATEMENT_WORDS.contains(&next.text));
                if open.is_empty() && (!block_left_open || restarts) {
                    outline.finish(current.take(), fault.take(), tree);
                    block_left_open = false;
                } else {
                    outline.separators.push(token.start);
                }
                continue;
            }
            current = Some(current.map_or(token.start, |range| range.start)..token.range().end);
            let span = Span::new(file, token.range());
            fault = fault.or_else(|| foreign_punctuation(token, span)).or_else(|| unclosed_text(token, span));
            if unmatched[index] {
                block_left_open |= token.text == "{";
                fault = fault.or(Some(match token.closer() {
                    Some(closer) => Fault::at(span, format!("this `{}` is never closed", token.text))
                        .label(format!("needs a `{closer}`")),
                    None => Fault::at(span, format!("this `{}` closes nothing", token.text)).label("never opened"),
                }));
            } else if token.closer().is_some() {
                open.push(token.text);
            } else if token.closes() {
                open.pop();
            }
            let empty_set =
                |first: usize| tokens.get(first..first + 2).is_some_and(|two| two[0].text == "{" && two[1].text == "}");
            if matches!(token.text, "{" | "}") && !empty_set(index) && !empty_set(index.saturating_sub(1)) {
                outline.separators.push(token.start);
            }
        }
        outline.finish(current, fault, tree);
        Some(outline)
    }

    fn finish(&mut self, statement: Option<Range<usize>>, fault: Option<Fault>, tree: &mut Tree) {
        let Some(range) = statement else { return };
        match fault {
            Some(fault) => {
                tree.faults.push(fault);
                tree.skip(&self.cleaned[range]);
            }
            None => self.statements.push(range),
        }
    }

    fn blank(&mut self, range: Range<usize>) {
        self.cleaned.replace_range(range.clone(), &" ".repeat(range.len()));
    }

    /// Blanks the clause of a block in which parsing failed, so that the rest can be tried again.
    pub fn skip_clause(&mut self, statement: usize, failed_at: usize, tree: &mut Tree) -> bool {
        let whole = &self.statements[statement];
        let next = self.separators.partition_point(|&at| at < failed_at);
        let Some(&[before, after]) = self.separators.get(next.wrapping_sub(1)..next + 1) else { return false };
        let clause = before + 1..after;
        let opens_block = self.cleaned[after..].starts_with('{');
        if before < whole.start || after >= whole.end || opens_block || self.cleaned[clause.clone()].trim().is_empty() {
            return false;
        }
        tree.skip(&self.cleaned[clause.clone()]);
        self.blank(clause);
        true
    }
}

fn tokenize(text: &str) -> Vec<Token<'_>> {
    let pairs = Grammar::parse(Rule::tokens, text).into_iter().flatten().flat_map(|all| all.into_inner());
    pairs
        .filter(|pair| !pair.as_str().trim_matches(' ').is_empty())
        .map(|pair| Token { rule: pair.as_rule(), text: pair.as_str(), start: pair.as_span().start() })
        .collect()
}

/// Marks each bracket that has no partner, and refuses nesting that would exhaust the parser's stack.
fn unmatched_brackets(file: u32, tokens: &[Token]) -> Result<Vec<bool>, Fault> {
    let mut unmatched = vec![false; tokens.len()];
    // Each open bracket, with the `if`s that were open before it.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut conditions = 0;
    for (index, token) in tokens.iter().enumerate() {
        let in_brackets = open.last().is_some_and(|&(at, _)| tokens[at].text != "{");
        if token.closer().is_some() {
            unmatched[index] = true;
            open.push((index, conditions));
        } else if token.closes() {
            match open.iter().rposition(|&(at, _)| tokens[at].closer() == Some(token.text)) {
                Some(depth) => {
                    unmatched[open[depth].0] = false;
                    conditions = open[depth].1;
                    open.truncate(depth);
                }
                None => unmatched[index] = true,
            }
        } else if token.text == "if" {
            conditions += 1;
        } else if matches!(token.text, "," | ";") || token.rule == Rule::line_break && !in_brackets {
            conditions = open.last().map_or(0, |&(_, before)| before);
        }
        if open.len() + conditions > limits::NESTING {
            let message = format!("brackets and `if`s nest deeper than the limit of {}", limits::NESTING);
            return Err(Fault::at(Span::new(file, token.range()), message).label("too deep").limit());
        }
    }
    Ok(unmatched)
}

/// What word processors and Chinese keyboards type in place of ASCII.
fn foreign_punctuation(token: &Token, span: Span) -> Option<Fault> {
    if !matches!(token.rule, Rule::mark | Rule::word) {
        return None;
    }
    token.text.chars().find_map(|symbol| {
        let (what, plain) = match symbol {
            '“' | '”' | '„' | '«' | '»' => ("a smart quote", '"'),
            '‘' | '’' => ("a smart quote", '\''),
            '–' | '—' | '−' => ("a typographic dash", '-'),
            '…' => ("a typographic ellipsis", '.'),
            '。' => ("full-width punctuation", '.'),
            '、' => ("full-width punctuation", ','),
            '【' => ("full-width punctuation", '['),
            '】' => ("full-width punctuation", ']'),
            '\u{ff01}'..='\u{ff5e}' => ("a full-width character", char::from_u32(u32::from(symbol) - 0xfee0)?),
            _ => return None,
        };
        let fault = Fault::at(span, format!("`{symbol}` is {what}")).label(format!("write `{plain}`"));
        Some(fault.help("rules use plain ASCII punctuation; word processors and input methods replace it"))
    })
}

fn unclosed_text(token: &Token, span: Span) -> Option<Fault> {
    (token.rule == Rule::mark && token.text == "\"").then(|| {
        Fault::at(span, "this text is never closed")
            .label("needs a closing quote")
            .help(r#"a text ends on its own line, unless it is in `"""`; a backslash is written `\\`"#)
    })
}
