//! The first pass over a file: where its statements and clauses end, and whether its brackets match.

use std::ops::Range;

use super::expected::{CONNECTIVES, STATEMENTS};
use super::token::{Lexeme, tokenize};
use super::{Rule, Tree};
use crate::base::error::{Fault, Span};
use crate::base::limits;

/// The marks and words after which a `{` can only open a set.
const BEFORE_VALUE: [&str; 4] = ["=", "+", "-", "in"];

pub struct FileOutline {
    /// The text, with comments and bracketed line breaks turned into spaces.
    pub cleaned: String,
    pub statements: Vec<Range<usize>>,
    /// Where each `{`, `}`, `;` and line break of a block stands, in order.
    separators: Vec<usize>,
}

/// The statement being read.
#[derive(Default)]
struct Pending {
    range: Option<Range<usize>>,
    fault: Option<Fault>,
    /// Reported only if there is no `fault`, since a mistyped quote or mark often hides a bracket.
    bracket_fault: Option<Fault>,
    /// A `{` has no partner, so the statement goes on until another one plainly begins.
    block_left_open: bool,
}

impl FileOutline {
    /// Statements with a fault that this pass can see are reported to `tree` and left out.
    pub fn new(file: u32, text: &str, tree: &mut Tree) -> Option<Self> {
        Self::read(file, text, tree)
            .map_err(|fault| tree.abandon(fault))
            .ok()
    }

    fn read(file: u32, text: &str, tree: &mut Tree) -> Result<Self, Fault> {
        let tokens = tokenize(file, text, tree.tokens)?;
        tree.tokens += tokens.len();
        let unmatched = unmatched_brackets(file, &tokens)?;
        let empty_set = |first: usize| {
            tokens
                .get(first..first + 2)
                .is_some_and(|two| two[0].text == "{" && two[1].text == "}")
        };
        let begins_then_block = |first: usize| {
            tokens
                .get(first..first + 2)
                .is_some_and(|two| two[0].text == "then" && two[1].text == "{")
        };
        let mut outline = Self {
            cleaned: text.into(),
            statements: Vec::new(),
            separators: Vec::new(),
        };
        let next_words = next_words(&tokens);
        let mut open: Vec<&str> = Vec::new();
        let mut pending = Pending::default();
        let mut last_text = "";
        for (index, token) in tokens.iter().enumerate() {
            let in_brackets = open.last().is_some_and(|&bracket| bracket != "{");
            let is_break = token.rule == Rule::line_break;
            let continues_if = last_text == "}" && next_words[index] == "else";
            if token.rule == Rule::comment || is_break && (in_brackets || continues_if) {
                outline.blank(token.range());
                continue;
            }
            if is_break || token.text == ";" {
                let next = tokens.get(index + 1);
                let restarts = next.is_some_and(|next| {
                    next.start == token.range().end
                        && STATEMENTS.iter().any(|(word, _)| *word == next.text)
                });
                if let Some(brace) =
                    next.filter(|next| is_break && next.text == "{" && !empty_set(index + 1))
                {
                    pending
                        .fault
                        .get_or_insert_with(|| brace_on_its_own(Span::new(file, brace.range())));
                } else if is_break
                    && !begins_then_block(index + 1)
                    && next.is_some_and(|next| is_broken_line(last_text, next.text))
                {
                    // The two lines are one mistake, which the parser finds at this break.
                    last_text = "";
                } else if open.is_empty() && (!pending.block_left_open || restarts) {
                    outline.finish(file, std::mem::take(&mut pending), tree);
                } else {
                    outline.separators.push(token.start);
                }
                continue;
            }
            // The braces of a set are brackets like the others, and make no block.
            let opens_set = token.text == "{" && (in_brackets || BEFORE_VALUE.contains(&last_text));
            last_text = token.text;
            pending.range =
                Some(pending.range.map_or(token.start, |range| range.start)..token.range().end);
            pending.fault = match (pending.fault, token.fault(file)) {
                (Some(first), Some(next)) => Some(with_both_fixes(first, &next, text)),
                (first, next) => first.or(next),
            };
            if token.rule == Rule::open_long {
                tree.is_incomplete = true;
            } else if unmatched[index] {
                pending.block_left_open |= token.text == "{";
                pending
                    .bracket_fault
                    .get_or_insert_with(|| lone_bracket(token, Span::new(file, token.range())));
            } else if token.closer().is_some() {
                open.push(if opens_set { "(" } else { token.text });
            } else if token.closes() {
                open.pop();
            }
            if matches!(token.text, "{" | "}")
                && !opens_set
                && !in_brackets
                && !empty_set(index)
                && !empty_set(index.saturating_sub(1))
            {
                outline.separators.push(token.start);
            }
        }
        outline.finish(file, pending, tree);
        Ok(outline)
    }

