//! Random edits, proposals, decisions and undos on one skill, held against a simple model.

use std::collections::BTreeSet;
use std::path::PathBuf;

use proptest::prelude::*;

use super::decide::{self, Choices};
use super::proposals::{self, Origin};
use super::{Listing, Plan, undo};
use crate::catalog::{Depth, Status, Workspace};
use crate::config::Config;
use crate::snapshot::{Keep, Snapshot};
use crate::sources::Source;
use crate::store::records::Via;
use crate::sys::Env;

/// A version is the number in its one varying file.
type Version = u8;

#[derive(Debug, Clone, Copy)]
enum Move {
    Edit(Version),
    Delete,
    Propose(Version),
    Approve,
    Reject,
    ApproveProposal,
    RejectProposal,
    Undo,
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        3 => (0..4_u8).prop_map(Move::Edit),
        1 => Just(Move::Delete),
        2 => (0..4_u8).prop_map(Move::Propose),
        2 => Just(Move::Approve),
        2 => Just(Move::Reject),
        2 => Just(Move::ApproveProposal),
        1 => Just(Move::RejectProposal),
        3 => Just(Move::Undo),
    ]
}

#[derive(Debug, Clone, Default)]
struct Model {
    disk: Option<Version>,
    /// The latest last.
    trusted: Vec<Version>,
    is_expected: bool,
}

impl Model {
    fn trust(&mut self, version: Version) {
        self.trusted.retain(|other| *other != version);
        self.trusted.push(version);
        (self.disk, self.is_expected) = (Some(version), true);
    }

    fn status(&self) -> Option<Status> {
        match self.disk {
            Some(version) if self.trusted.contains(&version) => Some(Status::Approved),
            Some(_) if self.trusted.is_empty() => Some(Status::New),
            Some(_) => Some(Status::Changed),
            None => (self.is_expected && !self.trusted.is_empty()).then_some(Status::Missing),
        }
    }

    fn reject(&mut self) {
        if matches!(self.status(), Some(Status::Changed | Status::Missing)) {
            self.disk = self.trusted.last().copied();
        } else {
            let gone = self.disk.take();
            self.trusted.retain(|version| Some(*version) != gone);
            self.is_expected = false;
        }
    }
}

struct World {
    workspace: Workspace,
    root: PathBuf,
    model: Model,
    /// For each standing decision: the model before it, and the disk after it if it wrote.
    past: Vec<(Model, Option<Option<Version>>)>,
    replaced: BTreeSet<Version>,
}

fn lay_out(root: &std::path::Path, version: Version) {
    std::fs::create_dir_all(root.join("a")).unwrap();
    std::fs::write(
        root.join("a/SKILL.md"),
        "---\nname: a\ndescription: b\n---\nGo.\n",
    )
    .unwrap();
    std::fs::write(root.join("a/version"), format!("{version}\n")).unwrap();
}

fn version_in(snapshot: &Snapshot) -> Option<Version> {
    snapshot.file("version")?.text()?.trim().parse().ok()
}

impl World {
    fn decide(&mut self, plan: &Plan, writes: bool, change: impl FnOnce(&mut Model)) {
        super::apply(&self.workspace, plan, "", Via::Script).unwrap();
        let before = self.model.clone();
        change(&mut self.model);
        self.replaced.extend(before.disk.filter(|_| writes));
        self.past.push((before, writes.then_some(self.model.disk)));
    }

