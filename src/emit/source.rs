//! The text of C++: its words, literals, comments and indentation.

use std::fmt::Write;

use crate::printable;

/// The names in some code, less those of members.
pub fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    let bytes = code.as_bytes();
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, bytes.get(at..)?);
            match rest {
                [] => return None,
                [b'/', b'/', ..] => at += rest.iter().take_while(|&&byte| byte != b'\n').count(),
                [quote @ (b'"' | b'\''), ..] => {
                    at += 1;
                    while bytes.get(at).is_some_and(|byte| byte != quote) {
                        at += 1 + usize::from(bytes[at] == b'\\');
                    }
                    // A suffix, as in `"text"s`, belongs to the literal.
                    at += 1 + bytes.iter().skip(at + 1).take_while(is_letter).count();
                }
                [first, ..] if is_letter(&first) => {
                    at += rest.iter().take_while(is_letter).count();
                    let is_member = [".", "->", "::"]
                        .iter()
                        .any(|mark| bytes[..start].ends_with(mark.as_bytes()));
                    if !is_member && !first.is_ascii_digit() {
                        return Some(&code[start..at]);
                    }
                }
                _ => at += 1,
            }
        }
    })
}

pub fn mentions(code: &str, name: &str) -> bool {
    identifiers(code).any(|word| word == name)
}

/// What a declaration begins with, so that it draws no warning.
pub fn maybe_unused(is_used: bool) -> &'static str {
    if is_used { "" } else { "[[maybe_unused]] " }
}

/// An assignment, unless it would change nothing and so draw a warning.
pub fn assigned(target: &str, value: &str) -> String {
    if target == value {
        format!("(void){target};\n")
    } else {
        format!("{target} = {value};\n")
    }
}

/// It holds only ASCII, and no trigraph.
pub fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        let _ = match byte {
            b'"' | b'\\' => write!(literal, "\\{}", char::from(byte)),
            b'?' if literal.ends_with('?') => write!(literal, "\\?"),
            b'\n' => write!(literal, "\\n"),
            b' '..=b'~' => write!(literal, "{}", char::from(byte)),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}

pub fn character_literal(code: i64) -> String {
    match u8::try_from(code) {
        Ok(byte @ (b'\'' | b'\\')) => format!("'\\{}'", char::from(byte)),
        Ok(byte @ b' '..=b'~') => format!("'{}'", char::from(byte)),
        _ => code.to_string(),
    }
}

/// Any text as lines of comment, which nothing in it can end or continue.
pub fn comment(text: &str) -> String {
    let line = |line: &str| {
        let line = format!("// {}", printable(&line.replace('\t', " ")));
        let line = line.trim_end();
        // A backslash would join the next line to this one, and so would its trigraph.
        format!(
            "{line}{}\n",
            if line.ends_with('\\') || line.ends_with("??/") {
                " //"
            } else {
                ""
            }
        )
    };
    text.lines()
        .flat_map(|text| text.split('\r'))
        .map(line)
        .collect()
}

/// `head { body }`, on one line if the body is one short statement.
pub fn braced(head: &str, body: &str) -> String {
    const LONGEST_LINE: usize = 110;
    let body = body.trim_end();
    match body.contains('\n') || head.len() + body.len() > LONGEST_LINE {
        true => format!("{head} {{\n{body}\n}}\n"),
        false => format!("{head} {{ {body} }}\n"),
    }
}

/// An `if` or a loop, whose braces are left out round one simple statement.
pub fn controlled(head: &str, body: &str) -> String {
    let body = body.trim_end();
    let is_simple = !body.is_empty()
        && !body.contains('\n')
        && !["if", "for", "while"]
            .iter()
            .any(|word| mentions(body, word));
    let declares = body
        .split_once(" = ")
        .is_some_and(|(target, _)| target.contains(' '));
    match is_simple && !declares {
        true => format!("{head} {body}\n"),
        false => format!("{head} {{\n{body}\n}}\n"),
    }
}

/// Indents lines by their braces. What stands in a namespace is not indented.
pub fn indented(code: &str) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for line in code.lines() {
        if line.starts_with('}') {
            open.pop();
        }
        let depth = open.iter().filter(|&&indents| indents).count();
        let is_flush = line.is_empty() || line.starts_with('#') && !line.starts_with("#pragma");
        text.extend([&"    ".repeat(if is_flush { 0 } else { depth }), line, "\n"]);
        if line.ends_with('{') && !line.starts_with("//") {
            open.push(!line.starts_with("namespace"));
        }
    }
    text
}
