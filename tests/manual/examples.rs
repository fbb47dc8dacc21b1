//! Runs the fenced blocks of each page, in a scratch folder that holds a copy of `rules/`.
//!
//! - A `rules` block is a whole rule file in the style of `gridrule fmt`, whose examples must pass.
//! - A block with `title=NAME` is saved under that name. A file with a deliberate mistake is a `text` block.
//! - A `console` block holds commands after `$ `, each followed by its standard output and then its
//!   standard error. A line `...` stands for any lines.
//!   One with `needs=PROGRAM` is run only by `cargo test --test manual -- --ignored`.
//! - No other block is run.

use std::fs;
use std::path::Path;

use gridrule::Rules;

use crate::page::{Block, Page};

#[test]
fn rule_blocks_load_and_their_examples_pass() {
    check_blocks(Page::all(), "rules", |block, folder| {
        let path = folder.join(block.title.as_deref().unwrap_or("untitled.rules"));
        fs::write(&path, &block.text).unwrap();
        let formatted = gridrule::editor::format("the block", &block.text).unwrap_or_default();
        if formatted != block.text {
            return vec![format!("`gridrule fmt` would write\n{formatted}")];
        }
        Rules::load(path).map_or_else(
            |error| vec![error.to_string()],
            |rules| crate::failed_examples(&rules),
        )
    });
}

#[cfg(unix)]
#[test]
fn commands_print_what_the_pages_show() {
    check_blocks(Page::all(), "console", |block, folder| {
        if block.needs_tool {
            Vec::new()
        } else {
            console::check(block, folder)
        }
    });
}

#[cfg(unix)]
#[test]
#[ignore = "needs verifyproblem, with g++, pandoc and LaTeX"]
fn commands_that_need_other_programs_do_so_too() {
    let mut pages = Page::all();
    pages.retain(|page| page.blocks.iter().any(|block| block.needs_tool));
    check_blocks(pages, "console", console::check);
}

fn check_blocks(pages: Vec<Page>, language: &str, check: impl Fn(&Block, &Path) -> Vec<String>) {
    let (mut checked, mut failures) = (0, Vec::new());
    for page in pages {
        let scratch = tempfile::tempdir().unwrap();
        copy_rules(&scratch.path().join("rules"));
        for block in &page.blocks {
            if let Some(title) = &block.title {
                let path = scratch.path().join(title);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, &block.text).unwrap();
            }
            if block.language == language {
                checked += 1;
                let problems = check(block, scratch.path());
                failures.extend(
                    problems
                        .iter()
                        .map(|problem| format!("{}: {problem}", page.place(block.line))),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(checked > 0, "no page has a `{language}` block");
}

fn copy_rules(into: &Path) {
    fs::create_dir(into).unwrap();
    for entry in fs::read_dir(crate::root().join("rules"))
        .unwrap()
        .map(Result::unwrap)
    {
        fs::copy(entry.path(), into.join(entry.file_name())).unwrap();
    }
}

#[cfg(unix)]
mod console {
    use std::path::Path;
    use std::process::{Command, Stdio};
    use std::{env, iter};

    use crate::page::Block;

    pub fn check(block: &Block, folder: &Path) -> Vec<String> {
        let mut problems = Vec::new();
        let mut lines = block.text.lines().peekable();
        while let Some(line) = lines.next() {
            let Some(mut command) = line.strip_prefix("$ ").map(String::from) else {
                return vec![format!("expected a command after `$ `, found `{line}`")];
            };
            while let Some(more) = lines.next_if(|_| command.ends_with('\\')) {
                command.extend(["\n", more]);
            }
            let shown = iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ ")))
                .collect::<Vec<_>>()
                .join("\n");
            let printed = run(&command, folder);
            if !fits(&trimmed_lines(&shown), &trimmed_lines(&printed)) {
                problems.push(format!(
                    "$ {command}\n--- the page shows\n{shown}\n--- but it prints\n{printed}"
                ));
            }
        }
        problems
    }

    fn run(command: &str, folder: &Path) -> String {
        let binary_folder = Path::new(crate::GRIDRULE).parent().unwrap().to_path_buf();
        let path = env::join_paths(
            iter::once(binary_folder).chain(env::split_paths(&env::var_os("PATH").unwrap())),
        )
        .unwrap();
        // The caller's colour and locale settings must not change what is printed.
        let mut shell = Command::new("sh");
        shell
            .args(["-c", command])
            .current_dir(folder)
            .stdin(Stdio::null());
        let output = shell
            .env_clear()
            .env("PATH", path)
            .env("LANG", "C.UTF-8")
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    /// Editors strip white space from the ends of lines, so a page cannot be held to it.
    fn trimmed_lines(text: &str) -> Vec<&str> {
        text.trim_end().lines().map(str::trim_end).collect()
    }

    fn fits(shown: &[&str], printed: &[&str]) -> bool {
        match shown {
            [] => printed.is_empty(),
            ["...", rest @ ..] => {
                (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
            }
            [first, rest @ ..] => printed.first() == Some(first) && fits(rest, &printed[1..]),
        }
    }

    #[test]
    fn only_dots_stand_for_other_lines() {
        assert!(fits(&["a", "...", "d"], &["a", "b", "c", "d"]));
        assert!(fits(&["a", "..."], &["a"]));
        assert!(!fits(&["a", "...", "c"], &["a", "c", "d"]));
        assert!(!fits(&["a"], &["a", "b"]));
    }
}
