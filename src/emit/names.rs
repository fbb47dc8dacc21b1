//! Gives the rule file's names to C++, changed only where they would clash.

use rustc_hash::FxHashSet;

use super::library::{HELPERS, SEARCH, defined_in};
use super::source::identifiers;

/// Keywords, the macros of the usual standard libraries that have a small letter, and types.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class \
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do \
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable namespace new \
    noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires return short signed \
    sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof \
    union unsigned using virtual void volatile wchar_t while xor xor_eq \
    alloca assert errno i386 linux major minor offsetof sched_priority stderr stdin stdout strdupa unix L_tmpnam P_tmpdir L_ctermid L_cuserid \
    ll ull Cell Mask board_id placement";

/// What printed functions name besides the helpers: parts of the standard library, and their own variables.
const VOCABULARY: &str = "abs addressof apply array begin bind cout data end exchange forward invoke main map max min move pair puzzle \
    ref reverse set size_t sort stable_sort std string swap tie tuple vector visit nullopt max_element \
    ahead before bound checkpoint cost dir fewest find found from here ground items key known label longest next p paid result s \
    solve steps there turn waited way is_legal passed modulus unpadded read_cases digits nothing";

#[derive(Clone)]
pub struct Names {
    /// Those in view everywhere.
    taken: FxHashSet<String>,
    /// Those that a function of the rules is going to take.
    held: FxHashSet<String>,
    /// Those that some variable in a function has, which would hide a function.
    locals: FxHashSet<String>,
}

/// An identifier that is no keyword or macro, and that C++ does not keep for its library.
pub fn identifier(name: &str) -> String {
    let ascii = name.chars().map(
        |symbol| match symbol.is_ascii_alphanumeric() || symbol == '_' {
            true => symbol.to_string(),
            false => format!("u{:x}", u32::from(symbol)),
        },
    );
    let ascii = String::from_iter(ascii);
    let name = Vec::from_iter(ascii.split('_').filter(|part| !part.is_empty())).join("_");
    let may_be_macro = name.len() > 1 && !name.contains(|symbol: char| symbol.is_ascii_lowercase());
    if !name.starts_with(|symbol: char| symbol.is_ascii_alphabetic()) {
        format!("v{name}")
    } else if may_be_macro || KEYWORDS.split_whitespace().any(|word| word == name) {
        name + "_"
    } else {
        name
    }
}

/// Such as `BoxOnTarget`.
pub fn capitalized(name: &str) -> String {
    let word = |word: &str| {
        String::from_iter(
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1)),
        )
    };
    name.split('_').map(word).collect()
}

/// `name`, or else the first of `name_`, `name_2` and so on that is free.
fn first_free(name: String, is_free: impl Fn(&str) -> bool) -> String {
    let stem = name.trim_end_matches('_').to_owned();
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [name, format!("{stem}_")]
        .into_iter()
        .chain(numbered)
        .find(|name| is_free(name))
        .expect("there is no end of them")
}

impl Names {
    pub fn new<'n>(functions: impl Iterator<Item = &'n str>) -> Self {
        let reserved = VOCABULARY
            .split_whitespace()
            .chain(defined_in(HELPERS))
            .chain(defined_in(SEARCH));
        Self {
            taken: reserved
                .chain(["Symbols", "FIRST_SYMBOLS"])
                .map(String::from)
                .collect(),
            held: functions.map(identifier).collect(),
            locals: identifiers(SEARCH).map(String::from).collect(),
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        let name = first_free(identifier(name), |name| !self.taken.contains(name));
        self.taken.insert(name.clone());
        name
    }

    pub fn function(&mut self, name: &str) -> String {
        self.constant(identifier(name))
    }

    /// `name` is an identifier already.
    pub fn constant(&mut self, name: String) -> String {
        let name = first_free(name, |name| {
            !self.taken.contains(name) && !self.locals.contains(name)
        });
        self.taken.insert(name.clone());
        name
    }

    /// A name for a variable in a function, where others are `in_view`.
    pub fn local(&mut self, name: &str, in_view: impl Fn(&str) -> bool) -> String {
        let name = first_free(identifier(name), |name| {
            !self.taken.contains(name) && !self.held.contains(name) && !in_view(name)
        });
        self.locals.insert(name.clone());
        name
    }
}
