//! Every link inside the repository names a file that exists, and a heading that it has.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{pages, read, root};

fn links(text: &str) -> Vec<String> {
    let events = Parser::new_ext(text, Options::ENABLE_TABLES);
    let targets = events.filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    targets.filter(|target| !target.contains("://")).collect()
}

/// As GitHub makes them from the headings.
fn anchors(text: &str) -> Vec<String> {
    let (mut anchors, mut latest) = (Vec::new(), String::new());
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => latest.clear(),
            Event::Text(words) | Event::Code(words) => latest += &words,
            Event::End(TagEnd::Heading(_)) => {
                latest.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(latest.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    match anchor {
        "" => target.exists(),
        _ => fs::read_to_string(target).is_ok_and(|text| anchors(&text).contains(&anchor.into())),
    }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let links = links(&read(&page)).into_iter();
        let dead = links.filter(|link| !leads_somewhere(&root().join(&page), link));
        broken.extend(dead.map(|link| format!("{page}: {link}")));
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let readme = root().join("README.md");
    assert!(leads_somewhere(&readme, "docs/cli.md#json-output"));
    for link in ["docs/absent.md", "docs/cli.md#absent", "#absent"] {
        assert!(!leads_somewhere(&readme, link), "{link}");
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    let listed = links(readme.split_once("## Documentation").unwrap().1);
    let mut unlisted = pages();
    unlisted.retain(|page| !listed.contains(page));
    assert_eq!(unlisted, ["README.md"], "add a row to the README's table");
}
