//! The pages of the manual, split into prose and fenced blocks.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Page {
    pub path: PathBuf,
    /// The lines outside blocks, each with its number.
    pub prose: Vec<(usize, String)>,
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub line: usize,
    pub language: String,
    /// The name under which it is saved for the page's later blocks.
    pub title: Option<String>,
    /// Whether it runs a program that does not come with Rust.
    pub needs_tool: bool,
    pub text: String,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let listed = |folder: &Path| {
            fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
        };
        let mut paths: Vec<PathBuf> = listed(crate::root())
            .chain(listed(&crate::root().join("docs")))
            .collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let mut page = Self {
            path: path.into(),
            prose: Vec::new(),
            blocks: Vec::new(),
        };
        let mut lines = (1..).zip(text.lines());
        while let Some((number, line)) = lines.next() {
            let Some((indent, info)) = line
                .split_once("```")
                .filter(|(before, _)| before.trim().is_empty())
            else {
                page.prose.push((number, line.into()));
                continue;
            };
            let inside = lines
                .by_ref()
                .map(|(_, line)| line)
                .take_while(|line| line.trim() != "```");
            page.blocks.push(Block {
                line: number,
                language: info.split_whitespace().next().unwrap_or_default().into(),
                title: info
                    .split_whitespace()
                    .find_map(|word| word.strip_prefix("title="))
                    .map(String::from),
                needs_tool: info.contains(" needs="),
                text: inside
                    .flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"])
                    .collect(),
            });
        }
        page
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}
