//! Says in words what a line diff cannot show: renames, links, modes, encodings and binary files.

use super::file_change::{FileChange, file_of};
use crate::snapshot::{Entry, File};
use crate::text::{self, human, invisible};

impl FileChange {
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let renamed_from = self.renamed_from.as_ref();
        remarks.extend(renamed_from.map(|from| format!("renamed from {from}")));
        remarks.extend(link_remark(self));
        let unread = self.new.as_ref().and_then(|entry| entry.unread.as_ref());
        remarks.extend(unread.map(|cause| format!("cannot be read: {cause}")));

        let (old, new) = (file_of(&self.old), file_of(&self.new));
        let was_executable = old.is_some_and(|file| file.executable);
        match (was_executable, new.map(|file| file.executable)) {
            (false, Some(true)) => remarks.push("now executable".into()),
            (true, Some(false)) => remarks.push("no longer executable".into()),
            _ => {}
        }
        if old.map(|file| file.hash) != new.map(|file| file.hash) {
            match (binary_remark(old, new), old.zip(new)) {
                (Some(remark), _) => remarks.push(remark),
                (None, Some((old, new))) => remarks.extend(text_remarks(self, old, new)),
                (None, None) if self.hunks.is_empty() => remarks.push("an empty file".into()),
                (None, None) => {}
            }
            remarks.extend(new.and_then(raw_bytes_remark));
        }
        remarks
    }
}

fn link_remark(change: &FileChange) -> Option<String> {
    let link_of = |entry: &Option<Entry>| entry.as_ref()?.link.clone();
    Some(match (link_of(&change.old), link_of(&change.new)) {
        (None, None) => return None,
        (None, Some(to)) => format!("now a link to {to}"),
        (Some(from), None) => format!("was a link to {from}"),
        (Some(from), Some(to)) if from == to => format!("changed behind its link to {to}"),
        (Some(from), Some(to)) => format!("the link now leads to {to}, not {from}"),
    })
}

/// Sizes and hashes, if either side cannot be shown as text.
fn binary_remark(old: Option<&File>, new: Option<&File>) -> Option<String> {
    let is_text = |file: &File| file.scannable().is_some_and(text::looks_like_text);
    let not_text = new.into_iter().chain(old).find(|file| !is_text(file))?;
    let describe =
        |file: &File| format!("{}, sha256 {}", human::size(file.size), file.hash.short(12));
    let sides: Vec<String> = old.into_iter().chain(new).map(describe).collect();
    let what = match not_text.scannable() {
        Some(_) => "binary",
        None => "too large to show",
    };
    Some(format!("{what}: {}", sides.join(" → ")))
}

fn text_remarks(change: &FileChange, old: &File, new: &File) -> Vec<String> {
    let (old_text, new_text) = (&change.old_text, &change.new_text);
    let has_hunks = !change.hunks.is_empty();
    let only = if has_hunks { "" } else { "only " };
    let mut remarks = Vec::new();
    let encoding = |file: &File| text::decode(file.scannable().unwrap_or_default()).encoding;
    if encoding(old) != encoding(new) {
        remarks.push(format!("{only}the encoding changed"));
    }
    let (before, after) = (line_endings(old_text), line_endings(new_text));
    if before != after {
        remarks.push(format!(
            "{only}line endings changed, from {before} to {after}"
        ));
    } else if !has_hunks && remarks.is_empty() {
        remarks.push("only line endings changed".into());
    }
    let visible = |text: &str| text.replace(|c| invisible::kind_of(c).is_some(), "");
    if has_hunks && visible(old_text) == visible(new_text) {
        remarks.push("only invisible characters changed".into());
    } else if has_hunks && text::one_line(old_text) == text::one_line(new_text) {
        remarks.push("only white space changed".into());
    }
    remarks
}

/// A remark, and not a line among the text, since a file could forge such a line.
fn raw_bytes_remark(file: &File) -> Option<String> {
    let bytes = file.scannable().filter(|bytes| text::is_utf16(bytes))?;
    let line = text::Shown::of(bytes).raw_from?;
    Some(format!(
        "starts as UTF-16, which a shell ignores; its raw bytes follow from line {line}"
    ))
}

fn line_endings(text: &str) -> &'static str {
    match text.matches("\r\n").count() {
        0 => "LF",
        crlf if crlf == text.matches('\n').count() => "CRLF",
        _ => "mixed",
    }
}
