//! The output of `lock` and `verify`, and the links and removals that `--since` found.

use std::path::Path;
use unicode_normalization::UnicodeNormalization;

use serde_json::{Value, json};

use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe};
use crate::catalog::{Entry, Status, Workspace};
use crate::item::ItemKind;
use crate::snapshot::is_apple_double;
use crate::sys::names;
use crate::team::update_lock::Update;
use crate::team::verify::{Change, Difference, Verification};
use crate::team::{lock, signers, since};
use crate::text::human;

pub fn update_text(update: &Update, is_written: bool) -> String {
    let mut out = String::new();
    for (key, change) in &update.changes {
        out += &format!("{} {}\n", paint(GREEN, &format!("{change:<8}")), safe(key));
    }
    for (path, why) in &update.left_out {
        out += &format!("{} {}: {why}\n", paint(YELLOW, "left out"), safe(path));
    }
    for (key, remark) in &update.warnings {
        out += &format!(
            "{} {}: {}\n",
            paint(YELLOW, "warning "),
            safe(key),
            safe(remark)
        );
    }
    let (holds, tells) = match is_written {
        true => ("holds", "now tells"),
        false => ("would hold", "would tell"),
    };
    let skills = ItemKind::tally(update.lock.items.values().map(|locked| locked.kind));
    out += &format!("{} {holds} {skills}.\n", lock::FILE);
    if update.adds_attribute {
        out += &format!(".gitattributes {tells} git how to merge it; commit both.\n");
    }
    out
}

pub fn update_json(update: &Update, is_written: bool) -> Value {
    let change = |(key, change): &(String, &str)| json!({ "key": key, "change": change });
    let left_out = |(key, why): &(String, &str)| json!({ "key": key, "reason": why });
    let warning = |(key, remark): &(String, String)| json!({ "key": key, "message": remark });
    json!({
        "applied": is_written,
        "locked": update.lock.items.keys().collect::<Vec<_>>(),
        "changes": update.changes.iter().map(change).collect::<Value>(),
        "left_out": update.left_out.iter().map(left_out).collect::<Value>(),
        "warnings": update.warnings.iter().map(warning).collect::<Value>(),
        "adds_attribute": update.adds_attribute,
    })
}

/// Why a checkout may differ from the lock although nobody changed anything, and the cure.
fn usual_causes(difference: &Difference) -> Vec<&'static str> {
    let any = |holds: &dyn Fn(&str, Change) -> bool| {
        difference
            .files
            .iter()
            .any(|(path, change)| holds(path, *change))
    };
    let is_respelled = |added: &str| {
        any(&|path, change| matches!(change, Change::Removed) && path.nfc().eq(added.nfc()))
    };
    let causes = [
        (
            difference.is_in_empty_submodule,
            "its submodule is not checked out; run `git submodule update --init`",
        ),
        (
            any(&|_, change| {
                matches!(
                    change,
                    Change::LineEndings | Change::LineEndingsAndExecutableBit
                )
            }),
            "git's `core.autocrlf` does this; add `* text=auto eol=lf` to .gitattributes, delete the skill and check it out again",
        ),
        (
            any(&|path, change| {
                matches!(change, Change::Added | Change::Removed) && is_apple_double(path)
            }),
            "macOS writes `._` files beside others on some disks; delete them, as `dot_clean` does, before you lock or verify",
        ),
        (
            !unicode_normalization::is_nfc(&difference.key)
                || any(&|path, change| {
                    matches!(change, Change::Added) && !path.is_ascii() && is_respelled(path)
                }),
            "a name here is in another Unicode form, as after a copy through a Mac; check it out again, or use ASCII names",
        ),
    ];
    causes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, cause)| cause)
        .collect()
}

fn difference_text(difference: &Difference) -> String {
    let status = paint(RED.bold(), &format!("{:<8}", difference.status.name()));
    let mut out = format!("{status} {}\n", paint(BOLD, &safe(&difference.key)));
    for (path, change) in &difference.files {
        let how = match change {
            Change::Added => "added",
            Change::Removed => "removed",
            Change::Modified => "modified",
            Change::LineEndings => "only its line endings",
            Change::ExecutableBit => "only its executable bit",
            Change::LineEndingsAndExecutableBit => "only its line endings and executable bit",
            Change::Linked => "linked",
            Change::Unlinked => "unlinked",
        };
        out += &format!("  {}: {how}\n", safe(path));
    }
    for cause in usual_causes(difference) {
        out += &format!("    {cause}\n");
    }
    let lead = if difference.status == Status::New {
        "it"
    } else {
        "now also"
    };
    for phrase in difference.gained.phrases(usize::MAX) {
        out += &format!(
            "  {}\n",
            paint(YELLOW, &format!("{lead} {}", safe(&phrase)))
        );
    }
    out
}

