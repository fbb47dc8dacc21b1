//! The rule parser with its checker.

#![no_main]

#[path = "../../robust/render.rs"]
mod render;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match gridrule::Rules::parse("fuzz.rules", text) {
        Ok(rules) => rules
            .warnings()
            .iter()
            .for_each(|warning| drop(render::checked(warning))),
        Err(error) => error
            .diagnostics()
            .iter()
            .for_each(|diagnostic| drop(render::checked(diagnostic))),
    }
});
