//! `completions` and `manual`, both generated from the argument parser.

use std::io;
use std::path::Path;

use clap_mangen::Man;

use super::{args, output};
use crate::error::{Context, Result};

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::parser(), "skillvet", &mut script);
    output::text(&String::from_utf8_lossy(&script))
}

/// One page, with a part for each command.
pub fn manual() -> Result<()> {
    let mut parser = args::parser().disable_help_subcommand(true);
    parser = parser.after_help(args::FOOTER);
    parser.build();
    let page = Man::new(parser.clone());
    let mut text = roff(|out| {
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)
    })?;
    text += ".SH DESCRIPTION\n";
    text += &without_heading(|out| page.render_extra_section(out))?;
    text += ".SH COMMANDS\n";
    for command in parser.get_subcommands() {
        text += &section_for(command)?;
    }
    text += include_str!("../../assets/manual-end.roff");
    output::text(&text)
}

fn section_for(command: &clap::Command) -> Result<String> {
    let page = Man::new(command.clone());
    let mut text = format!(".SS {}\n", command.get_bin_name().unwrap_or_default());
    text += &without_heading(|out| page.render_description_section(out))?;
    text += ".PP\n";
    text += &without_heading(|out| page.render_synopsis_section(out))?;
    text += &without_heading(|out| page.render_options_section(out))?;
    for inner in command.get_subcommands() {
        text += &section_for(inner)?;
    }
    Ok(text)
}

fn roff(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    render(&mut bytes).context("write", Path::new("the manual"))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn without_heading(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String> {
    let section = roff(render)?;
    let lines = section.split_inclusive('\n');
    Ok(lines.filter(|line| !line.starts_with(".SH")).collect())
}
