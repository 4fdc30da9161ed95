//! PowerShell's commands for files, as the POSIX commands that do the same.

use std::collections::HashMap;

use crate::snapshot;
use crate::text::pattern;

/// Joins the values of a list, which is one argument. No path has it.
pub const LIST_SEPARATOR: char = '\0';

/// The parameters that take a value, each with the name that it is known by here.
const PARAMETERS: &[(&str, &str)] = &[
    ("path", "path"),
    ("literalpath", "path"),
    ("filepath", "path"),
    ("outfile", "outfile"),
    ("destinationpath", "to"),
    ("name", "name"),
    ("newname", "to"),
    ("itemtype", "type"),
    ("type", "type"),
    ("value", ""),
    ("target", ""),
    ("encoding", ""),
    ("width", ""),
    ("inputobject", ""),
    ("filter", ""),
    ("include", ""),
    ("exclude", ""),
    ("erroraction", ""),
    ("ea", ""),
];

/// `command` is in lower case. `None` if it is none of PowerShell's own.
pub fn as_posix(command: &str, arguments: &[&str]) -> Option<Vec<String>> {
    // A method's arguments come as one list.
    let is_method = command.contains("::");
    let arguments = arguments
        .iter()
        .flat_map(|word| word.split(move |sign| is_method && sign == LIST_SEPARATOR));
    let (named, mut unnamed) = bind(&Vec::from_iter(arguments));
    let mut next = |name: &str| {
        named
            .get(name)
            .cloned()
            .or_else(|| unnamed.pop())
            .unwrap_or(".".into())
    };
    let path = next("path");
    let words = |words: &[&str]| -> Vec<String> {
        words
            .iter()
            .flat_map(|word| word.split(LIST_SEPARATOR))
            .map(String::from)
            .collect()
    };
    Some(match command {
        "set-content" | "sc" | "add-content" | "ac" | "clear-content" | "out-file" | "tee-object" | "tee" | "export-csv" => words(&["touch", &path]),
        "new-item" | "ni" | "mkdir" | "md" => {
            let path = snapshot::join(&path, named.get("name").map_or("", String::as_str));
            let is_file = command.starts_with('n') && named.get("type").is_none_or(|kind| kind.starts_with(['f', 'F']));
            words(&[if is_file { "touch" } else { "mkdir" }, path.trim_end_matches('/')])
        }
        "copy-item" | "cpi" | "copy" | "cp" => words(&["cp", &path, &next("to")]),
        "move-item" | "mi" | "move" | "mv" => words(&["mv", &path, &next("to")]),
        "rename-item" | "rni" | "ren" => words(&["mv", &path, &snapshot::join(snapshot::parent(&path), &next("to"))]),
        "robocopy" | "xcopy" => words(&["rsync", &format!("{path}/"), &next("to")]),
        "expand-archive" => words(&["unzip", "-d", &next("to")]),
        "remove-item" | "ri" | "del" | "erase" | "rd" => [words(&["rm", &path]), unnamed].concat(),
        "set-location" | "sl" | "chdir" | "cd" => words(&["cd", &path]),
        "push-location" => words(&["pushd", &path]),
        "pop-location" => words(&["popd"]),
        _ if let Some(file) = named.get("outfile") => words(&["touch", file]),
        _ if pattern!(r"\.file\]::(?:write|append|create)").is_match(command) => words(&["touch", &path]),
        _ if pattern!(r"\]::(?:copy|move)$").is_match(command) => words(&["cp", &path, &next("to")]),
        _ if command.ends_with("directory]::createdirectory") => words(&["mkdir", &path]),
        _ if pattern!(r"^(?:(?:get|test|select|resolve|split|write|measure|compare)-\w+|gc|gci|gi|dir|type|sls)$").is_match(command) => words(&["cat"]),
        _ => return None,
    })
}

/// The values of the named parameters, and the other operands with the first one last.
fn bind(arguments: &[&str]) -> (HashMap<&'static str, String>, Vec<String>) {
    let (mut named, mut unnamed) = (HashMap::new(), Vec::new());
    let mut words = arguments.iter().map(|word| word.replace('\\', "/"));
    while let Some(word) = words.next() {
        let Some(option) = word.strip_prefix('-') else {
            // `cmd` writes its options like `/s`.
            unnamed.extend((!pattern!("^/[A-Za-z]$").is_match(&word)).then_some(word));
            continue;
        };
        let (name, value) = option
            .split_once(':')
            .map_or((option, None), |(name, value)| (name, Some(value.into())));
        // A name may be cut short.
        let name = name.to_lowercase();
        let parameter = PARAMETERS
            .iter()
            .find(|(full, _)| full.starts_with(&name) && !"force".starts_with(&name));
        if let Some((_, known_as)) = parameter {
            named.extend(
                value
                    .or_else(|| words.next())
                    .map(|value| (*known_as, value)),
            );
        }
    }
    unnamed.reverse();
    (named, unnamed)
}
