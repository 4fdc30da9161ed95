mod clients;
mod config;
mod error;
mod skill;
mod snapshot;
mod sys;
mod text;
mod scan;

fn main() {}