pub fn verified_text(verified: &Verification) -> String {
    let mut out: String = verified.differences.iter().map(difference_text).collect();
    if !verified.unchecked.is_empty() {
        let kinds = ItemKind::tally(verified.unchecked.iter().map(|(_, kind)| *kind));
        let keys = human::some_of(verified.unchecked.iter().map(|(key, _)| safe(key)), 8);
        let advice = "The lock covers only skills; review the rest, and run `skillvet lock`.";
        out += &format!(
            "{} {kinds}: {keys}\n  {advice}\n",
            paint(YELLOW, "unchecked")
        );
    }
    for (key, _, why) in &verified.local {
        out += &format!("{} {}: {why}\n", paint(YELLOW, "unchecked"), safe(key));
    }
    for key in &verified.unsigned {
        out += &format!(
            "{} {}: no commit signed by a key in {} has this change\n",
            paint(YELLOW, "unsigned"),
            safe(key),
            signers::FILE
        );
    }
    if verified.has_lost_coverage {
        let advice = "An earlier skillvet rewrote it, and dropped all but the skills; run `skillvet lock` with this one.";
        let problem = format!("{} has lost its `covers` key", lock::FILE);
        out += &format!("{}\n  {advice}\n", paint(RED.bold(), &problem));
    }
    let same = ItemKind::tally(verified.matching.iter().copied());
    out += &format!("{same} as locked, {} not.\n", verified.differences.len());
    if !verified.differences.is_empty() {
        out += &paint(
            DIM,
            "Review them with `skillvet .`, then run `skillvet lock`.",
        );
        out.push('\n');
    }
    out
}

pub fn verified_json(verified: &Verification) -> Value {
    let file = |(path, change): &(String, Change)| json!({ "path": path, "change": change });
    let skill = |difference: &Difference| {
        json!({
            "name": names::file_name(&difference.path),
            "kind": difference.kind.name(),
        "key": difference.key,
            "path": super::json::path(&difference.path),
            "status": difference.status,
            "files": difference.files.iter().map(file).collect::<Value>(),
            "gained": difference.gained,
        })
    };
    let differences = verified.differences.iter();
    let (skills, others): (Vec<_>, Vec<_>) = differences.partition(|one| one.kind.is_skill());
    let local = verified
        .local
        .iter()
        .map(|(key, kind, _)| (key.clone(), *kind));
    let unchecked = |(key, kind): (String, ItemKind)| json!({ "key": key, "kind": kind.name() });
    json!({
    "ok": verified.passes(),
    "matching": verified.matching.len(),
    "skills": skills.into_iter().map(skill).collect::<Value>(),
    "others": others.into_iter().map(skill).collect::<Value>(),
    "unchecked": verified.unchecked.iter().cloned().chain(local).map(unchecked).collect::<Value>(),
    "unsigned": verified.unsigned,
        "lost_covers": verified.has_lost_coverage,
    })
}

/// Lists the skills that a branch has linked or removed, which no finding reports.
pub fn links_and_removals_text(
    workspace: &Workspace,
    present: &[&Entry],
    removed: &[&Entry],
) -> String {
    let shown = |path: &Path| safe(&workspace.env.shorten(path));
    let mut out = String::new();
    for entry in present {
        if let Some(phrase) = since::link_phrase(workspace, entry) {
            let label = paint(YELLOW, "linked  ");
            out += &format!("{label} {}: {}\n", shown(entry.path()), safe(&phrase));
        }
    }
    for entry in removed {
        out += &format!(
            "{} {}\n",
            paint(YELLOW, "removed "),
            shown(&entry.location().route)
        );
    }
    out
}

pub fn removed_json(entry: &Entry) -> Value {
    json!({
        "kind": entry.kind().name(),
    "name": entry.name(),
        "path": super::json::path(&entry.location().route),
        "digest": entry.digest(),
    })
}
