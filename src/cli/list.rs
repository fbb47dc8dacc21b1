use std::io::{self, Write};

use gridrule::Rules;

use super::failure::Failure;

/// List the bundled rule files, whose names work wherever a rule file does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridrule list | grep -i knight")]
pub struct ListCommand {}

impl ListCommand {
    pub fn run(self) -> Result<(), Failure> {
        let width = Rules::bundled()
            .map(|(name, _)| name.len())
            .max()
            .unwrap_or(0);
        let mut out = io::stdout().lock();
        for (name, text) in Rules::bundled() {
            writeln!(out, "{name:width$}  {}", summary(text))?;
        }
        Ok(())
    }
}

/// The first sentence of the comment that opens the file.
fn summary(text: &str) -> String {
    let comment: Vec<&str> = text
        .lines()
        .map_while(|line| line.strip_prefix('#'))
        .map(str::trim)
        .collect();
    let is_unfinished = |line: &&&str| !line.ends_with(['.', '?', '!']);
    let lines = (comment.iter().take_while(is_unfinished).count() + 1).min(comment.len());
    let opening = comment[..lines].join(" ");
    match opening.split_once(". ") {
        Some((sentence, _)) if lines > 1 => format!("{sentence}."),
        _ => opening,
    }
}
