//! The files that a skill's Markdown points at.

use std::ops::Range;

use super::markdown::{Kind, Outline};
use crate::snapshot::{File, Snapshot};
use crate::sys::platform::HAS_EXECUTE_BIT;
use crate::text::pattern;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub path: String,
    pub range: Range<usize>,
    /// A Markdown link, rather than a path in code, which may be the project's and not the skill's.
    pub is_link: bool,
}

pub fn find(text: &str, outline: &Outline) -> Vec<Reference> {
    let mut found = Vec::new();
    for (target, range) in &outline.links {
        let path = target.split(['#', '?']).next().unwrap_or_default();
        let is_elsewhere = path.contains(':') || path.starts_with(['/', '~']);
        let is_placeholder = path.contains(['{', '<', '$', '*', '…']) || !path.contains(['.', '/']);
        if !is_elsewhere && !is_placeholder {
            let path = percent_encoding::percent_decode_str(path)
                .decode_utf8_lossy()
                .replace('\\', "/");
            found.push(Reference {
                path,
                range: range.clone(),
                is_link: true,
            });
        }
    }
    let bundled = pattern!(
        r#"(?:^|[\s`"'(=]|(?:SKILL_DIR\}?|\{baseDir\})/)(?:\./)?((?:scripts|references|assets)/[0-9A-Za-z_./-]+\.[A-Za-z][0-9A-Za-z]{0,4})(?:$|[\s`"'),:;])"#
    );
    let fences = outline
        .blocks
        .iter()
        .filter(|block| matches!(block.kind, Kind::Code(_)));
    for code in outline
        .code_spans
        .iter()
        .chain(fences.map(|block| &block.range))
        // A cheap test before the regex: `scripts/`, `references/` and `assets/` all end in `s/`.
        .filter(|code| text[(*code).clone()].contains("s/"))
    {
        for path in bundled
            .captures_iter(&text[code.clone()])
            .filter_map(|found| found.get(1))
        {
            let range = code.start + path.start()..code.start + path.end();
            found.push(Reference {
                path: path.as_str().into(),
                range,
                is_link: false,
            });
        }
    }
    found
}

/// Scripts that `text` runs by their path alone, though they lack the executable bit.
pub fn scripts_missing_execute_bit<'s>(
    snapshot: &'s Snapshot,
    text: &str,
) -> Vec<(&'s str, Range<usize>)> {
    let starts_a_command = pattern!(
        r#"(?:^[ \t]*(?:\$ )?|[Rr]un `|&& |\$\()"?(?:\./|[$<{][0-9A-Za-z_{}<>-]+/)?$|`\./$"#
    );
    let call_of = |path: &str| {
        let mut mentions = text.match_indices(path).map(|(at, _)| at..at + path.len());
        mentions.find(|mention| {
            let before =
                &text[text.floor_char_boundary(mention.start.saturating_sub(80))..mention.start];
            let (line, after) = (
                before.rsplit('\n').next().unwrap_or_default(),
                &text[mention.end..],
            );
            // A path alone on its line is as likely to be a listing of files.
            let is_listed =
                line.trim().is_empty() && !pattern!(r#"^ (?:--?[a-z]|[<"\\$])"#).is_match(after);
            starts_a_command.is_match(line)
                && !is_listed
                && !after.starts_with(char::is_alphanumeric)
        })
    };
    let is_script = |file: &File| {
        file.scannable()
            .is_some_and(|bytes| bytes.starts_with(b"#!"))
    };
    (snapshot.files())
        .filter(|(_, file)| HAS_EXECUTE_BIT && !file.executable && is_script(file))
        .filter_map(|(path, _)| Some((path, call_of(path)?)))
        .collect()
}
