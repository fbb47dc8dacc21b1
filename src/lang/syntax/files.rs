//! Rule files, and the chain of files that they extend.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Tree;
use super::ast::{Name, Statement};
use super::wrapping::unwrapped;
use crate::base::error::{Fault, Place, Span, quoted};
use crate::base::limits;

/// The name and text of each file in `rules/`.
pub const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// `None` for text that is no file, which can extend only bundled rules.
    pub path: Option<PathBuf>,
}

impl Source {
    pub fn from_text(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            path: None,
        }
    }

    pub fn of_file(path: &Path, text: String) -> Self {
        Self {
            name: path.display().to_string(),
            text,
            path: Some(path.into()),
        }
    }

    fn bundled(stem: &str) -> Option<Self> {
        let (_, text) = BUNDLED.iter().find(|(known, _)| *known == stem)?;
        Some(Self::from_text(&format!("{stem}.rules"), text))
    }

    /// The file at `path`, or else the bundled file called `name`, which has no `.rules`.
    pub fn find(path: Option<&Path>, name: &str, asked_at: Place) -> Result<Self, Fault> {
        let Some(bundled) = Self::bundled(name) else {
            return match path.filter(|path| path.exists()) {
                Some(path) => Self::read(path, asked_at),
                None => Err(not_found(name, asked_at)),
            };
        };
        // A solution or an input is often named after its puzzle, so only a rule file hides the bundled one.
        let file = path.filter(|path| path.is_file());
        let file = file.map(|path| Self::read(path, asked_at)).transpose()?;
        Ok(file.filter(Self::has_statements).unwrap_or(bundled))
    }

    pub fn read(path: &Path, asked_at: Place) -> Result<Self, Fault> {
        let mut bytes = Vec::new();
        // UTF-16 takes two bytes a character; anything longer is over the limit however it decodes.
        let most = 2 * limits::RULE_FILE_BYTES as u64 + 4;
        File::open(path)
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(|error| {
                Fault::new(
                    asked_at,
                    format!("cannot read `{}`: {error}", path.display()),
                )
                .label("unreadable")
            })?;
        Ok(Self::of_file(
            path,
            encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
        ))
    }

    /// Whether it is meant as rules, even if faulty ones.
    fn has_statements(&self) -> bool {
        // A binary or a script is not rules, even if some of its lines parse.
        if self.text.contains('\0') || self.text.starts_with("#!") {
            return false;
        }
        let mut tree = Tree::default();
        tree.parse_file(0, &unwrapped(&self.text));
        !tree.statements.is_empty()
    }

    fn same_file(&self, other: &Self) -> bool {
        match (&self.path, &other.path) {
            (Some(one), Some(other)) => canonical(one) == canonical(other),
            _ => false,
        }
    }
}

/// The one spelling of a file's path. The file need not exist yet.
pub fn canonical(path: &Path) -> PathBuf {
    let in_folder = || {
        Some(
            fs::canonicalize(path.parent()?)
                .ok()?
                .join(path.file_name()?),
        )
    };
    fs::canonicalize(path)
        .ok()
        .or_else(in_folder)
        .unwrap_or_else(|| path.into())
}

/// `name` without `.rules`, if that leaves the name of a bundled file.
fn bundled_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".rules")
        .filter(|stem| BUNDLED.iter().any(|(known, _)| known == stem))
}

fn not_found(name: &str, asked_at: Place) -> Fault {
    if let Some(stem) = bundled_stem(name) {
        return Fault::new(asked_at, format!("there is no file called `{name}`"))
            .label("not found")
            .help(format!(
                "check the folder; for the bundled puzzle, write `{stem}`"
            ));
    }
    Fault::new(
        asked_at,
        format!("there is no file or bundled rule set called `{name}`"),
    )
    .label("not found")
    .help("`gridrule list` shows the bundled names")
    .suggest(name, BUNDLED.iter().map(|(known, _)| *known))
}

/// Parses a file and its ancestors. A span's `file` is an index into the sources returned.
/// `unsaved` gives the text of a file that an editor holds.
pub fn parse_with_ancestors(
    first: Source,
    unsaved: &dyn Fn(&Path) -> Option<Source>,
) -> (Tree, Vec<Source>) {
    let mut tree = Tree::default();
    let mut sources = vec![first];
    loop {
        let file = sources.len() - 1;
        let source = &sources[file];
        if sources
            .iter()
            .map(|source| source.text.len())
            .sum::<usize>()
            > limits::RULE_FILE_BYTES
        {
            let limit = limits::RULE_FILE_BYTES >> 20;
            let message = format!(
                "with `{}`, the rules are larger than the limit of {limit} MiB",
                source.name
            );
            tree.abandon(
                Fault::plain(message)
                    .help("a large grid belongs in an input file")
                    .limit(),
            );
            break;
        }
        let before = tree.statements.len();
        tree.parse_file(file as u32, &unwrapped(&source.text));
        let mut parents = tree.statements[before..]
            .iter()
            .filter_map(|statement| match &statement.node {
                Statement::Extends(name) => Some(name),
                _ => None,
            });
        let Some(parent) = parents.next() else { break };
        match ancestor(
            parent,
            parents.next().map(|second| second.span),
            &sources,
            unsaved,
        ) {
            Ok(source) => sources.push(source),
            Err(fault) => {
                tree.abandon(fault);
                break;
            }
        }
    }
    (tree, sources)
}

fn ancestor(
    parent: &Name,
    second: Option<Span>,
    chain: &[Source],
    unsaved: &dyn Fn(&Path) -> Option<Source>,
) -> Result<Source, Fault> {
    if let Some(second) = second {
        return Err(Fault::at(second, "a file can extend only one other")
            .label("a second `extends`")
            .help("let one of the two extend the other"));
    }
    let child = &chain[chain.len() - 1];
    let path = child
        .path
        .as_deref()
        .and_then(Path::parent)
        .map(|folder| folder.join(&parent.node));
    // `extends` takes a bundled name with `.rules` too, as `amphibian.rules` and its copies spell it.
    let name = bundled_stem(&parent.node)
        .filter(|_| !path.as_deref().is_some_and(Path::is_file))
        .unwrap_or(&parent.node);
    let source = match path.as_deref().and_then(unsaved) {
        Some(source) => source,
        None => Source::find(path.as_deref(), name, Place::Rules(parent.span))?,
    };
    if chain.iter().any(|earlier| earlier.same_file(&source)) {
        return Err(Fault::at(
            parent.span,
            format!("{} extends itself", quoted(&parent.node)),
        )
        .label("this closes a cycle of `extends`")
        .help("to start from a bundled file of the same name, leave out `.rules`"));
    }
    if chain.len() > limits::EXTENDS_DEPTH {
        let message = format!(
            "`extends` goes deeper than the limit of {} files",
            limits::EXTENDS_DEPTH
        );
        return Err(Fault::at(parent.span, message)
            .label("one too many")
            .help("merge some of the files")
            .limit());
    }
    Ok(source)
}
