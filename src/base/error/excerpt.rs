use std::ops::Range;

use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::{abridged, printable::visible};

/// A line of up to this many characters is shown whole.
const WHOLE_LINE: usize = 130;
const CONTEXT: usize = 40;
const LONGEST_MARK: usize = 60;

/// A short, cleaned window on one line of a file.
///
/// miette is never given a whole file: it prints long lines whole, panics on far columns, and
/// passes control characters through.
#[derive(Clone, Debug)]
pub struct Excerpt {
    name: String,
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
    /// The marked bytes, counted in the whole file.
    range: Range<usize>,
}

impl Excerpt {
    pub fn new(name: &str, source: &str, range: Range<usize>) -> Self {
        let breaks = ['\n', '\r'];
        // A fault at the very end is shown after the last thing written.
        let start = range.start.min(source.trim_end_matches(breaks).len());
        let (before, rest) = source.split_at(start);
        let line_start = before.rfind(breaks).map_or(0, |at| at + 1);
        let rest = &rest[..rest.find(breaks).unwrap_or(rest.len())];
        let (marked, after) = rest.split_at(range.len().min(rest.len()));
        let column = before[line_start..].chars().count();

        let clean = |symbol| if symbol == '\t' { ' ' } else { visible(symbol) };
        let is_long = column + rest.chars().take(WHOLE_LINE + 1).count() > WHOLE_LINE;
        let (context, longest_mark) = if is_long {
            (CONTEXT, LONGEST_MARK)
        } else {
            (WHOLE_LINE, WHOLE_LINE)
        };
        let hidden = if column > 2 * context {
            column - context
        } else {
            0
        };
        let mut text = String::from(if hidden > 0 { "…" } else { "" });
        text.extend(before[line_start..].chars().skip(hidden).map(clean));
        let mark_start = text.len();
        let mut following = marked.chars();
        text.extend(following.by_ref().take(longest_mark).map(clean));
        let mark_end = text.len();
        let mut following = following.chain(after.chars());
        text.extend(following.by_ref().take(context).map(clean));
        if following.next().is_some() {
            text.push('…');
        }
        if mark_start == text.len() {
            text.push(' ');
        }

        let count = |byte| memchr::memchr_iter(byte, before.as_bytes()).count();
        let line = count(b'\n').max(count(b'\r'));
        Self {
            name: abridged(name),
            line,
            column,
            text,
            marked: mark_start..mark_end,
            range: start..source.len().min(start + range.len()),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub fn marked(&self) -> SourceSpan {
        self.marked.clone().into()
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let name = self.name.clone();
        let data = self.text.as_bytes();
        let whole = (0..data.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            data,
            whole,
            self.line,
            self.column,
            1,
        )))
    }
}
