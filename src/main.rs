mod config;
mod error;
mod snapshot;
mod sys;
mod text;

fn main() {}
