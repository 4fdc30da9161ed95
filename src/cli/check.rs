//! `check`: scans skills, optionally asks a model too, and prints in one of several formats.

use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressIterator;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::args::{Check, CheckFormat};
use super::list_and_show::{no_skills_message, sorted};
use super::{output, progress};
use crate::advisor::{Advisor, Answer};
use crate::catalog::{Catalog, Entry, Status, Workspace, configs};
use crate::error::Result;
use crate::item::ItemKind;
use crate::report::{self, markdown::Section};
use crate::review::brief;
use crate::scan::{Finding, Severity};
use crate::sys::fs;
use crate::team::since;

pub enum Outcome {
    Passed,
    ReachedThreshold,
    /// The findings were printed, but the opinion that was asked for is missing.
    ModelFailed,
}

struct Checked<'a> {
    workspace: &'a Workspace,
    catalog: &'a Catalog,
    skills: Vec<&'a Entry>,
    others: Vec<&'a Entry>,
    /// The skills that a branch has removed.
    removed: Vec<&'a Entry>,
    answers: Vec<(&'a Entry, Answer)>,
    floor: Severity,
}

pub fn check(workspace: &Workspace, options: &Check) -> Result<Outcome> {
    let paths = &options.view.paths;
    let branch = (options.since.as_ref())
        .map(|revision| since::open(workspace, revision, paths))
        .transpose()?;
    let mut view = match &branch {
        Some(branch) => branch.workspace.clone(),
        None => workspace.viewing(paths)?,
    };
    view.uses_cache = false;
    let model = &mut view.config.model;
    model.name.clone_from(&options.model);
    model.url = options.model_url.clone().unwrap_or(model.url.clone());

    let catalog = progress::scan_all(&view)?;
    if !paths.is_empty() {
        let removed_roots = branch.as_ref().map(|branch| &branch.removed_roots[..]);
        let is_removed = |root: &Path| removed_roots.into_iter().flatten().any(|gone| gone == root);
        catalog.discovery.check_roots_were_read(is_removed)?;
    }
    let entries = entries_of(&view, &catalog)?;
    let removed = match branch {
        Some(_) => catalog.absent(&view),
        None => Vec::new(),
    };
    let (skills, others) = sorted(&entries);
    let checked = Checked {
        answers: ask_model(&view, &skills),
        floor: lowest_severity_shown(options, skills.len()),
        workspace: &view,
        catalog: &catalog,
        skills,
        others,
        removed: <[_; 2]>::from(sorted(&removed)).concat(),
    };
    checked.print(options)?;

    let answers = checked.answers.iter();
    let mut failures: Vec<_> = answers
        .filter_map(|(_, answer)| answer.error.as_ref())
        .collect();
    failures.dedup_by_key(|error| &error.message);
    failures.iter().for_each(|error| output::error(error));
    let mut findings = entries.iter().flat_map(|entry| &entry.report.findings);
    Ok(
        match findings.any(|finding| finding.fails(options.fail_on)) {
            true => Outcome::ReachedThreshold,
            false if failures.is_empty() => Outcome::Passed,
            false => Outcome::ModelFailed,
        },
    )
}

fn entries_of(view: &Workspace, catalog: &Catalog) -> Result<Vec<Entry>> {
    let mut entries = catalog.present(view);
    if view.since.is_some() {
        entries = since::only_changes(view, entries)?;
    }
    for config in entries
        .iter_mut()
        .filter(|entry| entry.kind() == ItemKind::Config)
    {
        configs::locate_in_file(view, config);
    }
    Ok(entries)
}

fn lowest_severity_shown(options: &Check, skill_count: usize) -> Severity {
    // An author checking one skill wants minor findings too; someone checking many does not.
    match (options.all, skill_count) {
        (true, _) => Severity::Info,
        (false, 0 | 1) => Severity::Low.min(options.fail_on),
        (false, _) => Severity::Medium.min(options.fail_on),
    }
}

fn ask_model<'a>(view: &Workspace, skills: &[&'a Entry]) -> Vec<(&'a Entry, Answer)> {
    if view.config.model.name.is_none() {
        return Vec::new();
    }
    let advisor = Advisor::new(view);
    let bar = progress::bar_of("Asking the model", skills.len(), "skills");
    bar.tick();
    let asking = skills.iter().progress_with(bar.clone());
    let answers = asking.map(|entry| (*entry, advisor.ask(entry))).collect();
    bar.finish_and_clear();
    answers
}

