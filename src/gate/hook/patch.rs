//! The `*** Begin Patch` format, which Codex brought and other clients took up.

use std::path::PathBuf;

use super::act::{Act, Edit};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// A line, named after `@@`, that the hunk comes after.
    anchor: String,
    old: Vec<String>,
    new: Vec<String>,
}

pub fn is_patch(text: &str) -> bool {
    text.lines().any(|line| header(line).is_some())
}

/// Clients differ in how much white space they forgive, so all of it is forgiven.
fn header(line: &str) -> Option<(&'static str, &str)> {
    let (words, path) = line.trim().strip_prefix("***")?.split_once(':')?;
    let known = [
        "Add File",
        "Update File",
        "Delete File",
        "Move File",
        "Move to",
    ];
    let is_it = |known: &&str| known.split(' ').eq(words.split_whitespace());
    Some((known.into_iter().find(is_it)?, path.trim()))
}

pub fn acts(patch: &str, locate: impl Fn(&str) -> PathBuf) -> Vec<Act> {
    let mut sections: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for line in patch.lines() {
        match (header(line), sections.last_mut()) {
            (Some((verb, path)), _) => sections.push((verb, path, Vec::new())),
            (None, Some(section)) if !line.starts_with("***") => section.2.push(line),
            (None, _) => {}
        }
    }
    let mut acts = Vec::new();
    let mut updated = "";
    for (verb, path, lines) in sections {
        let change = |path, edit| Act::Change(locate(path), edit);
        let moving = |from, to| {
            let arrival = Edit::MoveFrom(locate(from), hunks(&lines));
            [change(to, arrival), change(from, Edit::Delete)]
        };
        match (verb, path.split_once("->")) {
            ("Add File", _) => {
                let added = lines.iter().filter_map(|line| line.strip_prefix('+'));
                let content = added.flat_map(|line| [line, "\n"]).collect();
                acts.push(change(path, Edit::Write(content)));
            }
            ("Delete File", _) => acts.push(change(path, Edit::Delete)),
            ("Move File", Some((from, to))) => acts.extend(moving(from.trim(), to.trim())),
            ("Move to", _) => acts.extend(moving(updated, path)),
            _ => {
                updated = path;
                acts.push(change(path, Edit::Patch(hunks(&lines))));
            }
        }
    }
    acts
}

fn hunks(lines: &[&str]) -> Vec<Hunk> {
    let mut done = Vec::new();
    let mut hunk = Hunk::default();
    for line in lines {
        if let Some(anchor) = line.strip_prefix("@@") {
            done.push(std::mem::take(&mut hunk));
            hunk.anchor = anchor.trim_end_matches('@').trim().into();
            continue;
        }
        let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
        hunk.old
            .extend((!line.starts_with('+')).then(|| text.into()));
        hunk.new
            .extend((!line.starts_with('-')).then(|| text.into()));
    }
    done.push(hunk);
    done.retain(|hunk| *hunk != Hunk::default());
    done
}

pub fn apply(text: &str, hunks: &[Hunk]) -> Result<String, String> {
    if hunks.is_empty() {
        return Ok(text.into());
    }
    let mut lines: Vec<&str> = text.lines().collect();
    let mut from = 0;
    for hunk in hunks {
        let is_anchor = |line: &&str| !hunk.anchor.is_empty() && line.trim() == hunk.anchor;
        from += lines[from..].iter().position(is_anchor).unwrap_or(0);
        let start = match &hunk.old[..] {
            [] if hunk.new.is_empty() => continue,
            [] => lines.len(),
            old => from + find(&lines[from..], old).ok_or("the patch's lines are not there")?,
        };
        lines.splice(
            start..start + hunk.old.len(),
            hunk.new.iter().map(String::as_str),
        );
        from = start + hunk.new.len();
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(lines.into_iter().flat_map(|line| [line, ending]).collect())
}

/// Exactly if possible, and otherwise apart from white space, as the clients do.
fn find(lines: &[&str], wanted: &[String]) -> Option<usize> {
    let views: [fn(&str) -> &str; 2] = [|line| line, str::trim];
    views.into_iter().find_map(|view| {
        let is_same = |window: &[&str]| window.iter().zip(wanted).all(|(a, b)| view(a) == view(b));
        lines.windows(wanted.len()).position(is_same)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(text: &str, body: &str) -> Result<Option<String>, String> {
        let patch = format!("*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch");
        match &acts(&patch, |path| path.into())[..] {
            [Act::Change(_, edit)] => edit.apply(Some(text)),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_hunk_applies_after_its_anchor() {
        let result = patched("one\nx\ntwo\nx\n", "@@ two\n-x\n+y\n@@\n+end");
        assert_eq!(result.unwrap().unwrap(), "one\nx\ntwo\ny\nend\n");
        assert!(patched("one\n", "@@\n-two\n+three").is_err());
    }

    #[test]
    fn a_move_is_an_arrival_and_a_deletion() {
        for patch in [
            "*** Update File: a\n*** Move to: b",
            "  ***Move  File: a -> b",
        ] {
            let expected = [
                Act::Change("b".into(), Edit::MoveFrom("a".into(), Vec::new())),
                Act::Change("a".into(), Edit::Delete),
            ];
            assert!(
                acts(patch, |path| path.into()).ends_with(&expected),
                "{patch}"
            );
        }
    }

    proptest::proptest! {
        #[test]
        fn added_lines_arrive(text in "([ab ]?\n){0,6}", body in "((@@ ?|[-+ é])?[ab]?\n){0,8}") {
            let result = patched(&text, &format!("{body}+new"));
            proptest::prop_assert!(result.is_err() || result.unwrap().unwrap().contains("new\n"));
        }
    }
}