    fn play(&mut self, next: Move) {
        let workspace = &self.workspace.clone();
        let listing = Listing::read(workspace, Depth::Digest).unwrap();
        let find = |is_proposal: bool| {
            listing
                .entries
                .iter()
                .find(|entry| (entry.status == Status::Proposed) == is_proposal)
        };
        let approve =
            |entry| decide::approve(workspace, &listing.ledger, entry, &Choices::default());
        let reject = |entry| decide::reject(workspace, &listing.ledger, entry).unwrap();
        match (next, find(false), find(true)) {
            (Move::Edit(version), ..) => {
                lay_out(&self.root, version);
                self.model.disk = Some(version);
            }
            (Move::Delete, ..) => {
                crate::sys::fs::remove_tree(&self.root.join("a")).unwrap();
                self.model.disk = None;
            }
            (Move::Propose(version), ..) => {
                lay_out(&workspace.env.home, version);
                let origin = Origin {
                    by: String::new(),
                    reason: String::new(),
                    source: String::new(),
                };
                let drafts = proposals::drafts(
                    workspace,
                    &Source::Path(workspace.env.home.join("a")),
                    &self.root,
                    &origin,
                );
                proposals::submit(workspace, &drafts.unwrap()).unwrap();
            }
            (Move::Approve, Some(entry), _) if entry.status != Status::Approved => {
                self.decide(&approve(entry).unwrap(), false, |model| match model.disk {
                    Some(version) => model.trust(version),
                    None => *model = Model::default(),
                })
            }
            (Move::Reject, Some(entry), _) => self.decide(&reject(entry), true, Model::reject),
            (Move::ApproveProposal, _, Some(entry)) => {
                match version_in(&workspace.snapshot_of(entry).unwrap()) {
                    Some(shown) => {
                        self.decide(&approve(entry).unwrap(), true, |model| model.trust(shown))
                    }
                    None => assert!(approve(entry).is_err(), "a conflict was approved"),
                }
            }
            (Move::RejectProposal, _, Some(entry)) => self.decide(&reject(entry), false, |_| {}),
            (Move::Undo, ..) if !self.past.is_empty() => self.undo(&listing),
            _ => {}
        }
    }

    fn undo(&mut self, listing: &Listing) {
        let last = undo::last_here(&self.workspace, &listing.ledger)
            .unwrap()
            .id;
        let applied = undo::undo(&self.workspace, &listing.ledger, last)
            .and_then(|plan| super::apply(&self.workspace, &plan, "", Via::Script));
        let (before, written) = self.past.last().cloned().unwrap();
        let spares_later_work = written.is_some_and(|left| left != self.model.disk);
        assert_eq!(
            applied.is_ok_and(|applied| applied.decision.is_some()),
            !spares_later_work
        );
        if !spares_later_work {
            self.past.pop();
            self.replaced
                .extend(self.model.disk.filter(|_| written.is_some()));
            self.model = Model {
                disk: if written.is_some() {
                    before.disk
                } else {
                    self.model.disk
                },
                ..before
            };
        }
    }

    fn check(&self) {
        let listing = Listing::read(&self.workspace, Depth::Digest).unwrap();
        let on_disk = crate::catalog::read_if_present(&self.root.join("a"), Keep::All);
        assert_eq!(on_disk.as_ref().and_then(version_in), self.model.disk);
        assert_eq!(
            listing
                .entries
                .iter()
                .map(|entry| entry.status)
                .find(|status| *status != Status::Proposed),
            self.model.status()
        );

        let stored =
            |digest| version_in(&self.workspace.store.snapshot(digest, Keep::All).unwrap());
        let trusted = listing
            .ledger
            .lineages
            .values()
            .flat_map(|lineage| &lineage.trusted);
        assert_eq!(
            trusted
                .filter_map(|trusted| stored(trusted.0))
                .collect::<Vec<_>>(),
            self.model.trusted
        );
        let displaced = listing
            .ledger
            .decisions
            .iter()
            .flat_map(|decision| &decision.actions)
            .filter(|action| action.written.is_some());
        assert_eq!(
            displaced
                .filter_map(|action| stored(action.before?))
                .collect::<BTreeSet<_>>(),
            self.replaced
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn trusted_bytes_always_match_and_nothing_replaced_is_lost(moves in proptest::collection::vec(any_move(), 5..25)) {
        let top = tempfile::tempdir().unwrap();
        let env = Env::confined_to(top.path());
        let root = env.cwd.join(".claude/skills");
        std::fs::create_dir_all(&root).unwrap();
        let workspace = Workspace::new(env, Config::default()).unwrap().viewing(std::slice::from_ref(&root)).unwrap();
        let mut world = World { workspace, root, model: Model::default(), past: Vec::new(), replaced: BTreeSet::new() };
        for next in moves {
            world.play(next);
            world.check();
        }
    }
}