impl Checked<'_> {
    fn all(&self) -> Vec<&Entry> {
        [&self.skills[..], &self.others[..]].concat()
    }

    /// With `--since`, only the files with new findings, and only those findings.
    fn mcp_configs(&self) -> Vec<Entry> {
        let mut files = self.catalog.mcp_configs(self.workspace);
        if self.workspace.since.is_some() {
            for file in &mut files {
                let path = fs::real_path(file.path());
                let holders = self
                    .others
                    .iter()
                    .filter(|item| path.starts_with(item.path()));
                let new: Vec<&Finding> = holders.flat_map(|item| &item.report.findings).collect();
                let findings = &mut Arc::make_mut(&mut file.report).findings;
                findings.retain(|finding| new.iter().any(|one| one.id == finding.id));
            }
            files.retain(|file| !file.report.findings.is_empty());
        }
        files
    }

    fn answer_for(&self, entry: &Entry) -> Option<&Answer> {
        let found = self.answers.iter().find(|(asked, _)| asked.id == entry.id);
        found.map(|(_, answer)| answer)
    }

    fn print(&self, options: &Check) -> Result<()> {
        let (workspace, all, format) = (self.workspace, self.all(), options.format);
        if format != CheckFormat::Json {
            let notes = self.catalog.discovery.notes.iter();
            notes.for_each(|note| output::note(note));
        }
        // CI reads these two formats, and a model's opinion must not fail a build.
        if matches!(format, CheckFormat::Sarif | CheckFormat::Github) {
            output::to_stderr(&report::opinion::text(&self.answers));
        }
        output::text(&match format {
            CheckFormat::Text => self.text(),
            CheckFormat::Json => report::json::document(self.to_json()),
            CheckFormat::Markdown => self.markdown()?,
            CheckFormat::Sarif => {
                report::sarif::log(workspace, &all, options.all || !output::is_for_github())
            }
            CheckFormat::Github => {
                let floor = self.floor.min(Severity::Low);
                return output::annotations(&report::github::annotations(
                    &workspace.env,
                    &all,
                    floor,
                ));
            }
        })
    }

    fn text(&self) -> String {
        let all = self.all();
        let revision = (self.workspace.since.as_ref()).map(|since| report::safe(&since.revision));
        let moves = report::team::links_and_removals_text(self.workspace, &all, &self.removed);
        let lead = match (revision, all.is_empty()) {
            (None, true) => return no_skills_message(self.workspace),
            (Some(revision), true) => {
                return format!("No skill is new or changed since {revision}.\n{moves}");
            }
            (Some(revision), false) => format!("Only what is new since {revision}:\n{moves}"),
            (None, false) => String::new(),
        };
        let findings = report::findings::check(&self.workspace.env, &all, self.floor);
        lead + &findings + &report::opinion::text(&self.answers)
    }

    fn to_json(&self) -> Value {
        let with_opinion = |entry: &&Entry| {
            let mut checked = report::json::checked(entry);
            if entry.status != Status::Config {
                let first = self.workspace.read_first(entry);
                checked = report::json::merged(checked, report::json::read_first(&first));
            }
            if let Some(answer) = self.answer_for(entry) {
                checked["model"] = report::opinion::to_json(answer);
            }
            if let Some(since) = &self.workspace.since {
                let links = since.new_links.get(entry.path()).into_iter().flatten();
                checked["new_links"] = links.map(|link| report::json::path(link)).collect();
            }
            checked
        };
        let removed = self
            .removed
            .iter()
            .map(|entry| report::team::removed_json(entry));
        let each =
            |entries: &[&Entry]| Value::Array(entries.par_iter().map(with_opinion).collect());
        // `json!` would copy the lists, which are most of the output.
        let configs = self.mcp_configs();
        let lists = [
            ("skills", each(&self.skills)),
            ("others", each(&self.others)),
            ("configs", each(&Vec::from_iter(&configs))),
        ];
        let totals = json!(report::findings::Totals::of(&self.all()));
        let rest = json!({
            "removed": removed.collect::<Value>(),
            "summary": report::json::merged(totals, json!({ "configs": configs.len() })),
        "notes": self.catalog.discovery.notes,
        });
        report::json::merged(Value::from_iter(lists), rest)
    }

    fn markdown(&self) -> Result<String> {
        let workspace = self.workspace;
        let is_branch = workspace.since.is_some();
        let mut sections = Vec::new();
        for entry in self.all().into_iter().chain(self.removed.iter().copied()) {
            let facts = match is_branch && matches!(entry.status, Status::New | Status::Changed) {
                true => brief::of(workspace, &self.catalog.ledger, entry)?.facts,
                false => Vec::new(),
            };
            sections.push(Section {
                entry,
                facts,
                answer: self.answer_for(entry),
            });
        }
        Ok(report::markdown::summary(workspace, sections, self.floor))
    }
}
