//! A real project and store, in which each event is played and then compared with the model.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::event::Event;
use super::model::{DisabledBy, DiskChange, Model, Version, Work};
use crate::catalog::{Depth, Entry, Status, Workspace};
use crate::config::Config;
use crate::decide::{self, Choices, roles, undo};
use crate::error::Result;
use crate::intake::Source;
use crate::intake::proposals::{self, Proposer};
use crate::review::Listing;
use crate::snapshot::Snapshot;
use crate::store::records::Via;
use crate::sys::{Env, fs};
use crate::tree::{Location, read_if_present};
use crate::txn::garbage::{self, Request, Retention};
use crate::txn::{self, Plan};

const ROOTS: [&str; 2] = [".claude/skills", ".agents/skills"];

pub struct World {
    workspace: Workspace,
    model: Model,
    /// The decisions that may be undone, each with the model before it.
    past: Vec<(i64, Model, DiskChange)>,
    /// What has left the disk by a decision, and must be in the store.
    replaced: BTreeSet<Version>,
    removed_work: Work,
    /// Numbers the work and the project's names.
    count: usize,
}

fn lay_out(root: &Path, version: Version) {
    std::fs::create_dir_all(root.join("a")).unwrap();
    let text = "---\nname: a\ndescription: b\n---\nGo.\n";
    std::fs::write(root.join("a/SKILL.md"), text).unwrap();
    std::fs::write(root.join("a/version"), format!("{version}\n")).unwrap();
}

fn version_in(snapshot: &Snapshot) -> Option<Version> {
    snapshot.file("version")?.text()?.trim().parse().ok()
}

fn work_in(folder: &Path) -> Work {
    let files = fs::walk(folder).flatten();
    let texts = files
        .filter(|file| file.file_name() == "work")
        .map(|file| std::fs::read_to_string(file.path()).unwrap());
    let text: String = texts.collect();
    text.lines().map(|line| line.parse().unwrap()).collect()
}

impl World {
    pub fn new(top: &Path) -> World {
        let env = Env::confined_to(top);
        for root in ROOTS {
            std::fs::create_dir_all(env.cwd.join(root)).unwrap();
        }
        let world = World {
            workspace: Workspace::new(env, Config::default()).unwrap(),
            model: Model::default(),
            past: Vec::new(),
            replaced: BTreeSet::new(),
            removed_work: Work::new(),
            count: 0,
        };
        let (ledger, others) = (world.listing().ledger, vec!["other".into()]);
        world.apply(roles::save(
            &world.workspace,
            &ledger,
            &[],
            "without",
            others,
        ));
        world
    }

    fn listing(&self) -> Listing {
        Listing::read(&self.workspace, Depth::Digest).unwrap()
    }

    fn root(&self, is_second: bool) -> PathBuf {
        self.workspace.env.cwd.join(ROOTS[usize::from(is_second)])
    }

    fn folder(&self) -> PathBuf {
        self.root(self.model.is_in_second_root).join("a")
    }

    fn apply(&self, plan: Result<Plan>) -> i64 {
        let applied = txn::apply(&self.workspace, &plan.unwrap(), "", Via::Script);
        applied.unwrap().decision.unwrap()
    }

    fn decide(&mut self, plan: Result<Plan>, change: impl FnOnce(&mut Model) -> DiskChange) {
        let (id, before) = (self.apply(plan), self.model.clone());
        let disk_change = change(&mut self.model);
        self.note_what_left(&before, disk_change);
        self.past.push((id, before, disk_change));
    }

    fn note_what_left(&mut self, before: &Model, disk_change: DiskChange) {
        if matches!(disk_change, DiskChange::Wrote(_)) {
            self.replaced.extend(before.disk);
        }
        self.removed_work.extend(&before.work);
        self.removed_work = &self.removed_work - &self.model.work;
    }

