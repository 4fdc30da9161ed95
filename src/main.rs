mod catalog;
mod clients;
mod config;
mod error;
mod skill;
mod snapshot;
mod sys;
mod text;
mod review;
mod scan;
mod sources;
mod store;

fn main() {}
