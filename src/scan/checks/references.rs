//! Checks that the files that a skill refers to exist, and are inside it.

use std::collections::BTreeSet;

use crate::item::markdown::Outline;
use crate::item::{Skill, references};
use crate::scan::Severity;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::{self, archive};
use crate::text::pattern;
use crate::tree;

pub fn check(scan: &mut Scan, source: &Source, outline: &Outline) {
    let (file, snapshot) = (source.file.path, scan.snapshot);
    if file.contains(archive::SEPARATOR) || tree::dependency_folder(file).is_some() {
        return;
    }
    let is_main = file == scan.main_file;
    let mut seen = BTreeSet::new();
    for reference in references::find(source.text, outline) {
        // Outside `SKILL.md`, a path in inline code may belong to the user's project.
        if !(reference.is_link || is_main) || !seen.insert(reference.path.clone()) {
            continue;
        }
        // Agents resolve paths from the skill's top, and Markdown from the file's own folder.
        let folder = snapshot::parent(file);
        let beside = snapshot.resolve(&snapshot::join(folder, &reference.path));
        let from_top = snapshot.resolve(&reference.path);
        let as_written = snapshot::join(folder, reference.path.trim_start_matches("./"));
        let mut targets = beside
            .clone()
            .into_iter()
            .chain(from_top)
            .chain([as_written]);
        if let Some(target) = targets.find(|target| snapshot.has(target)) {
            scan.links.insert((file.into(), target));
            continue;
        }
        let Some(target) = beside else {
            scan.flag("reference-outside", source, reference.range)
                .detail(&reference.path)
                .add();
            continue;
        };
        // Without such a folder in the skill, a path in code is as likely to be the project's.
        let top_folder = target.split('/').next().unwrap_or_default();
        if !reference.is_link && !snapshot.has(top_folder) {
            if top_folder == "scripts" {
                scan.flag("script-missing", source, reference.range)
                    .detail(&reference.path)
                    .add();
            }
            continue;
        }
        let mut paths = snapshot.entries().keys();
        let other_case = paths.find(|path| path.eq_ignore_ascii_case(&target));
        scan.flag("broken-reference", source, reference.range)
            .detail(&reference.path)
            .note(other_case.map(|path| format!("the file is spelled {path}")))
            .add();
    }
}

/// The specification advises that every document be one step from `SKILL.md`.
pub fn check_depth(scan: &mut Scan, skill: &Skill) {
    let is_direct = |target: &str| {
        skill.text.contains(snapshot::base_name(target)) || target == skill.main_file
    };
    let indirect = scan
        .links
        .iter()
        .map(|(_, target)| target)
        .filter(|target| target.ends_with(".md") && !is_direct(target));
    let indirect: BTreeSet<String> = indirect.cloned().collect();
    if !indirect.is_empty() {
        scan.flag_file("reference-too-deep", &skill.main_file)
            .detail(crate::text::human::some_of(indirect, 2))
            .add();
    }
}

/// Flags references to files such as `.git/…`, which the digest omits and so can change unreviewed.
pub fn check_by_products(scan: &mut Scan, source: &Source) {
    let files = &scan.snapshot.disk.by_product_files;
    let name = snapshot::base_name(source.file.path);
    // A package's `RECORD` lists the bytecode that its installer wrote.
    let is_record = name == "RECORD" && snapshot::parent(source.file.path).ends_with(".dist-info");
    if files.is_empty() || name.ends_with("ignore") || is_record {
        return;
    }
    let markers = [".git", ".DS_Store", "__pycache__"].into_iter();
    for marker in markers.filter(|marker| source.text.contains(marker)) {
        for file in files {
            if let Some(tail) = file.find(marker).map(|at| &file[at..])
                && tail != ".git"
                && let Some(at) = source.text.find(tail)
            {
                // Every repository has these, so the text is more likely about the user's.
                let is_gits_own = pattern!(r"^\.git/(?:config|HEAD|index|packed-refs|info/exclude|refs/|logs/|hooks/.*\.sample$)").is_match(tail);
                scan.flag("by-product-reference", source, at..at + tail.len())
                    .severity(if is_gits_own {
                        Severity::Medium
                    } else {
                        Severity::High
                    })
                    .detail(file)
                    .add();
            }
        }
    }
}
