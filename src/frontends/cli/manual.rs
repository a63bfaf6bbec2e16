//! The man page: one page, with every command under its group.

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use serde_json::json;

use super::command;
use super::own::{Own, SET_UP};
use crate::engine::command::Answer;
use crate::error::Error;
use crate::vault::Reply;

pub const COMMAND: Own = Own {
    name: "man",
    group: SET_UP,
    about: "Print the man page",
    example: "| man -l -",
    arguments: |command| command,
    run: |_| {
        let page = page().map_err(|cause| Error::io("write", "the man page", &cause))?;
        let page = String::from_utf8_lossy(&page);
        Ok(Some(Reply::of(Answer::new(json!({"text": page}), page.as_ref()), Vec::new())))
    },
};

fn page() -> std::io::Result<Vec<u8>> {
    let (root, mut page) = (Man::new(command::root(&[])), Vec::new());
    for part in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        part(&root, &mut page)?;
    }
    for (title, commands) in command::groups() {
        Roff::new().control("SH", [title.to_uppercase().as_str()]).to_writer(&mut page)?;
        for command in commands {
            let name = command.get_name().to_owned();
            section(&name, &command, &mut page)?;
            command
                .get_subcommands()
                .try_for_each(|inner| section(&format!("{name} {}", inner.get_name()), inner, &mut page))?;
        }
    }
    Ok(page)
}

fn section(name: &str, command: &Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let (man, mut parts) = (
        Man::new(command.clone().disable_help_flag(true).bin_name(format!("palimpsest {name}"))),
        Vec::new(),
    );
    for part in [Man::render_synopsis_section, Man::render_description_section, Man::render_options_section] {
        part(&man, &mut parts)?;
    }
    Roff::new().control("SS", [name]).to_writer(page)?;
    // The command is a subsection, so its own headings become paragraphs.
    for line in String::from_utf8_lossy(&parts).lines() {
        page.extend(if line.starts_with(".SH") { ".PP" } else { line }.bytes().chain([b'\n']));
    }
    let example = command.get_after_help().map(|help| crate::markdown::plain::one_line(&help.to_string()));
    Roff::new().control("PP", []).text([roman(example.unwrap_or_default())]).to_writer(page)
}
