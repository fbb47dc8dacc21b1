//! Writes a rule file in the one style. Only white space and idle `;`s change, and lines are broken only at braces.

use std::collections::BTreeMap;

use pest::Parser;
use pest::iterators::Pair;
use unicode_width::UnicodeWidthStr;

use super::outline::FileOutline;
use super::token::tokenize;
use super::wrapping::unwrapped;
use super::{Grammar, Rule, Tree};
use crate::base::error::Fault;

const INDENT: &str = "  ";
const BEFORE_COMMENT: usize = 2;

/// A word, a mark or a whole text.
#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    role: Role,
    /// Whether no space stands before it, and whether none stands after it.
    joins_left: bool,
    joins_right: bool,
    /// In a `tile`, 0 if it follows the name, and 1 if it follows the symbols.
    column: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    Opens,
    Closes,
    OpensBlock,
    ClosesBlock,
    Semicolon,
    Comment,
    LineBreak,
    /// The word `tile`, where it begins a statement.
    Tile,
}

#[derive(Default)]
struct Line<'t> {
    depth: usize,
    tokens: Vec<(usize, Token<'t>)>,
    comment: Option<&'t str>,
    follows_blank: bool,
    /// The room before each later column of a `tile`, if it is aligned.
    columns: [usize; 2],
}

/// Fails with the file's syntax errors.
pub fn format(text: &str) -> Result<String, Vec<Fault>> {
    let text = unwrapped(text);
    let mut tree = Tree::default();
    tree.parse_file(0, &text);
    if !tree.faults.is_empty() {
        return Err(tree.faults);
    }
    let tokens = tokens(&text).map_err(|fault| vec![fault])?;
    let mut lines = lines(&with_breaks_at_braces(tokens));
    align_tiles(&mut lines, &text);
    Ok(write(&lines))
}

/// The leaves of the parse tree, and whatever the parser passes over, by their offsets.
fn tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>, Fault> {
    let mut all = BTreeMap::new();
    let outline = FileOutline::new(0, text, &mut Tree::default()).expect("it has been read");
    for range in outline.statements {
        let mut pairs = Grammar::parse(Rule::statement, &outline.cleaned[range.clone()])
            .expect("it has been parsed");
        add_leaves(
            pairs.next().expect("it is a statement"),
            range.start,
            text,
            &mut all,
        );
    }
    for lexeme in tokenize(0, text, 0)? {
        let before = all.range(..=lexeme.start).next_back();
        if before.is_none_or(|(start, token)| start + token.text.len() <= lexeme.start) {
            let role = match (lexeme.rule, lexeme.text) {
                (Rule::comment, _) => Role::Comment,
                (Rule::line_break, _) => Role::LineBreak,
                (_, ";") => Role::Semicolon,
                // The brace that opens a set has no rule of its own.
                _ => Role::Opens,
            };
            let (joins_left, joins_right) = (role == Role::Semicolon, role == Role::Opens);
            all.insert(
                lexeme.start,
                Token {
                    text: lexeme.text,
                    role,
                    joins_left,
                    joins_right,
                    column: None,
                },
            );
        }
    }
    Ok(all.into_iter().collect())
}

