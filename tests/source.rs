//! What holds for the source as a whole.

/// Each module imports only from those before it.
const LAYERS: [&str; 20] = [
    "fuzz", "error", "sys", "text", "config", "snapshot", "skill", "clients", "scan", "store",
    "catalog", "sources", "team", "advisor", "review", "gate", "report", "mcp", "tui", "cli",
];

/// Each file's path below `src`, and its text.
fn sources() -> Vec<(String, String)> {
    let top = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&top).into_iter().flatten();
    let read = |file: walkdir::DirEntry| {
        let path = file
            .path()
            .strip_prefix(&top)
            .unwrap()
            .display()
            .to_string();
        (path, std::fs::read_to_string(file.path()).unwrap())
    };
    files
        .filter(|entry| entry.file_type().is_file())
        .map(read)
        .collect()
}

/// They are compiled on first use, which a rare input could be.
#[test]
fn every_pattern_in_the_source_compiles() {
    let written =
        regex::Regex::new(r##"(?s)pattern!\(\s*(?:r#"(.*?)"#|r?"(.*?)")\s*,?\s*\)"##).unwrap();
    let mut count = 0;
    for (path, text) in sources() {
        for (_, [pattern]) in written.captures_iter(&text).map(|found| found.extract()) {
            regex::Regex::new(pattern).unwrap_or_else(|error| panic!("{path}: {error}"));
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn imports_point_only_one_way() {
    let import = regex::Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for (path, text) in sources() {
        let module = path.split(['/', '.']).next().unwrap();
        if matches!(module, "main" | "build") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("{module} is not in the list of layers"));
        for found in import.captures_iter(&text) {
            for name in found[1].split(|character: char| !character.is_alphanumeric()) {
                assert!(
                    rank(name).is_none_or(|other| other <= own),
                    "{path} imports {name}"
                );
            }
        }
    }
}

#[test]
fn only_sys_names_a_platform() {
    let named = regex::Regex::new("os::unix|os::windows|rustix|signal_hook|target_os").unwrap();
    for (path, text) in sources() {
        let product = text.split("#[cfg(test)]\nmod").next().unwrap();
        let is_exempt = path.starts_with("sys/") || path.ends_with("tests.rs");
        assert!(is_exempt || !named.is_match(product), "{path}");
    }
}

/// `.cargo/config.toml` sees to it.
#[test]
fn property_tests_are_seeded() {
    use proptest::test_runner::{Config, RngSeed};
    assert!(matches!(Config::default().rng_seed, RngSeed::Fixed(_)));
}
