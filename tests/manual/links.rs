//! Relative links lead to a file, and to a heading if they name one.

use crate::page::Page;

#[test]
fn relative_links_resolve() {
    let (mut checked, mut failures) = (0, Vec::new());
    for page in Page::all() {
        for (number, line) in &page.prose {
            for target in targets(line).iter().filter(|target| !target.contains(':')) {
                checked += 1;
                if !resolves(&page, target) {
                    failures.push(format!("{}: `{target}` leads nowhere", page.place(*number)));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(checked > 0, "no page has a link");
}

fn targets(line: &str) -> Vec<String> {
    let without_code: String = line.split('`').step_by(2).collect();
    let after = |opening, closing| {
        without_code
            .split(opening)
            .skip(1)
            .filter_map(move |rest| Some(rest.split_once(closing)?.0.to_string()))
    };
    after("](", ')')
        .chain(after("src=\"", '"'))
        .chain(after("href=\"", '"'))
        .collect()
}

fn resolves(page: &Page, target: &str) -> bool {
    let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
    let path = if file.is_empty() {
        page.path.clone()
    } else {
        page.path.with_file_name(file)
    };
    let has_heading = || {
        Page::read(&path)
            .prose
            .iter()
            .any(|(_, line)| anchor(line).as_deref() == Some(fragment))
    };
    path.exists() && (fragment.is_empty() || has_heading())
}

/// The fragment that GitHub gives a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line
        .strip_prefix('#')?
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    Some(
        title
            .chars()
            .filter(|&symbol| symbol.is_alphanumeric() || matches!(symbol, '-' | '_'))
            .collect(),
    )
}
