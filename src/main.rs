mod catalog;
mod clients;
mod config;
mod error;
mod skill;
mod snapshot;
mod sys;
mod text;
mod scan;
mod store;

fn main() {}
