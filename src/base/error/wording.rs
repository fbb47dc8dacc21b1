//! Small pieces of English that messages share.

use super::printable::visible;

const LONGEST_MESSAGE: usize = 600;
const LONGEST_QUOTE: usize = 40;
const LONGEST_LIST: usize = 24;
/// Names that [`nearest`] compares at most, since each comparison is slow.
const MOST_CANDIDATES: usize = 500;

fn shortened(text: &str, most: usize) -> String {
    let mut rest = text.chars();
    let mut kept: String = rest.by_ref().take(most).map(visible).collect();
    if rest.next().is_some() {
        kept.push('…');
    }
    kept
}

/// One line of bounded length that is safe to print.
pub fn abridged(text: &str) -> String {
    shortened(text, LONGEST_MESSAGE)
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, LONGEST_QUOTE))
}

/// "1 row", "2 rows".
pub fn counted<N: std::fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "a, b or c".
pub fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > LONGEST_LIST {
        let more = items.drain(LONGEST_LIST - 1..).count();
        items.push(format!("{more} more"));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The closest candidate, ignoring letter case, if at most a third of the letters of `name` need an edit.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = name.chars().count();
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|candidate| {
            *candidate != name && length <= LONGEST_QUOTE && candidate.len() <= 4 * LONGEST_QUOTE
        })
        .map(|candidate| {
            (
                strsim::osa_distance(&lower, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= length / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
