//! Several files, some of which may not be saved yet, and the names that they share through `extends`.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::index::Scope;
use super::{Document, File, Location};
use crate::Error;
use crate::base::error::{Fault, Place, quoted};
use crate::lang::syntax::{Source, canonical};

/// The files that an editor has open. Their text takes the place of what is on disk.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    texts: IndexMap<PathBuf, String>,
}

impl Workspace {
    /// Opens a file, or changes its text. It need not exist on disk.
    pub fn open(&mut self, path: &Path, text: String) {
        self.texts.insert(canonical(path), text);
    }

    /// From now on the file is read from disk.
    pub fn close(&mut self, path: &Path) {
        self.texts.shift_remove(&canonical(path));
    }

    fn unsaved(&self, path: &Path) -> Option<Source> {
        Some(Source::of_file(
            path,
            self.texts.get(&canonical(path))?.clone(),
        ))
    }

    fn source(&self, path: &Path) -> Option<Source> {
        self.unsaved(path)
            .or_else(|| Source::read(path, Place::Nowhere).ok())
    }

    /// `None` if the file is not open and cannot be read.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.source(path).map(|source| source.text)
    }

    /// `None` if the file is not open and cannot be read.
    pub fn document(&self, path: &Path) -> Option<Document> {
        Some(Document::of_source(self.source(path)?, &|path| {
            self.unsaved(path)
        }))
    }

    /// Every place that names the same as this one, each with whether it is a declaration. It looks in the files
    /// that this one extends, in the open ones, and in `others`.
    pub fn references(
        &self,
        path: &Path,
        offset: usize,
        others: &[PathBuf],
    ) -> Vec<(Location, bool)> {
        self.uses(path, offset, others).0.into_iter().collect()
    }

    /// The places, and the documents that hold any.
    fn uses(
        &self,
        path: &Path,
        offset: usize,
        others: &[PathBuf],
    ) -> (IndexMap<Location, bool>, Vec<Document>) {
        let (mut places, mut related) = (IndexMap::new(), Vec::new());
        let Some(document) = self.document(path) else {
            return (places, related);
        };
        let Some(one) = document.index.at(offset) else {
            return (places, related);
        };
        let (name, is_shared) = (one.name.clone(), one.scope == Scope::Files);
        places.insert(document.location(one.span), one.is_declaration);
        let paths = IndexSet::<_>::from_iter(
            self.texts
                .keys()
                .cloned()
                .chain(others.iter().map(|path| canonical(path))),
        );
        let may_share = |other: &&PathBuf| {
            is_shared
                && **other != canonical(path)
                && self
                    .text(other)
                    .is_some_and(|text| text.contains("extends"))
        };
        let mut pending = vec![document];
        pending.extend(
            paths
                .iter()
                .filter(may_share)
                .filter_map(|other| self.document(other)),
        );
        // A file joins once it shares a place with those that have, which may make others join.
        let shared = |document: &Document, places: &IndexMap<Location, bool>| {
            document.index.all.iter().position(|one| {
                one.name == name && places.contains_key(&document.location(one.span))
            })
        };
        while let Some((at, index)) = pending
            .iter()
            .enumerate()
            .find_map(|(at, document)| Some((at, shared(document, &places)?)))
        {
            let document = pending.remove(at);
            let same = document.index.like(&document.index.all[index]);
            places.extend(same.map(|one| (document.location(one.span), one.is_declaration)));
            related.push(document);
        }
        (places, related)
    }

    /// The places at which to write `name`, for the same [`references`](Self::references). It fails if the rules
    /// would then mean something else.
    pub fn rename(
        &self,
        path: &Path,
        offset: usize,
        name: &str,
        others: &[PathBuf],
    ) -> Result<Vec<Location>, Error> {
        let refuse = |message: String| Err(Error::new(Fault::plain(message), None));
        let (places, related) = self.uses(path, offset, others);
        let Some(old) = related
            .first()
            .and_then(|document| document.index.at(offset))
            .map(|one| one.name.clone())
        else {
            return refuse("there is no name here that the rules declare".into());
        };
        if !places.values().any(|&is_declaration| is_declaration) {
            return refuse(format!("the rules do not declare {}", quoted(&old)));
        }
        if related.iter().any(|document| {
            document.tree.is_incomplete || document.tree.skipped_words.contains(&old)
        }) {
            return refuse(format!(
                "{} may also stand in a statement that has a syntax error; mend that first",
                quoted(&old)
            ));
        }
        let mut places = Vec::from_iter(places.into_keys());
        places.sort_by_key(|place| place.range.start);
        let mut renamed = self.clone();
        for place in places.iter().rev() {
            match &place.file {
                File::Path(path) => {
                    let mut text = renamed.text(path).unwrap_or_default();
                    text.replace_range(place.range.clone(), name);
                    renamed.open(path, text);
                }
                File::Named(file) => {
                    return refuse(format!(
                        "{} belongs to the bundled `{file}`, which cannot be changed",
                        quoted(&old)
                    ));
                }
            }
        }
        for before in &related {
            let after = before.sources[0]
                .path
                .as_ref()
                .and_then(|path| renamed.document(path));
            if after.is_none_or(|after| {
                after.shape() != before.shape() || after.errors() > before.errors()
            }) {
                return refuse(format!(
                    "{} is taken, or cannot be a name there",
                    quoted(name)
                ));
            }
        }
        Ok(places)
    }
}

impl Document {
    /// For each name, the first that means the same. A renaming must not change this.
    fn shape(&self) -> Vec<usize> {
        let mut firsts = FxHashMap::default();
        let all = self.index.all.iter().enumerate();
        all.map(|(index, one)| *firsts.entry(one.meaning()).or_insert(index))
            .collect()
    }

    fn errors(&self) -> usize {
        self.rules
            .as_ref()
            .map_or_else(|error| error.diagnostics().len(), |_| 0)
    }
}