fn add_leaves<'t>(
    parent: Pair<Rule>,
    base: usize,
    text: &'t str,
    all: &mut BTreeMap<usize, Token<'t>>,
) {
    let outer = parent.as_rule();
    let mut children = parent
        .into_inner()
        .filter(|child| child.as_rule() != Rule::end)
        .peekable();
    let mut previous = None;
    while let Some(child) = children.next() {
        let (rule, start) = (child.as_rule(), base + child.as_span().start());
        if matches!(rule, Rule::template | Rule::long_template)
            || child.clone().into_inner().next().is_none()
        {
            let role = match rule {
                Rule::open_curly => Role::OpensBlock,
                Rule::close_curly if outer != Rule::members => Role::ClosesBlock,
                Rule::open_round | Rule::open_square => Role::Opens,
                Rule::close_round | Rule::close_square | Rule::close_curly => Role::Closes,
                Rule::kw_tile => Role::Tile,
                _ => Role::Plain,
            };
            let is_call = rule == Rule::open_round
                && matches!(
                    outer,
                    Rule::call | Rule::field | Rule::binding | Rule::search
                );
            let ends_range = children.peek().is_some_and(|next| {
                matches!(next.as_rule(), Rule::expression | Rule::signed | Rule::text)
            });
            let token = Token {
                text: &text[start..start + child.as_str().len()],
                role,
                joins_left: is_call
                    || role == Role::Closes
                    || matches!(
                        (rule, outer),
                        (Rule::comma | Rule::colon | Rule::dot | Rule::dots, _)
                            | (Rule::open_square, Rule::index)
                    ),
                joins_right: role == Role::Opens
                    || matches!(rule, Rule::negate | Rule::dot)
                    || rule == Rule::dots && ends_range,
                column: None,
            };
            all.insert(start, token);
        } else {
            add_leaves(child, base, text, all);
        }
        let column = match (outer, previous, rule) {
            (Rule::tile, Some(Rule::name), _) => Some(0),
            (Rule::tile, Some(Rule::symbols), Rule::kw_solid | Rule::open_curly) => Some(1),
            _ => None,
        };
        if let (Some(column), Some(token)) = (column, all.get_mut(&start)) {
            token.column = Some(column);
        }
        previous = Some(rule);
    }
}

/// A block of several lines has its braces at the end of one line and on a line of their own.
fn with_breaks_at_braces(tokens: Vec<(usize, Token)>) -> Vec<(usize, Token)> {
    let line_break = Token {
        text: "\n",
        role: Role::LineBreak,
        joins_left: false,
        joins_right: false,
        column: None,
    };
    let mut all: Vec<(usize, Token)> = Vec::new();
    // Where each open block begins in `all`, and whether a line break ends one of its clauses.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let mut brackets = 0;
    for (start, token) in tokens {
        let last_role = |all: &[(usize, Token)]| all.last().map(|(_, last)| last.role);
        if matches!(
            token.role,
            Role::ClosesBlock | Role::LineBreak | Role::Comment
        ) {
            all.pop_if(|(_, last)| last.role == Role::Semicolon);
        }
        match token.role {
            Role::Semicolon
                if matches!(
                    last_role(&all),
                    None | Some(Role::Semicolon | Role::LineBreak | Role::OpensBlock)
                ) =>
            {
                continue;
            }
            Role::Opens => brackets += 1,
            Role::Closes => brackets -= 1,
            Role::OpensBlock => open.push((all.len(), false)),
            Role::LineBreak if brackets == 0 => {
                open.iter_mut().for_each(|(_, is_tall)| *is_tall = true)
            }
            Role::ClosesBlock => {
                let (first, is_tall) = open.pop().expect("the braces match");
                if all[first + 1..]
                    .iter()
                    .all(|(_, inner)| inner.role == Role::LineBreak)
                {
                    all.truncate(first + 1);
                    all[first].1.joins_right = true;
                } else if is_tall {
                    if last_role(&all) != Some(Role::LineBreak) {
                        all.push((start, line_break));
                    }
                    if !matches!(all[first + 1].1.role, Role::LineBreak | Role::Comment) {
                        all.insert(first + 1, (start, line_break));
                    }
                }
            }
            _ => {}
        }
        all.push((start, token));
    }
    all.pop_if(|(_, last)| last.role == Role::Semicolon);
    all
}

fn lines<'t>(tokens: &[(usize, Token<'t>)]) -> Vec<Line<'t>> {
    let mut all: Vec<Line> = Vec::new();
    // The depth of the line on which each open bracket stands.
    let mut open: Vec<usize> = Vec::new();
    let mut follows_blank = false;
    for written in tokens.split(|(_, token)| token.role == Role::LineBreak) {
        let Some((_, first)) = written.first() else {
            follows_blank = true;
            continue;
        };
        let closes = matches!(first.role, Role::Closes | Role::ClosesBlock);
        let depth = open.last().map_or(0, |outer| outer + usize::from(!closes));
        let is_first_inside = all.last().is_none_or(|last| {
            last.tokens
                .last()
                .is_some_and(|(_, last)| matches!(last.role, Role::Opens | Role::OpensBlock))
        });
        let goes_on = all.last().is_some_and(|last| {
            last.comment.is_none()
                && matches!(last.tokens[..], [(_, only)] if only.role == Role::ClosesBlock)
        });
        if first.text != "else" || !goes_on {
            all.push(Line {
                depth,
                follows_blank: follows_blank && !closes && !is_first_inside && first.text != "else",
                ..Line::default()
            });
        }
        follows_blank = false;
        let line = all.last_mut().expect("there is one");
        for &(start, token) in written {
            match token.role {
                Role::Opens | Role::OpensBlock => open.push(depth),
                Role::Closes | Role::ClosesBlock => drop(open.pop()),
                _ => {}
            }
            match token.role {
                Role::Comment => line.comment = Some(token.text.trim_end()),
                _ => line.tokens.push((start, token)),
            }
        }
    }
    all
}

