use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use gridrule::{editor, printable};

use super::failure::{FAULT, Failure, printable_lines};
use super::{files, save};

/// Rewrite rule files in one style
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridrule fmt maze.rules\n  gridrule fmt --check *.rules\n  gridrule fmt - < maze.rules"
)]
pub struct FmtCommand {
    /// Rule files, or `-` to format standard input onto standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, but list the files that would change, and fail if there is one
    #[arg(long)]
    check: bool,
}

impl FmtCommand {
    pub fn run(self) -> Result<(), Failure> {
        let codes = self
            .files
            .iter()
            .map(|path| self.format(path).map_or_else(Failure::report, |()| 0));
        match codes.max() {
            Some(code @ 1..) => Err(Failure::Exit(code)),
            _ => Ok(()),
        }
    }

    fn format(&self, path: &Path) -> Result<(), Failure> {
        let is_piped = path == Path::new("-");
        let name = if is_piped {
            "standard input".into()
        } else {
            printable(&path.to_string_lossy())
        };
        let bytes = files::bytes(path)?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        let formatted = editor::format(&name, &text)?;
        // Such a comment is no syntax error, but writing it back would destroy it.
        if is_damaged {
            return Err(Failure::new(
                FAULT,
                format!("a comment in `{name}` is not UTF-8"),
                Some("save the file as UTF-8"),
            ));
        }
        let is_same = formatted.as_bytes() == bytes;
        let mut out = io::stdout();
        if self.check && !is_same {
            // The exit code must not be lost if the pipe is closed.
            let _ = writeln!(out, "{name}: not formatted");
            return Err(Failure::Exit(FAULT));
        } else if is_piped && !self.check {
            let shown = if out.is_terminal() {
                printable_lines(&formatted)
            } else {
                formatted
            };
            out.write_all(shown.as_bytes())?;
        } else if !is_same {
            save::replace_whole(path, &formatted)?;
        }
        Ok(())
    }
}
