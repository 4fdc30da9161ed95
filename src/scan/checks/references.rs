//! Whether the files that a skill points at are there, and where they are.

use std::collections::BTreeSet;

use crate::item::markdown::Outline;
use crate::item::{Skill, references};
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::snapshot::{self, archive};
use crate::tree;

pub fn check(inspection: &mut Inspection, source: &Source, outline: &Outline) {
    let (file, snapshot) = (source.file.path, inspection.snapshot);
    if file.contains(archive::SEPARATOR) || tree::dependency_folder(file).is_some() {
        return;
    }
    let is_main = file == inspection.main_file;
    let mut seen = BTreeSet::new();
    for reference in references::find(source.text, outline) {
        // A path in another file's code is as likely to be the user's as the skill's.
        if !(reference.is_link || is_main) || !seen.insert(reference.path.clone()) {
            continue;
        }
        // Agents resolve paths from the skill's top, and Markdown from the file's own folder.
        let beside = snapshot.resolve(&snapshot::join(snapshot::parent(file), &reference.path));
        let as_written = snapshot::join(
            snapshot::parent(file),
            reference.path.trim_start_matches("./"),
        );
        let readings = [
            beside.clone(),
            snapshot.resolve(&reference.path),
            Some(as_written),
        ];
        if let Some(target) = readings
            .into_iter()
            .flatten()
            .find(|target| snapshot.has(target))
        {
            inspection.links.insert((file.into(), target));
            continue;
        }
        let Some(target) = beside else {
            inspection
                .at("reference-outside", source, reference.range)
                .about(&reference.path)
                .add();
            continue;
        };
        let other_case = snapshot
            .entries()
            .keys()
            .find(|path| path.eq_ignore_ascii_case(&target));
        let is_surely_ours = reference.is_link
            || target
                .split('/')
                .next()
                .is_some_and(|folder| snapshot.has(folder));
        // Without such a folder in the skill, a path in code is as likely to be the project's.
        if !is_surely_ours {
            continue;
        }
        inspection
            .at("broken-reference", source, reference.range)
            .about(&reference.path)
            .noting(other_case.map(|path| format!("the file is spelled {path}")))
            .add();
    }
}

/// The specification advises that every document be one step from `SKILL.md`.
pub fn check_depth(inspection: &mut Inspection, skill: &Skill) {
    let is_direct = |target: &str| {
        skill.text.contains(snapshot::base_name(target)) || target == skill.main_file
    };
    let indirect = inspection
        .links
        .iter()
        .map(|(_, target)| target)
        .filter(|target| target.ends_with(".md") && !is_direct(target));
    let indirect: BTreeSet<String> = indirect.cloned().collect();
    if !indirect.is_empty() {
        inspection
            .on_file("reference-too-deep", &skill.main_file)
            .about(crate::text::human::some_of(indirect, 2))
            .add();
    }
}

/// By-products are outside the digest, so they can change after approval without a trace.
pub fn check_by_products(inspection: &mut Inspection, source: &Source) {
    let files = &inspection.snapshot.disk.by_product_files;
    let is_ignore_list = snapshot::base_name(source.file.path).ends_with("ignore");
    if files.is_empty() || is_ignore_list {
        return;
    }
    for marker in [".git", ".DS_Store", "__pycache__"]
        .into_iter()
        .filter(|marker| source.text.contains(marker))
    {
        for file in files {
            let Some(tail) = file
                .find(marker)
                .map(|at| &file[at..])
                .filter(|tail| *tail != ".git")
            else {
                continue;
            };
            if let Some(at) = source.text.find(tail) {
                inspection
                    .at("by-product-reference", source, at..at + tail.len())
                    .about(file)
                    .add();
            }
        }
    }
}