    pub fn play(&mut self, event: Event) {
        let (workspace, listing) = (&self.workspace.clone(), self.listing());
        let (ledger, entries) = (&*listing.ledger, &listing.entries);
        let find = |is_proposal: bool| {
            (entries.iter()).find(|entry| (entry.status == Status::Proposed) == is_proposal)
        };
        let approve = |entry| decide::approve(workspace, ledger, entry, &Choices::default());
        let is_live = find(false).is_some_and(|skill| skill.status.is_on_disk());
        // Moving a skill that has an open proposal could leave two skills, which the model lacks.
        let can_leave = ledger.open_proposals().next().is_none();
        let is_enabled = self.model.disabled.is_none();
        match (event, find(false), find(true)) {
            (Event::Edit(version), ..) if is_enabled => {
                lay_out(&self.root(self.model.is_in_second_root), version);
                self.model.disk = Some(version);
            }
            (Event::Delete, ..) if is_enabled => {
                fs::remove_tree(&self.folder()).unwrap();
                (self.model.disk, self.model.work) = (None, Work::new());
            }
            (Event::WriteState, ..) if is_live => {
                self.mark_state();
                self.work("data");
            }
            (Event::Commit, ..) if is_live => self.work(".git"),
            (Event::RenameProject, ..) if can_leave && (is_live || !is_enabled) => self.rename(),
            (Event::Propose(version), ..) if is_enabled => self.propose(version),
            (Event::Approve, Some(skill), _) if skill.status.awaits_decision() => {
                self.decide(approve(skill), Model::approve)
            }
            (Event::Reject, Some(skill), _) if is_enabled => {
                self.decide(decide::reject(workspace, ledger, skill), Model::reject)
            }
            (Event::ApproveProposal, _, Some(proposal)) => {
                match version_in(&workspace.snapshot_of(proposal).unwrap()) {
                    Some(shown) => self.decide(approve(proposal), |model| model.install(shown)),
                    None => assert!(approve(proposal).is_err(), "a conflict was approved"),
                }
            }
            (Event::RejectProposal, _, Some(proposal)) => self
                .decide(decide::reject(workspace, ledger, proposal), |_| {
                    DiskChange::Nothing
                }),
            (Event::Move, Some(skill), _) if is_live && can_leave => {
                let other = self.root(!self.model.is_in_second_root);
                let plan = decide::move_to_root(workspace, ledger, skill, &other);
                self.decide(plan, |model| model.carry(None, true))
            }
            (Event::Disable(by), Some(skill), _) if is_live && can_leave => {
                let plan = match by {
                    DisabledBy::User => decide::disable(workspace, ledger, skill),
                    DisabledBy::Role => roles::switch(workspace, ledger, entries, Some("without")),
                };
                self.decide(plan, |model| model.carry(Some(by), false))
            }
            (Event::Enable, Some(skill), _) if !is_enabled => {
                let plan = match self.model.disabled {
                    Some(DisabledBy::Role) => roles::switch(workspace, ledger, entries, None),
                    _ => decide::enable(workspace, ledger, skill),
                };
                self.decide(plan, |model| model.carry(None, false))
            }
            (Event::Undo, ..) => self.undo(&listing),
            (Event::Gc { drops_history }, ..) => self.gc(drops_history),
            _ => {}
        }
    }

    fn skill(listing: &Listing) -> Option<&Entry> {
        (listing.entries.iter()).find(|entry| entry.status != Status::Proposed)
    }

    /// The model does not cover unmarking state, so earlier decisions are never undone.
    fn mark_state(&mut self) {
        let listing = self.listing();
        let skill = World::skill(&listing).unwrap();
        if skill.state.is_empty() {
            let plan = decide::set_state(&self.workspace, &listing.ledger, skill, "data", true);
            self.apply(plan);
            self.past.clear();
        }
    }

    fn work(&mut self, folder: &str) {
        self.count += 1;
        let folder = self.folder().join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        let mut file = fs::open_private(&folder.join("work")).unwrap();
        writeln!(file, "{}", self.count).unwrap();
        self.model.work.insert(self.count);
    }

