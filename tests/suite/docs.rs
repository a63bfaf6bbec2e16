//! The docs say what the binary does. `UPDATE_DOCS=1` rewrites the generated parts.

use std::fs;
#[cfg(unix)]
use std::process::Command;

use crate::support::*;

/// Asserts that the file holds `text`.
#[track_caller]
fn assert_current(path: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), text).unwrap();
    }
    let stored = fs::read_to_string(project(path)).unwrap();
    for (stored_line, line) in stored.lines().zip(text.lines()) {
        assert_eq!(stored_line, line, "{path} is stale; run with UPDATE_DOCS=1");
    }
    assert_eq!(stored.len(), text.len(), "{path} is stale; run with UPDATE_DOCS=1");
}

/// Plays the `$` lines of a page's console blocks in Seagate, and checks the output under them. A line
/// `<!-- campaign: NAME -->` goes on in another campaign, and `<!-- file: PATH -->` saves the next block.
#[cfg(unix)]
fn play(path: &str) {
    let mut table = Table::seagate();
    table.commit("Seagate");
    let page = fs::read_to_string(project(path)).unwrap();
    let (mut transcript, mut in_console) = (String::new(), false);
    for line in page.lines() {
        let instruction = |name: &str| line.strip_prefix("<!-- ")?.strip_prefix(name)?.strip_suffix(" -->");
        if let Some(campaign) = instruction("campaign: ") {
            table = Table::copy_of(&project(&format!("campaigns/{campaign}")));
            table.commit(campaign);
        }
        if let Some(file) = instruction("file: ") {
            let block = page.split_once(line).unwrap().1.split("```").nth(1).unwrap();
            table.write(file, block.split_once('\n').unwrap().1);
        }
        in_console = line == "```console" || (in_console && line != "```");
        if !in_console || line == "```console" || line.starts_with("$ ") {
            transcript += &format!("{line}\n");
        }
        if in_console && let Some(script) = line.strip_prefix("$ ") {
            let mut shell = Command::new("sh");
            shell.args([
                "-c",
                &format!("palimpsest() {{ \"$0\" \"$@\"; }}; {script}"),
                env!("CARGO_BIN_EXE_palimpsest"),
            ]);
            table.isolate(&mut shell);
            transcript += &printed(&shell.env("PALIMPSEST_SEED", "1").output().unwrap());
        }
    }
    assert_current(path, &transcript);
}

#[cfg(unix)]
#[test]
fn the_transcripts_are_real() {
    for page in ["README.md", "docs/tutorial.md", "docs/history.md"] {
        play(page);
    }
}

#[test]
fn the_reference_is_current() {
    assert_current("docs/commands.md", &palimpsest::cli::reference::page());
}

#[test]
fn the_readmes_first_command_prints_the_brief_and_writes_nothing() {
    let (table, readme) = (Table::with(&[]), fs::read_to_string(project("README.md")).unwrap());
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let before = files_in(&project("campaigns"));
    has(
        &printed(&table.command(line).current_dir(project("")).output().unwrap()),
        &["### Present", "Brass Courier Token"],
    );
    assert!(files_in(&project("campaigns")) == before);
}

/// The anchors of a page's headings, as GitHub makes them.
fn anchors(page: &str) -> Vec<String> {
    let titles =
        page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let anchor = |title: &str| {
        title
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
            .replace(' ', "-")
    };
    titles.map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let pages = files_in(&project("docs")).into_keys().map(|name| format!("docs/{name}")).collect::<Vec<_>>();
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let mut broken = Vec::new();
    for path in pages.iter().map(String::as_str).chain(["README.md", "CHANGELOG.md"]) {
        assert!(path == "README.md" || readme.contains(&format!("]({path})")), "{path}");
        let text = fs::read_to_string(project(path)).unwrap();
        for event in pulldown_cmark::Parser::new(&text) {
            let pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) = event else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { project(path) } else { project(path).with_file_name(file) };
            let has_anchor =
                |page: String| anchor.is_empty() || anchors(&page).iter().any(|other| other == anchor);
            if !file.contains("://") && !fs::read_to_string(target).is_ok_and(has_anchor) {
                broken.push(format!("{path}: {dest_url}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
