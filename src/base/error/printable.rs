//! Keeps a terminal from reading users' text as commands.

/// Makes text safe to print as one line. Control characters, and those that change the direction of
/// writing, become `�`.
///
/// Diagnostics and [`View`](crate::View)s are safe already; [`Answer::text`](crate::Answer::text) is exact.
///
/// ```
/// assert_eq!(gridrule::printable("a\u{202e}b\x1b[2J"), "a�b�[2J");
/// ```
pub fn printable(text: &str) -> String {
    text.replace(is_control, "\u{fffd}")
}

/// Like [`printable`] for one character, but an ASCII control gets its own picture, such as `␀`.
/// A message about a file can then show which one it holds.
pub fn visible(symbol: char) -> char {
    match symbol {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(symbol)).unwrap_or('\u{fffd}'),
        _ if is_control(symbol) => '\u{fffd}',
        _ => symbol,
    }
}

fn is_control(symbol: char) -> bool {
    let is_line_break = matches!(symbol, '\u{2028}' | '\u{2029}');
    let is_bidi_control = matches!(
        symbol,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
    );
    symbol.is_control() || is_line_break || is_bidi_control
}
