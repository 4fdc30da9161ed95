//! The output of `skillvet gc`.

use serde_json::{Value, json};

use super::{DIM, YELLOW, paint, safe};
use crate::sys::names;
use crate::text::human;
use crate::txn::garbage::{Garbage, Retention};

pub fn text(garbage: &Garbage, retain: Retention, is_applied: bool) -> String {
    let versions = garbage.stored.versions.len();
    let verb = if is_applied { "Freed" } else { "Would free" };
    let parts = [
        (versions > 0).then(|| human::count(versions, "stored version")),
        (!garbage.folders.is_empty()).then(|| human::count(garbage.folders.len(), "folder")),
        (garbage.cache_bytes > 0).then(|| "the caches".into()),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let result = match parts.is_empty() {
        true => "There is nothing to free.".into(),
        false => format!(
            "{verb} {}: {}.",
            human::size(garbage.bytes()),
            parts.join(", ")
        ),
    };
    let remark = match retain {
        Retention::Everything => paint(
            DIM,
            "Undo and restore lose nothing. --drop-history also frees the files that they need.",
        ),
        Retention::After(_) => paint(
            YELLOW,
            "Undo and restore cannot bring back what is dropped. Trust, the log, disabled skills \
             and open proposals stay.",
        ),
    };
    format!("{result}\n{remark}\n{}", unknown(garbage))
}

fn unknown(garbage: &Garbage) -> String {
    if garbage.unknown.is_empty() {
        return String::new();
    }
    let mut text =
        "\nThese unknown folders belong to no decision, and were not deleted:\n".to_owned();
    for folder in &garbage.unknown {
        let holds = folder.skill.as_deref().unwrap_or("loose files");
        let (path, size) = (folder.path.display(), human::size(folder.bytes));
        text += &format!("  {}\n", safe(&format!("{path}  {holds}, {size}")));
    }
    text + "Move one into a root to have it back, or delete it with --drop-unknown FOLDER.\n"
}

pub fn to_json(garbage: &Garbage, is_applied: bool) -> Value {
    let folders: Vec<String> = garbage
        .folders
        .iter()
        .map(|folder| names::to_text(folder))
        .collect();
    let unknown = garbage.unknown.iter().map(|folder| {
        let path = names::to_text(&folder.path);
        json!({ "path": path, "skill": folder.skill, "bytes": folder.bytes })
    });
    json!({
        "applied": is_applied,
        "bytes": garbage.bytes(),
        "versions": garbage.stored.versions,
        "folders": folders,
        "unknown": unknown.collect::<Value>(),
    })
}
