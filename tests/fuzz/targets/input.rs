//! The input reader. The first byte chooses the rules, and the rest is the input.

#![no_main]

use std::sync::LazyLock;

use gridrule::{Input, Rules};

#[expect(dead_code, reason = "the samples serve other tests")]
#[path = "../../robust/formats.rs"]
mod formats;
#[path = "../../robust/render.rs"]
mod render;

/// A few bytes can ask for a million cases, which shows nothing that the first ones do not.
const CASES: usize = 50;

/// It parts the input into several files.
const FILE_SEPARATOR: u8 = 0x1c;

static RULES: LazyLock<Vec<Rules>> =
    LazyLock::new(|| formats::ALL.iter().map(formats::Format::load).collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, text)) = bytes.split_first() else {
        return;
    };
    let index = usize::from(choice.wrapping_sub(b'a')) % RULES.len();
    let mut files = text.split(|&byte| byte == FILE_SEPARATOR);
    let first = Input::new("fuzz.txt", files.next().unwrap_or_default());
    let input = files.fold(first, |input, file| {
        input.followed_by(Input::new("next.txt", file)).unwrap()
    });
    for error in RULES[index].cases(&input).take(CASES).filter_map(Result::err) {
        for diagnostic in error.diagnostics() {
            render::checked(diagnostic);
        }
    }
});