/// Aligns the symbols of neighbouring tiles. What follows the symbols is aligned only if it was so already.
fn align_tiles(lines: &mut [Line], source: &str) {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut depth = None;
    for (index, line) in lines.iter().enumerate() {
        let Some((_, first)) = line.tokens.first() else {
            depth = depth.filter(|_| !line.follows_blank);
            continue;
        };
        let is_inside = depth.is_some_and(|depth| {
            line.depth > depth || line.depth == depth && first.role == Role::ClosesBlock
        });
        if first.role == Role::Tile {
            if depth != Some(line.depth) || line.follows_blank {
                groups.push(Vec::new());
            }
            groups.last_mut().expect("there is one").push(index);
            depth = Some(line.depth);
        } else if !is_inside {
            depth = None;
        }
    }
    for group in groups {
        for column in 0..2 {
            let firsts = Vec::from_iter(
                group
                    .iter()
                    .filter_map(|&index| Some((index, lines[index].first_of(column)?))),
            );
            let offset_in_source = |&(index, first): &(usize, usize)| {
                let tokens = &lines[index].tokens;
                source[tokens[0].0..tokens[first].0].width()
            };
            let was_aligned = firsts
                .windows(2)
                .all(|two| offset_in_source(&two[0]) == offset_in_source(&two[1]));
            if column == 0 || was_aligned {
                let widths = firsts
                    .iter()
                    .map(|&(index, first)| lines[index].text_up_to(first).width());
                let widest = widths.max().unwrap_or(0);
                firsts
                    .iter()
                    .for_each(|&(index, _)| lines[index].columns[column] = widest);
            }
        }
    }
}

impl Line<'_> {
    /// The index of the token with which this column of a `tile` begins, if the line begins with one.
    fn first_of(&self, column: usize) -> Option<usize> {
        let mut statement = self
            .tokens
            .iter()
            .take_while(|(_, token)| token.role != Role::Semicolon);
        statement.position(|(_, token)| token.column == Some(column))
    }

    fn text_up_to(&self, end: usize) -> String {
        let columns = [0, 1].map(|column| self.first_of(column));
        let mut text = INDENT.repeat(self.depth);
        for (index, (_, token)) in self.tokens[..end].iter().enumerate() {
            if let Some(column) = columns.iter().position(|&first| first == Some(index)) {
                text += &" ".repeat(self.columns[column].saturating_sub(text.width()));
            }
            if index > 0 && !token.joins_left && !self.tokens[index - 1].1.joins_right {
                text.push(' ');
            }
            text += &token.text.replace("\r\n", "\n").replace('\r', "\n");
        }
        text
    }
}

/// The comments at the ends of neighbouring lines are aligned.
fn write(lines: &[Line]) -> String {
    let code = Vec::from_iter(
        lines
            .iter()
            .map(|line| (line, line.text_up_to(line.tokens.len()))),
    );
    let trails = |(line, code): &(&Line, String)| {
        line.comment.is_some() && !line.tokens.is_empty() && !code.contains('\n')
    };
    let mut text = String::new();
    for run in code.chunk_by(|one, next| trails(one) && trails(next) && !next.0.follows_blank) {
        let widest = run.iter().map(|(_, code)| code.width()).max().unwrap_or(0);
        for (line, code) in run {
            text.extend([if line.follows_blank { "\n" } else { "" }, code]);
            if let Some(comment) = line.comment {
                let gap = if line.tokens.is_empty() {
                    0
                } else {
                    widest - code.width() + BEFORE_COMMENT
                };
                text.extend([&" ".repeat(gap), comment]);
            }
            text.push('\n');
        }
    }
    text
}
