//! What helps people write rules: `why`, `fmt` and the language server.

mod client;
mod format;
mod protocol;
#[path = "../views/scratch.rs"]
mod scratch;
mod services;
mod why;

fn bundled(name: &str) -> &'static str {
    gridrule::Rules::bundled()
        .find(|(known, _)| *known == name)
        .unwrap()
        .1
}
