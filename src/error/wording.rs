//! Small pieces of English that messages share.

const LONGEST_MESSAGE: usize = 600;
const LONGEST_QUOTE: usize = 40;
const LONGEST_LIST: usize = 24;
/// Comparing is slow, and only generated rules have more names.
const MOST_CANDIDATES: usize = 500;

/// A stand-in for a character that a terminal would obey instead of showing.
pub fn visible(symbol: char) -> char {
    match symbol {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(symbol)).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => symbol,
    }
}

fn shortened(text: &str, most: usize) -> String {
    let mut rest = text.chars();
    let mut kept: String = rest.by_ref().take(most).map(visible).collect();
    kept.extend(rest.next().map(|_| '…'));
    kept
}

/// One line of bounded length with no control characters.
pub fn printable(text: &str) -> String {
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

/// The candidate that differs only in letter case, or else by a slip or two.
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