    /// A disabled skill keeps its trust, and any other is new until it is adopted.
    fn rename(&mut self) {
        self.count += 1;
        let mut env = self.workspace.env.clone();
        let renamed = env.cwd.with_file_name(format!("project-{}", self.count));
        std::fs::rename(std::mem::replace(&mut env.cwd, renamed), &env.cwd).unwrap();
        self.workspace = Workspace::new(env, Config::default()).unwrap();
        self.past.clear();
        if self.model.disabled.is_none() {
            (self.model.trusted, self.model.is_expected) = (Vec::new(), false);
            self.mark_state();
        }
    }

    fn propose(&self, version: Version) {
        let home = &self.workspace.env.home;
        lay_out(home, version);
        let proposer = Proposer {
            by: String::new(),
            reason: String::new(),
            source: String::new(),
        };
        let (source, root) = (
            Source::Path(home.join("a")),
            self.root(self.model.is_in_second_root),
        );
        let drafts = proposals::drafts(&self.workspace, &source, &root, &proposer);
        proposals::submit(&self.workspace, &drafts.unwrap()).unwrap();
    }

    fn undo(&mut self, listing: &Listing) {
        let Some((id, before, disk_change)) = self.past.last().cloned() else {
            return;
        };
        let has_proposal = listing.ledger.open_proposals().next().is_some();
        if disk_change == DiskChange::Carried && (self.model.disk.is_none() || has_proposal) {
            return;
        }
        let applied = undo::undo(&self.workspace, &listing.ledger, id)
            .and_then(|plan| txn::apply(&self.workspace, &plan, "", Via::Script));
        let undone = self.model.undone(&before, disk_change);
        let is_undone = applied.as_ref().is_ok_and(|one| one.decision.is_some());
        assert_eq!(is_undone, undone.is_some(), "{applied:?}");
        if let Some(undone) = undone {
            let earlier = std::mem::replace(&mut self.model, undone);
            self.note_what_left(&earlier, disk_change);
            self.past.pop();
        }
    }

    fn gc(&mut self, drops_history: bool) {
        let mut retain = Retention::Everything;
        if drops_history {
            retain = Retention::After(i64::MAX);
            self.past.clear();
            self.replaced.clear();
            self.removed_work.clear();
        }
        let request = Request {
            retain,
            unknown: &[],
        };
        let garbage = garbage::collect(&self.workspace, request).unwrap();
        assert!(garbage.unknown.is_empty(), "{:?}", garbage.unknown);
    }

    pub fn check(&self) {
        let (listing, model, store) = (self.listing(), &self.model, &self.workspace.store);
        let skill = World::skill(&listing);
        assert_eq!(skill.map(|skill| skill.status), model.status());

        let on_disk = read_if_present(&Location::new(PathBuf::new(), self.folder()));
        let kept_work = work_in(&store.kept(""));
        assert!(self.removed_work.is_subset(&kept_work));
        if model.disabled.is_some() {
            assert!(on_disk.is_none() && model.work.is_subset(&kept_work));
        } else {
            assert_eq!(on_disk.as_ref().and_then(version_in), model.disk);
            assert_eq!(work_in(&self.folder()), model.work);
        }

        let stored = |digest| version_in(&store.snapshot(digest).ok()?);
        if let Some(skill) = skill {
            let trusted = &listing.ledger.lineage(&skill.identity.lineage).trusted;
            let trusted: Option<BTreeSet<_>> = trusted.iter().map(|one| stored(one.0)).collect();
            assert_eq!(trusted, Some(model.trusted.iter().copied().collect()));
        }
        let actions = (listing.ledger.decisions.iter()).flat_map(|decision| &decision.actions);
        let displaced = actions
            .filter(|action| action.written.is_some())
            .filter_map(|action| stored(action.before?));
        assert!(self.replaced.is_subset(&displaced.collect()));
    }
}
