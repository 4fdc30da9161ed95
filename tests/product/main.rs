//! The real binary, in a throwaway home: through its command line and in a pseudo-terminal.

#![cfg(unix)]

mod advice;
mod authoring;
mod budget;
mod commands;
mod curation;
mod decisions;
mod discovery;
mod faults;
mod findings;
mod gate;
mod inputs;
mod items;
mod opinion;
mod pairing;
mod proposals;
mod quiet_queue;
mod reading;
mod reports;
mod review_screen;
mod rounds;
mod sandbox;
mod screen;
mod screen_snapshots;
mod shown;
mod snapshot;
mod sources;
mod team;
mod terminal;
mod triggers;
mod watching;
