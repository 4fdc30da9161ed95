//! What holds for the source as a whole.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};

/// Each module imports only from those before it.
const LAYERS: [&str; 24] = [
    "fuzz", "error", "sys", "text", "config", "snapshot", "item", "clients", "tree", "diff",
    "scan", "store", "catalog", "team", "intake", "txn", "decide", "review", "advisor", "gate",
    "report", "mcp", "tui", "cli",
];

/// Each Rust file's path below `src`, and its text.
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
        .filter(|entry| entry.path().extension() == Some("rs".as_ref()))
        .map(read)
        .collect()
}

/// They are compiled on first use, which a rare input could be.
#[test]
fn every_pattern_in_the_source_compiles() {
    let written = Regex::new(r##"(?s)pattern!\(\s*(?:r#"(.*?)"#|r?"(.*?)")\s*,?\s*\)"##).unwrap();
    let mut count = 0;
    for (path, text) in sources() {
        for (_, [pattern]) in written.captures_iter(&text).map(|found| found.extract()) {
            Regex::new(pattern).unwrap_or_else(|error| panic!("{path}: {error}"));
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn imports_point_only_one_way() {
    let import = Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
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
fn no_two_files_import_each_other() {
    let modules = Modules::read();
    let imports: BTreeMap<&String, BTreeSet<String>> = (modules.code.keys())
        .map(|module| (module, modules.imported_by(module)))
        .collect();
    assert!(imports[&"catalog::load".to_owned()].contains("tree::location"));
    let mut pairs = Vec::new();
    for (one, others) in &imports {
        let is_mutual = |other: &&String| other > one && imports[other].contains(*one);
        let mutual = others.iter().filter(is_mutual);
        pairs.extend(mutual.map(|other| format!("{one} and {other}")));
    }
    assert!(pairs.is_empty(), "{}", pairs.join("\n"));
}

/// The source by module path, such as `tree::read`.
struct Modules {
    /// Without comments and tests, and with each `a::{b, c}` spelt out.
    code: BTreeMap<String, String>,
}

impl Modules {
    fn read() -> Modules {
        let comment = Regex::new(r"(?m)^ *//.*").unwrap();
        let group = Regex::new(r"([\w:]+)::\{([^{}]*)\}").unwrap();
        let spell_out = |group: &Captures| {
            let names = group[2].split(',').map(str::trim);
            let names = names.filter(|name| !name.is_empty());
            let paths: Vec<String> = names.map(|name| format!("{}::{name}", &group[1])).collect();
            paths.join(", ")
        };
        let mut code = BTreeMap::new();
        for (path, text) in sources() {
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let mut product = comment.replace_all(product, "").into_owned();
            while group.is_match(&product) {
                product = group.replace_all(&product, spell_out).into_owned();
            }
            let module = path.trim_end_matches(".rs").trim_end_matches("/mod");
            code.insert(module.replace('/', "::"), product);
        }
        Modules { code }
    }

    /// Declaring a module or exporting its names again is no import.
    fn imported_by(&self, module: &str) -> BTreeSet<String> {
        let statements = self.code[module].split(';');
        let statements = statements.filter(|statement| !statement.contains("pub use "));
        let paths = statements.flat_map(|statement| paths_in(statement, module));
        paths.filter_map(|path| self.home_of(&path)).collect()
    }

    /// The module that defines what a path names.
    fn home_of(&self, path: &str) -> Option<String> {
        let (mut module, mut name) = (path, "");
        while !self.code.contains_key(module) {
            (module, name) = module.rsplit_once("::")?;
        }
        let statements = self.code[module].split(';');
        let exports = statements.filter(|statement| statement.contains("pub use "));
        let mut exported = exports.flat_map(|statement| paths_in(statement, module));
        let original =
            exported.find(|other| other != path && other.ends_with(&format!("::{name}")));
        original.map_or(Some(module.into()), |original| self.home_of(&original))
    }
}

/// Each path in `code`, from the top of the crate.
fn paths_in(code: &str, module: &str) -> impl Iterator<Item = String> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    words.filter(|word| word.contains("::")).map(move |path| {
        let mut parts: Vec<&str> = module.split("::").collect();
        for part in path.split("::") {
            match part {
                "crate" => parts.clear(),
                "super" => _ = parts.pop(),
                "self" => {}
                name => parts.push(name),
            }
        }
        parts.join("::")
    })
}

#[test]
fn only_sys_names_a_platform() {
    let named = Regex::new("os::unix|os::windows|rustix|signal_hook|target_os").unwrap();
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
