//! skillvet: browse, review and approve Agent Skills in the terminal.
//! `docs/architecture.md` says what each module is for, and which may import which.

mod advisor;
mod catalog;
mod cli;
mod clients;
mod config;
mod decide;
mod diff;
mod error;
#[cfg(test)]
mod fuzz;
mod gate;
mod intake;
mod item;
mod mcp;
mod report;
mod review;
mod scan;
mod snapshot;
mod store;
mod sys;
mod team;
mod text;
mod tree;
mod tui;
mod txn;

fn main() -> std::process::ExitCode {
    cli::main()
}
