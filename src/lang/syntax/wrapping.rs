//! What consoles and chat messages put round the text of a rule file or an input.

use std::borrow::Cow;
use std::ops::Range;

const SHORTEST_FENCE: usize = 3;

/// Windows can leave the Ctrl-Z that ended the typing at the end of a file.
pub fn without_end_mark(text: &str) -> &str {
    text.trim_end().strip_suffix('\x1a').unwrap_or(text)
}

/// What lies inside a code fence of `mark`s, if one stands round the whole text.
pub fn inside_fence(text: &str, mark: char) -> Option<Range<usize>> {
    let fenced = text.trim();
    let opened = fenced.trim_start_matches(mark);
    let inside = opened.trim_end_matches(mark);
    let opening = fenced.len() - opened.len();
    if opening < SHORTEST_FENCE || opened.len() - inside.len() < SHORTEST_FENCE {
        return None;
    }
    let start = text.len() - text.trim_start().len() + opening;
    let whole_lines = inside.trim_end_matches([' ', '\t']);
    let closes_on_own_line = whole_lines.ends_with(['\n', '\r']);
    let inside = if closes_on_own_line {
        whole_lines
    } else {
        inside
    };

    // In chat, the text may begin right after the fence. Markdown has a language's name there.
    let (first_line, rest) = inside.split_at(inside.find(['\n', '\r']).unwrap_or(inside.len()));
    let name = first_line.trim();
    let is_language = closes_on_own_line
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .chars()
            .all(|symbol| symbol.is_ascii_alphanumeric() || "+-".contains(symbol));
    let mut body = inside;
    if name.is_empty() || is_language {
        body = rest.trim_start_matches('\r');
        body = body.strip_prefix('\n').unwrap_or(body);
    }
    let end = start + inside.len();
    Some(end - body.len()..end)
}

/// The statements of a rule file, each at the offset that it has in the file.
pub fn unwrapped(text: &str) -> Cow<'_, str> {
    let text = without_end_mark(text);
    match inside_fence(text, '`').or_else(|| inside_fence(text, '~')) {
        Some(inside) => (" ".repeat(inside.start) + &text[inside]).into(),
        None => text.into(),
    }
}
