//! Each module imports only from those before it.

const LAYERS: [&str; 17] = [
    "error", "sys", "text", "config", "snapshot", "skill", "clients", "scan", "store", "catalog",
    "sources", "review", "gate", "report", "mcp", "tui", "cli",
];

#[test]
fn imports_point_only_one_way() {
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = regex::Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for file in walkdir::WalkDir::new(&source)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let path = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
        let module = path.split(['/', '.']).next().unwrap();
        if matches!(module, "main" | "build") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("{module} is not in the list of layers"));
        for found in import.captures_iter(&std::fs::read_to_string(file.path()).unwrap()) {
            for name in found[1].split(|character: char| !character.is_alphanumeric()) {
                assert!(
                    rank(name).is_none_or(|other| other <= own),
                    "{path} imports {name}"
                );
            }
        }
    }
}
