//! What an editor needs, as plain functions of a text and a place in it. Places are offsets in bytes.
//!
//! ```
//! use gridrule::editor::{self, Document};
//!
//! let text = "tile floor \".\"\nmove step orthogonal { when there is ";
//! let document = Document::new("maze", text);
//! assert!(document.completions(text.len()).iter().any(|item| item.word == "floor"));
//! assert_eq!(editor::format("maze", "move  step(1,0)rotated")?, "move step (1, 0) rotated\n");
//! # Ok::<(), gridrule::Error>(())
//! ```

mod complete;
mod hover;
mod index;
mod manual;
mod outline;
mod problems;
mod workspace;

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::error::{Fault, Span};
use crate::base::limits;
use crate::lang::check::TypesOfNames;
use crate::lang::syntax::{self, Source, Tree};
use crate::solve::rules::error_of;
use crate::{Error, Rules};
pub use complete::Completion;
pub use hover::Hover;
use index::Index;
pub use outline::Heading;
pub use problems::Problem;
pub use workspace::Workspace;

/// What a word stands for.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "their names say it")]
pub enum Kind {
    Keyword,
    Tile,
    Move,
    Value,
    Function,
    Field,
    File,
}

/// Some bytes of a rule file.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Location {
    /// The file.
    pub file: File,
    /// The bytes.
    pub range: Range<usize>,
}

/// A rule file.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum File {
    /// On disk, or open in a [`Workspace`].
    Path(PathBuf),
    /// By the name that messages give it: a bundled file, or the text of [`Document::new`].
    Named(String),
}

/// A rule file with those that it extends, as far as they can be understood.
#[derive(Debug)]
pub struct Document {
    sources: Vec<Source>,
    tree: Tree,
    index: Index,
    types: TypesOfNames,
    rules: Result<Rules, Error>,
}

impl Document {
    /// Such text can extend only bundled files. `name` is for messages.
    pub fn new(name: &str, text: &str) -> Self {
        Self::of_source(Source::from_text(name, text), &|_| None)
    }

    fn of_source(source: Source, unsaved: &dyn Fn(&Path) -> Option<Source>) -> Self {
        let (tree, sources) = syntax::parse_with_ancestors(source, unsaved);
        let mut types = TypesOfNames::default();
        let rules = Rules::of_tree(&tree, sources.clone(), &mut types);
        Self {
            index: Index::new(&tree),
            sources,
            tree,
            types,
            rules,
        }
    }

    /// Its own text.
    pub fn text(&self) -> &str {
        &self.sources[0].text
    }

    /// Where the name at this place is declared. If a file replaces an inherited declaration, that is its own.
    pub fn definition(&self, offset: usize) -> Option<Location> {
        Some(self.location(self.index.declaration(self.index.at(offset)?)?.span))
    }

    fn location(&self, span: Span) -> Location {
        let source = &self.sources[span.file as usize];
        let file = match &source.path {
            Some(path) => File::Path(syntax::canonical(path)),
            None => File::Named(source.name.clone()),
        };
        Location {
            file,
            range: span.range(),
        }
    }

    /// The word that touches this place. It is empty if none does.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let is_letter = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
        let Some((before, after)) = self.text().split_at_checked(offset) else {
            return 0..0;
        };
        before.trim_end_matches(is_letter).len()
            ..self.text().len() - after.trim_start_matches(is_letter).len()
    }
}

/// The same rules in the style of the bundled files. It fails if they have a syntax error. `name` is for messages.
pub fn format(name: &str, text: &str) -> Result<String, Error> {
    let formatted = match text.len() {
        ..=limits::RULE_FILE_BYTES => syntax::format(text),
        _ => Err(vec![
            Fault::plain(format!(
                "`{name}` is larger than the limit of {} MiB",
                limits::RULE_FILE_BYTES >> 20
            ))
            .limit(),
        ]),
    };
    formatted.map_err(|faults| error_of(faults, &[Source::from_text(name, text)]))
}
