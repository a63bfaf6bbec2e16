//! `man`: one man page, with every command under its group.

use std::io::{self, Write};

use clap::{ArgMatches, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::builtin::{BuiltinCommand, SET_UP_GROUP};
use super::parser;
use crate::markdown::plain::one_line;
use crate::{Error, Reply, Result};

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "man",
    group: SET_UP_GROUP,
    about: "Print the man page",
    example: "| man -l -",
    add_arguments: |command| command,
    run,
};

fn run(_: &ArgMatches) -> Result<Option<Reply>> {
    let mut page = Vec::new();
    write_page(&mut page).map_err(|cause| Error::io("write", "the man page", &cause))?;
    Ok(Some(Reply::from_text(&String::from_utf8_lossy(&page))))
}

fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let root = Man::new(parser::full_root());
    root.render_title(page)?;
    root.render_name_section(page)?;
    root.render_synopsis_section(page)?;
    root.render_options_section(page)?;
    for group in parser::command_groups() {
        Roff::new().control("SH", [group.title.to_uppercase().as_str()]).to_writer(page)?;
        for command in &group.commands {
            write_command(page, command.get_name(), command)?;
            for subcommand in command.get_subcommands() {
                write_command(
                    page,
                    &format!("{} {}", command.get_name(), subcommand.get_name()),
                    subcommand,
                )?;
            }
        }
    }
    Ok(())
}

fn write_command(page: &mut Vec<u8>, name: &str, command: &Command) -> io::Result<()> {
    let man = Man::new(command.clone().disable_help_flag(true).bin_name(format!("palimpsest {name}")));
    let mut sections = Vec::new();
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    man.render_options_section(&mut sections)?;

    Roff::new().control("SS", [name]).to_writer(page)?;
    // The command is a subsection, so each of its section headings (`.SH`) becomes a paragraph break (`.PP`).
    for line in String::from_utf8_lossy(&sections).lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    let example = one_line(&command.get_after_help().unwrap_or_default().to_string());
    Roff::new().control("PP", []).text([roman(example)]).to_writer(page)
}
