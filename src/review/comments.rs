//! A reviewer's comments: making one, keeping those that are not sent yet, and writing them out.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::catalog::{Entry, Workspace};
use crate::error::{Code, Context, Result};
use crate::scan::mask_secrets;
use crate::snapshot::Snapshot;
use crate::store::Ledger;
use crate::store::records::{Comment, Kind};
use crate::sys::fs;
use crate::text::{self, pattern, visible};

/// A longer range is quoted only in part.
const MAX_QUOTED_BYTES: usize = 2000;

/// A comment with its lines quoted from `text`, which is the whole file.
pub fn on(file: &str, text: &str, lines: Option<RangeInclusive<usize>>, remark: &str) -> Comment {
    let quoted = lines
        .iter()
        .flat_map(|lines| text.lines().take(*lines.end()).skip(lines.start() - 1));
    Comment {
        file: file.into(),
        quote: text::head(&quoted.collect::<Vec<_>>().join("\n"), MAX_QUOTED_BYTES).into(),
        lines,
        text: remark.trim().into(),
    }
}

/// Reads `FILE:LINE:TEXT`, where the line may be a range such as `3-5`, or empty for the whole file.
pub fn parse(written: &str, snapshot: &Snapshot) -> Result<Comment> {
    let wrong = |problem: &str| Code::Usage.because(format!("the comment `{written}` {problem}"));
    let parts =
        pattern!(r"(?s)^(.+?):(?:([0-9]{1,9})(?:-([0-9]{1,9}))?)?:(.*\S.*)$").captures(written);
    let parts =
        parts.ok_or_else(|| wrong("is not FILE:LINE:TEXT, as in SKILL.md:6:use staging"))?;
    let file = parts[1].trim_start_matches("./");
    if !snapshot.entries().contains_key(file) {
        let hint = text::suggestion(file, snapshot.entries().keys().map(String::as_str));
        return Err(wrong(&format!(
            "names a file that the item does not have{hint}"
        )));
    }
    let text = text_of(snapshot, file);
    let [first, last] = [2, 3].map(|group| {
        parts
            .get(group)
            .and_then(|found| found.as_str().parse().ok())
    });
    let lines = first.map(|first| first..=last.unwrap_or(first));
    let count = text.lines().count();
    if lines
        .as_ref()
        .is_some_and(|lines| lines.is_empty() || *lines.start() == 0 || *lines.end() > count)
    {
        return Err(wrong(&format!(
            "is outside the file, whose lines are 1 to {count}"
        )));
    }
    Ok(on(file, &text, lines, &parts[4]))
}

fn text_of(snapshot: &Snapshot, file: &str) -> String {
    snapshot
        .file(file)
        .and_then(|file| file.text())
        .unwrap_or_default()
}

#[derive(Default, Serialize, Deserialize)]
struct Unsent {
    /// The item's last verdict when they were written. A later one ends them, until it is undone.
    after: i64,
    comments: Vec<Comment>,
}

fn file_of(workspace: &Workspace, entry: &Entry) -> PathBuf {
    let side = if entry.proposed.is_some() {
        "proposed"
    } else {
        "on-disk"
    };
    workspace
        .store
        .comments()
        .join(format!("{}-{side}.json", Entry::id_of(entry.path())))
}

fn last_verdict(ledger: &Ledger, entry: &Entry) -> i64 {
    let verdicts = ledger.in_force().filter(|one| {
        matches!(
            one.kind,
            Kind::Approve | Kind::Reject | Kind::Revise | Kind::Note
        )
    });
    let is_its = |path: &PathBuf| entry.items().iter().any(|item| item.path() == path);
    let mut its = verdicts.filter(|one| {
        one.actions
            .iter()
            .any(|action| is_its(&action.location.path))
    });
    its.next().map_or(0, |decision| decision.id)
}

/// The comments that are not sent yet. Each follows its quotation, if the item has changed since.
pub fn unsent(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    now: &Snapshot,
) -> Vec<Comment> {
    let stored = std::fs::read(file_of(workspace, entry)).unwrap_or_default();
    let mut unsent: Unsent = serde_json::from_slice(&stored).unwrap_or_default();
    if unsent.comments.is_empty() || unsent.after != last_verdict(ledger, entry) {
        return Vec::new();
    }
    for comment in &mut unsent.comments {
        let text = text_of(now, &comment.file);
        comment.lines = comment
            .lines
            .take()
            .and_then(|lines| follow(lines, &comment.quote, &text));
    }
    unsent.comments
}

/// Where the quotation is now: the nearest line that starts it, or else where it was.
fn follow(lines: RangeInclusive<usize>, quote: &str, text: &str) -> Option<RangeInclusive<usize>> {
    let (was, length, count) = (
        *lines.start(),
        lines.end() - lines.start(),
        text.lines().count(),
    );
    let same = (1..)
        .zip(text.lines())
        .filter(|(_, line)| quote.lines().next() == Some(line));
    let nearest = same
        .map(|(number, _)| number)
        .min_by_key(|number: &usize| number.abs_diff(was));
    let start = nearest.unwrap_or(was.min(count));
    (start > 0).then(|| start..=(start + length).min(count))
}

pub fn save(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    comments: Vec<Comment>,
) -> Result<()> {
    let (file, after) = (file_of(workspace, entry), last_verdict(ledger, entry));
    let json = serde_json::to_vec(&Unsent { after, comments })?;
    let folder = fs::create_private_folder(&workspace.store.comments());
    folder
        .and_then(|()| fs::replace_file(&file, &json))
        .context("save comments in", &file)
}

/// A numbered list for an agent, with the item's own words set off as quotations.
pub fn markdown(reason: &str, comments: &[Comment]) -> String {
    let mut lines: Vec<String> = reason.lines().map(visible::line).collect();
    for (number, comment) in (1..).zip(comments) {
        lines.push(visible::line(&format!(
            "{number}. `{}`: {}",
            comment.place(),
            comment.text
        )));
        let quote = mask_secrets(&comment.quote);
        lines.extend(
            quote
                .lines()
                .map(|line| format!("   > {}", visible::line(line))),
        );
    }
    lines.join("\n")
}

/// The comments on an item on disk, to paste to the agent that wrote it.
pub fn to_paste(
    workspace: &Workspace,
    entry: &Entry,
    reason: &str,
    comments: &[Comment],
) -> String {
    let path = visible::line(&workspace.env.shorten(entry.path()));
    format!(
        "Please change {path} as follows.\n\n{}\n",
        markdown(reason, comments)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_follows_its_quotation_or_else_stays_inside_the_file() {
        assert_eq!(follow(2..=3, "b\nc", "x\na\nb\nc\nq\nq\nb\n"), Some(3..=4));
        assert_eq!(follow(5..=6, "gone", "a\nb\n"), Some(2..=2));
        assert_eq!(follow(1..=1, "gone", ""), None);
    }
}
