//! Rules are code as well as data, so cached findings are tied to a hash of all the sources.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

const SOURCES: [&str; 3] = ["assets", "src", "Cargo.lock"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        // This also tells cargo that a new file in an embedded folder is a change.
        println!("cargo::rerun-if-changed={source}");
        hash(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=SKILLVET_SOURCES={:x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        (path, std::fs::read(path).ok()).hash(hasher);
        return Ok(());
    }
    let children = path.read_dir()?.map(|child| Ok(child?.path()));
    let mut children: Vec<PathBuf> = children.collect::<io::Result<_>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash(child, hasher))
}
