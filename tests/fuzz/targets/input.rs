//! The input reader. The first byte chooses the rules, and the rest is the input.

#![no_main]

use std::sync::LazyLock;

use gridrule::{Input, Rules};

#[path = "../../robust/formats.rs"]
mod formats;
#[path = "../../robust/render.rs"]
mod render;

/// A few bytes can ask for a million cases, which shows nothing that the first ones do not.
const CASES: usize = 50;

static RULES: LazyLock<Vec<Rules>> =
    LazyLock::new(|| formats::ALL.iter().map(formats::Format::load).collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, text)) = bytes.split_first() else {
        return;
    };
    let index = usize::from(choice.wrapping_sub(b'a')) % RULES.len();
    let input = Input::new("fuzz.txt", text);
    for error in RULES[index]
        .cases(&input)
        .take(CASES)
        .filter_map(Result::err)
    {
        error
            .diagnostics()
            .iter()
            .for_each(|diagnostic| drop(render::checked(diagnostic)));
    }
});
