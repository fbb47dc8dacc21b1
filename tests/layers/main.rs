//! Holds `src/` to the layers of `docs/architecture.md`: code uses only its own layer and those before it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const LAYERS: [&str; 10] = [
    "base",
    "lang",
    "semantics",
    "input",
    "engine",
    "solve",
    "tools",
    "emit",
    "playground",
    "cli",
];

/// A module's path from the crate's root, with its tokens, less those of tests.
type Module = (Vec<String>, Vec<String>);

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == name)
}

/// Words and marks, with `::` as one token and each bracket as one.
fn tokens(stream: TokenStream, out: &mut Vec<String>) {
    let mut trees = stream.into_iter();
    while let Some(tree) = trees.next() {
        match tree {
            TokenTree::Group(group) if group.stream().to_string() == "cfg (test)" => {
                let ends_item = |tree: &TokenTree| match tree {
                    TokenTree::Group(body) => body.delimiter() == Delimiter::Brace,
                    _ => matches!(tree.to_string().as_str(), ";" | ","),
                };
                trees.find(ends_item);
            }
            TokenTree::Group(group) => {
                let is_brace = group.delimiter() == Delimiter::Brace;
                out.push(if is_brace { "{" } else { "(" }.into());
                tokens(group.stream(), out);
                out.push(if is_brace { "}" } else { ")" }.into());
            }
            TokenTree::Punct(mark) if mark.as_char() == ':' && out.ends_with(&[":".into()]) => {
                out.last_mut().unwrap().push(':');
            }
            other => out.push(other.to_string()),
        }
    }
}

fn module(path: &str, text: &str) -> Module {
    let mut all = Vec::new();
    tokens(text.parse().unwrap(), &mut all);
    let names = path
        .split('/')
        .filter(|name| !["mod", "lib"].contains(name));
    (names.map(String::from).collect(), all)
}

fn read(folder: &Path, prefix: &str, modules: &mut Vec<Module>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_stem().unwrap().display());
        if path.is_dir() {
            read(&path, &format!("{name}/"), modules);
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && !name.ends_with("/tests")
        {
            modules.push(module(&name, &fs::read_to_string(path).unwrap()));
        }
    }
}

/// Adds each path that the path or `use` tree at the front of `rest` names, and gives what follows it.
fn expand<'t>(
    mut path: Vec<String>,
    mut rest: &'t [String],
    paths: &mut Vec<Vec<String>>,
) -> &'t [String] {
    if rest[0] == "{" {
        while rest[0] != "}" && rest[1] != "}" {
            rest = expand(path.clone(), &rest[1..], paths);
            rest = &rest[if rest[0] == "as" { 2 } else { 0 }..];
        }
        return &rest[if rest[0] == "}" { 1 } else { 2 }..];
    }
    match rest[0].as_str() {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        name => path.push(name.into()),
    }
    if rest[1] == "::" {
        return expand(path, &rest[2..], paths);
    }
    paths.push(path);
    &rest[1..]
}

/// The paths that begin with `crate` or `super`, or in `lib.rs` with a layer, from the crate's root.
fn paths((module, tokens): &Module) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for at in 1..tokens.len().saturating_sub(1) {
        let is_root = matches!(tokens[at].as_str(), "crate" | "super") || module.is_empty();
        if is_root && tokens[at + 1] == "::" && tokens[at - 1] != "::" {
            expand(module.clone(), &tokens[at..], &mut paths);
        }
    }
    paths
}

/// Each function of an `impl` that has no trait, after the name of its type.
fn methods(tokens: &[String]) -> Vec<(&str, &str)> {
    let (mut methods, mut owner, mut depth) = (Vec::new(), None, 0);
    for (at, token) in tokens.iter().enumerate() {
        match token.as_str() {
            "{" => depth += 1,
            "}" => depth -= 1,
            "impl" if depth == 0 && (at == 0 || ["}", ";", ")"].contains(&&*tokens[at - 1])) => {
                let mut header = tokens[at..].iter().take_while(|token| *token != "{");
                let has_trait = header.clone().any(|token| token == "for");
                let is_type =
                    |token: &&String| token.len() > 1 && token.starts_with(char::is_uppercase);
                owner = header.find(is_type).filter(|_| !has_trait);
            }
            "fn" if depth == 0 => owner = None,
            "fn" if depth == 1 => methods.extend(owner.map(|owner| (&**owner, &*tokens[at + 1]))),
            _ => {}
        }
    }
    methods
}

fn violations(modules: &[Module]) -> Vec<String> {
    let root = modules.iter().find(|(path, _)| path.is_empty()).unwrap();
    let exports: BTreeMap<String, Vec<String>> = (paths(root).into_iter())
        .map(|path| (path.last().unwrap().clone(), path))
        .collect();
    let layered = || {
        modules
            .iter()
            .filter_map(|module| Some((layer(module.0.first()?)?, module)))
    };
    let mut found = Vec::new();
    for (rank, module) in layered() {
        let name = module.0.join("::");
        let imports = paths(module);
        let imports = imports
            .iter()
            .map(|path| exports.get(&path[0]).unwrap_or(path));
        for path in imports.clone() {
            // The kernels know nothing of rules or boards.
            let is_kernel = |path: &[String]| path.iter().any(|name| name == "kernel");
            let most = if is_kernel(&module.0) && !is_kernel(path) {
                0
            } else {
                rank
            };
            if layer(&path[0]).is_none_or(|used| used > most) {
                found.push(format!("{name} uses {}", path.join("::")));
            }
        }
        // A method that is added to an earlier layer's type can be called from there with no import.
        for (owner, method) in methods(&module.1) {
            let is_foreign =
                |path: &Vec<String>| path.last().unwrap() == owner && layer(&path[0]) < Some(rank);
            if !imports.clone().any(is_foreign) {
                continue;
            }
            let is_call = |call: &[String]| {
                [".", "::"].contains(&&*call[0]) && call[1] == method && call[2] == "("
            };
            for (_, (caller, _)) in layered()
                .filter(|(other, caller)| *other < rank && caller.1.windows(3).any(is_call))
            {
                found.push(format!(
                    "{} may call {owner}::{method} of {name}",
                    caller.join("::")
                ));
            }
        }
    }
    found
}

#[test]
fn no_layer_uses_a_later_one() {
    let mut modules = Vec::new();
    read(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        "",
        &mut modules,
    );
    for (path, _) in &modules {
        let is_known = path
            .first()
            .is_none_or(|name| layer(name).is_some() || name == "main" || name == "build");
        assert!(is_known, "{path:?} is in no layer");
    }
    assert_eq!(violations(&modules), [""; 0]);
}

#[test]
fn each_way_round_the_order_is_seen() {
    let with = |text: &str| {
        violations(&[
            module(
                "lib",
                "pub use solve::{Rules, case::Case}; pub use base::cell::Cell;",
            ),
            module(
                "tools/explain",
                "use crate::Rules; impl Rules { fn explain(&self) {} }",
            ),
            module("solve/rules", "pub struct Rules;"),
            module("engine/kernel/mod", text),
        ])
    };
    assert_eq!(
        with("use crate::{Cell, base::error}; #[cfg(test)] use crate::Rules;"),
        [""; 0]
    );
    for text in [
        "use crate::solve::Solver;",
        "use crate::{Cell as Point, Case};",
        "use super::super::{base::{a, b,}, tools};",
        "use crate::lang::model;",
        "fn f() { format!(\"{}\", crate::Rules::name()); }",
        "fn f(case: X) { case.rules.explain(); }",
    ] {
        assert_eq!(with(text).len(), 1, "{text}");
    }
}
