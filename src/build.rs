//! Lists the rule files to embed. Also hashes all the sources: rules are code as well as data, so
//! cached findings hold only for the same sources.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SOURCES: [&str; 3] = ["assets", "src", "Cargo.lock"];

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for source in SOURCES {
        // This also tells cargo that a new file in an embedded folder is a change.
        println!("cargo::rerun-if-changed={source}");
        list_files(Path::new(source), &mut files)?;
    }
    files.sort();

    let mut hasher = DefaultHasher::new();
    for path in &files {
        (path, fs::read(path).ok()).hash(&mut hasher);
    }
    println!("cargo::rustc-env=SKILLVET_SOURCES={:x}", hasher.finish());

    // Windows gives the main thread 1 MiB of stack, and the limits on nesting assume 8.
    match env::var("TARGET").unwrap_or_default() {
        target if target.ends_with("windows-msvc") => {
            println!("cargo::rustc-link-arg-bins=/STACK:8388608")
        }
        target if target.ends_with("windows-gnu") => {
            println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608")
        }
        _ => {}
    }

    let mut list = String::new();
    for path in files.iter().filter(|path| is_rule_file(path)) {
        let full_path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})"#);
        list += &format!("({path:?}, include_str!({full_path})),\n");
    }
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out_dir.join("rule_files.rs"), format!("&[{list}]"))
}

/// A TOML file in `assets/rules/`, or in `src/` beside the code that raises its rules.
fn is_rule_file(path: &Path) -> bool {
    let is_toml = path.extension().is_some_and(|ending| ending == "toml");
    is_toml && (path.starts_with("assets/rules") || path.starts_with("src"))
}

fn list_files(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    (path.read_dir()?).try_for_each(|child| list_files(&child?.path(), files))
}