    fn finish(&mut self, file: u32, statement: Pending, tree: &mut Tree) {
        let Some(range) = statement.range else { return };
        let text = &self.cleaned[range.clone()];
        let undecoded = text.find(char::REPLACEMENT_CHARACTER).map(|at| {
            let start = range.start + at;
            Fault::at(
                Span::new(file, start..start + char::REPLACEMENT_CHARACTER.len_utf8()),
                "this is not UTF-8",
            )
            .label("unreadable")
            .help("save the file as UTF-8")
        });
        match undecoded.or(statement.fault).or(statement.bracket_fault) {
            Some(fault) => {
                if tree.faults.len() <= limits::ERRORS_SHOWN {
                    tree.faults.push(fault);
                }
                tree.skip(text);
            }
            None => self.statements.push(range),
        }
    }

    fn blank(&mut self, range: Range<usize>) {
        self.cleaned
            .replace_range(range.clone(), &" ".repeat(range.len()));
    }

    /// Blanks the clause of a block in which parsing failed, so that the rest can be tried again.
    pub fn skip_clause(&mut self, statement: usize, failed_at: usize, tree: &mut Tree) -> bool {
        let whole = &self.statements[statement];
        let next = self.separators.partition_point(|&at| at < failed_at);
        let Some(&[before, after]) = self.separators.get(next.wrapping_sub(1)..next + 1) else {
            return false;
        };
        let clause = before + 1..after;
        let opens_block = self.cleaned[after..].starts_with('{');
        if before < whole.start
            || after >= whole.end
            || opens_block
            || self.cleaned[clause.clone()].trim().is_empty()
        {
            return false;
        }
        tree.skip(&self.cleaned[clause.clone()]);
        self.blank(clause);
        true
    }
}

/// For each token, the first from there on that is no comment and no line break.
fn next_words<'t>(tokens: &[Lexeme<'t>]) -> Vec<&'t str> {
    let mut words = vec![""; tokens.len() + 1];
    for (index, token) in tokens.iter().enumerate().rev() {
        let is_blank = matches!(token.rule, Rule::comment | Rule::line_break);
        words[index] = if is_blank {
            words[index + 1]
        } else {
            token.text
        };
    }
    words
}

/// Marks each bracket that has no partner, and refuses nesting that would exhaust the parser's stack.
fn unmatched_brackets(file: u32, tokens: &[Lexeme]) -> Result<Vec<bool>, Fault> {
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
            match open
                .iter()
                .rposition(|&(at, _)| tokens[at].closer() == Some(token.text))
            {
                Some(depth) => {
                    unmatched[open[depth].0] = false;
                    conditions = open[depth].1;
                    open.truncate(depth);
                }
                None => unmatched[index] = true,
            }
        } else if token.text == "if" {
            conditions += 1;
        } else if matches!(token.text, "," | ";") || token.rule == Rule::line_break && !in_brackets
        {
            conditions = open.last().map_or(0, |&(_, before)| before);
        }
        if open.len() + conditions > limits::NESTING {
            let message = format!(
                "brackets and `if`s nest deeper than the limit of {}",
                limits::NESTING
            );
            let fault = Fault::at(Span::new(file, token.range()), message).label("too deep");
            return Err(fault
                .help("a list can stand for a long chain of `if`s, as in `[5, 3, 8][n]`")
                .limit());
        }
    }
    Ok(unmatched)
}

/// Whether an expression or a list seems to go on across the line break between these two tokens.
fn is_broken_line(before: &str, after: &str) -> bool {
    let is_open = CONNECTIVES.contains(&before) || matches!(before, "+" | "-" | "*" | "," | "=");
    let begins_anew = after == "}" || STATEMENTS.iter().any(|(word, _)| *word == after);
    is_open && !begins_anew || CONNECTIVES.contains(&after)
}

/// Only a statement's first fault is reported, but smart quotes come in pairs, so its fix mends the next one too.
fn with_both_fixes(first: Fault, next: &Fault, text: &str) -> Fault {
    const LONGEST_FIX: u32 = 1000;
    match (first.fix.clone(), &next.fix) {
        (Some((span, mended)), Some((later, more))) if later.end - span.start <= LONGEST_FIX => {
            let between = &text[span.range().end..later.range().start];
            first.fix(span.to(*later), mended + between + more)
        }
        _ => first,
    }
}

fn lone_bracket(token: &Lexeme, span: Span) -> Fault {
    let fault = match token.closer() {
        Some(closer) => Fault::at(span, format!("this `{}` is never closed", token.text))
            .label(format!("needs a `{closer}`")),
        None => {
            Fault::at(span, format!("this `{}` closes nothing", token.text)).label("never opened")
        }
    };
    fault.help("brackets come in pairs; outside quotes, `#` starts a comment that hides the rest of its line")
}

fn brace_on_its_own(span: Span) -> Fault {
    Fault::at(span, "a `{` cannot begin a line")
        .label("move this to the end of the line above")
        .help("a line break ends a statement, so its block must open before that")
}
