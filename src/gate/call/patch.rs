//! Parses the `*** Begin Patch` format, which Codex and several other clients use.

use std::path::PathBuf;

use super::Action;
use super::edit::{Edit, Hunk};

enum Header {
    Add,
    Update,
    Delete,
    Move,
    MoveTo,
}

pub fn is_patch(text: &str) -> bool {
    text.lines().any(|line| header(line).is_some())
}

/// Clients differ in how much white space they accept, so any amount is accepted.
fn header(line: &str) -> Option<(Header, &str)> {
    let (words, path) = line.trim().strip_prefix("***")?.split_once(':')?;
    let header = match words.split_whitespace().collect::<Vec<_>>()[..] {
        ["Add", "File"] => Header::Add,
        ["Update", "File"] => Header::Update,
        ["Delete", "File"] => Header::Delete,
        ["Move", "File"] => Header::Move,
        ["Move", "to"] => Header::MoveTo,
        _ => return None,
    };
    Some((header, path.trim()))
}

pub fn actions(patch: &str, locate: impl Fn(&str) -> PathBuf) -> Vec<Action> {
    let mut sections: Vec<(Header, &str, Vec<&str>)> = Vec::new();
    for line in patch.lines() {
        match (header(line), sections.last_mut()) {
            (Some((header, path)), _) => sections.push((header, path, Vec::new())),
            (None, Some(section)) if !line.starts_with("***") => section.2.push(line),
            (None, _) => {}
        }
    }
    let mut actions = Vec::new();
    let mut updated = "";
    for (header, path, lines) in sections {
        let change = |path, edit| Action::Change(locate(path), edit);
        let moving = |from, to| {
            let moved = Edit::MoveFrom(locate(from), hunks(&lines));
            [change(to, moved), change(from, Edit::Delete)]
        };
        match (header, path.split_once("->")) {
            (Header::Add, _) => {
                let added = lines.iter().filter_map(|line| line.strip_prefix('+'));
                let content = added.flat_map(|line| [line, "\n"]).collect();
                actions.push(change(path, Edit::Write(content)));
            }
            (Header::Delete, _) => actions.push(change(path, Edit::Delete)),
            (Header::Move, Some((from, to))) => actions.extend(moving(from.trim(), to.trim())),
            (Header::MoveTo, _) => actions.extend(moving(updated, path)),
            _ => {
                updated = path;
                actions.push(change(path, Edit::Patch(hunks(&lines))));
            }
        }
    }
    actions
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

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(text: &str, body: &str) -> Result<Option<String>, String> {
        let patch = format!("*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch");
        match &actions(&patch, |path| path.into())[..] {
            [Action::Change(_, edit)] => edit.apply(Some(text)),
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
    fn a_move_is_a_write_and_a_deletion() {
        for patch in [
            "*** Update File: a\n*** Move to: b",
            "  ***Move  File: a -> b",
        ] {
            let expected = [
                Action::Change("b".into(), Edit::MoveFrom("a".into(), Vec::new())),
                Action::Change("a".into(), Edit::Delete),
            ];
            let found = actions(patch, |path| path.into());
            assert!(found.ends_with(&expected), "{patch}");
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
