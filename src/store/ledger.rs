//! The state derived from the stored decisions: trust, rejections, accepted findings and each
//! proposal's outcome.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::kept_folders::KeptRenames;
use super::records::{Action, Decision, Effect, Kind, Level, Proposal, RoleChange};
use crate::item::ItemKind;
use crate::item::origin::Origin;
use crate::snapshot::Digest;
use crate::tree::Location;

/// What has been decided about one skill, across all its versions and locations.
#[derive(Debug, Clone, Default)]
pub struct Lineage {
    pub name: String,
    /// The trusted versions, oldest first.
    pub trusted: Vec<(Digest, Level)>,
    /// Where the skill is expected to be.
    pub locations: Vec<Location>,
    /// The reason for each accepted finding, by its id.
    pub accepted: HashMap<String, String>,
    /// Paths that the skill writes into itself.
    pub state: Vec<String>,
    /// Where it came from, when it was last trusted with an origin.
    pub origin: Option<Arc<Origin>>,
    /// When the last pairing on it ends, or ended.
    pub paired_until: Option<i64>,
    /// The versions that were approved although some of their change was never on screen.
    approved_unread: Vec<Digest>,
}

impl Lineage {
    pub fn level_of(&self, digest: Digest) -> Option<Level> {
        self.trusted
            .iter()
            .find(|trusted| trusted.0 == digest)
            .map(|trusted| trusted.1)
    }

    /// Whether a person approved this version, and saw all of its change.
    pub fn was_read(&self, digest: Digest) -> bool {
        self.level_of(digest) == Some(Level::Approved) && !self.approved_unread.contains(&digest)
    }

    /// Reading an update does not read the text that it leaves alone.
    pub fn has_unread_text(&self) -> bool {
        self.trusted
            .iter()
            .any(|(digest, _)| !self.was_read(*digest))
    }

    /// When the pairing on it ends, if one is under way.
    pub fn pairing_end(&self) -> Option<i64> {
        self.paired_until.filter(|until| *until > crate::sys::now())
    }

    pub fn latest(&self) -> Option<Digest> {
        self.trusted.last().map(|trusted| trusted.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub at: i64,
    pub reason: String,
    pub is_still_live: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Outcome<'a> {
    Open,
    Superseded(i64),
    /// Its bytes were installed and trusted some other way.
    Fulfilled,
    /// With the action that closed it.
    Decided(&'a Decision, &'a Action),
}

impl Outcome<'_> {
    pub fn is_approval(self) -> bool {
        match self {
            Outcome::Open | Outcome::Superseded(_) => false,
            Outcome::Fulfilled => true,
            Outcome::Decided(decision, _) => {
                !matches!(decision.kind, Kind::Note | Kind::Revise) && !decision.rejects()
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Outcome::Open => "open",
            Outcome::Superseded(_) => "superseded",
            Outcome::Fulfilled => "fulfilled",
            Outcome::Decided(decision, _) if decision.kind == Kind::Note => "noted",
            Outcome::Decided(decision, _) if decision.kind == Kind::Revise => "changes-requested",
            Outcome::Decided(decision, _) if decision.rejects() => "rejected",
            Outcome::Decided(_, action) if action.effects.contains(&Effect::InPart) => {
                "approved-in-part"
            }
            Outcome::Decided(..) => "approved",
        }
    }
}

/// A disabled skill.
#[derive(Debug, Clone)]
pub struct DisabledSkill {
    /// The action that disabled it.
    pub action: Action,
    pub by_role: bool,
}

impl DisabledSkill {
    /// Whether `action` enables or forgets this skill. Another skill arriving at its path does not
    /// count, since the kept folder may be the only copy of this one.
    fn is_ended_by(&self, kind: Kind, action: &Action, kept_renames: &KeptRenames) -> bool {
        let returned = (action.written.as_ref()).and_then(|written| written.returned.as_ref());
        match self.action.kept().filter(|_| kind != Kind::Forget) {
            Some(kept) => returned
                .is_some_and(|name| kept_renames.latest(name).0 == kept_renames.latest(kept).0),
            None => action.location.path == self.action.location.path,
        }
    }
}

#[derive(Debug, Default)]
pub struct Ledger {
    /// Oldest first, undone ones included.
    pub decisions: Vec<Decision>,
    pub proposals: Vec<Proposal>,
    pub lineages: BTreeMap<String, Lineage>,
    /// Oldest first. Several may have had one path.
    pub disabled: Vec<DisabledSkill>,
    /// Each role's name patterns.
    pub roles: BTreeMap<String, Vec<String>>,
    pub active_role: Option<String>,
    /// For each undone decision, the id of the undo.
    undone_by: HashMap<i64, i64>,
    kept_renames: KeptRenames,
    /// The lineage id for each of `Identity::anchors`.
    anchors: HashMap<String, String>,
    rejections: HashMap<Digest, Rejection>,
    superseded: HashMap<i64, i64>,
    /// The proposals that the store records as superseded. `superseded` also has derived ones.
    replaced: HashSet<i64>,
    closed_by: HashMap<i64, i64>,
    fulfilled_by: HashMap<i64, i64>,
    trusted_at: OnceLock<HashMap<Digest, (PathBuf, Level)>>,
    /// The lineage that each link last led to.
    routes: HashMap<PathBuf, String>,
    /// In a store from a release that reviewed only skills, when another kind was first decided on.
    first_covered: Option<i64>,
}

impl Ledger {
    pub(super) fn new(
        mut decisions: Vec<Decision>,
        proposals: Vec<Proposal>,
        superseded: HashMap<i64, i64>,
    ) -> Ledger {
        decisions.iter_mut().for_each(Decision::shrink_to_fit);
        let mut ledger = Ledger {
            replaced: superseded.keys().copied().collect(),
            superseded,
            kept_renames: KeptRenames::of(&mut decisions),
            ..Ledger::default()
        };
        // Newest first, because an undo that was itself undone takes nothing back.
        for decision in decisions.iter().rev() {
            if let Some(undone) = decision.undoes
                && ledger.undone_by(decision.id).is_none()
            {
                ledger.undone_by.insert(undone, decision.id);
            }
        }
        for decision in &decisions {
            for action in &decision.actions {
                ledger.apply_action(decision, action);
            }
            match decision.role.clone() {
                _ if ledger.undone_by(decision.id).is_some() => {}
                Some(RoleChange::Save { name, patterns }) => {
                    _ = ledger.roles.insert(name, patterns)
                }
                Some(RoleChange::Delete { name }) => _ = ledger.roles.remove(&name),
                Some(RoleChange::Switch { name }) => ledger.active_role = name,
                None => {}
            }
        }
        ledger.decisions = decisions;
        if ledger
            .decisions
            .first()
            .is_some_and(|first| !first.knows_all_kinds)
        {
            let is_on_other_kind = |one: &&Decision| {
                one.actions
                    .iter()
                    .any(|action| action.location.kind != ItemKind::Skill)
            };
            let first = ledger.in_force().filter(is_on_other_kind).last();
            ledger.first_covered = Some(first.map_or(i64::MAX, |first| first.at));
        }
        // An undo can reopen a proposal after a newer one was made for the same skill.
        let mut newest_open = HashMap::new();
        for Proposal { id, location, .. } in proposals.iter().rev() {
            if matches!(ledger.outcome(*id), Outcome::Open) {
                let newest = *newest_open.entry(&location.path).or_insert(*id);
                if newest != *id {
                    ledger.superseded.insert(*id, newest);
                }
            }
        }
        ledger.proposals = proposals;
        ledger
    }

    /// The ledger as it would be once a decision is undone.
    pub fn if_undone(&self, id: i64) -> Ledger {
        let undo = self.decision(id).map(|decision| Decision {
            id: self.last_id() + 1,
            undoes: Some(id),
            actions: Vec::new(),
            role: None,
            ..decision.clone()
        });
        let mut superseded = self.superseded.clone();
        superseded.retain(|older, _| self.replaced.contains(older));
        let decisions = self.decisions.iter().cloned().chain(undo);
        Ledger::new(decisions.collect(), self.proposals.clone(), superseded)
    }

    fn apply_action(&mut self, decision: &Decision, action: &Action) {
        let id = &action.identity.lineage;
        for anchor in &action.identity.anchors {
            self.anchors.insert(anchor.clone(), id.clone());
        }
        for link in &action.location.links {
            self.routes.insert(link.path.clone(), id.clone());
        }
        if action.location.route != action.location.path {
            self.routes
                .insert(action.location.route.clone(), id.clone());
        }
        let lineage = self.lineages.entry(id.clone()).or_default();
        lineage.name.clone_from(&action.name);
        if self.undone_by.contains_key(&decision.id) {
            return;
        }
        for effect in &action.effects {
            if matches!(
                effect,
                Effect::Trust { .. }
                    | Effect::Vacate
                    | Effect::Forget
                    | Effect::Disable { .. }
                    | Effect::Expect
            ) {
                (self.disabled).retain(|disabled| {
                    !disabled.is_ended_by(decision.kind, action, &self.kept_renames)
                });
                lineage.locations.retain(|location| {
                    location.path != action.location.path && location.route != action.location.route
                });
            }
            if matches!(decision.kind, Kind::Approve | Kind::Reject) {
                lineage.paired_until = None;
            }
            match effect {
                Effect::Pair { until } => lineage.paired_until = Some(*until),
                Effect::Trust { digest, level } => {
                    let level = lineage
                        .level_of(*digest)
                        .map_or(*level, |earlier| earlier.max(*level));
                    lineage.trusted.retain(|trusted| trusted.0 != *digest);
                    // Saves memory: most lineages need one slot, and `push` would allocate four.
                    lineage.trusted.reserve_exact(1);
                    lineage.locations.reserve_exact(1);
                    lineage.trusted.push((*digest, level));
                    lineage.locations.push(action.location.clone());
                    lineage
                        .approved_unread
                        .extend(action.is_unread.then_some(*digest));
                    lineage.origin = action.origin.clone().or(lineage.origin.take());
                    self.rejections.remove(digest);
                }
                Effect::Reject { digest } => {
                    // Turning a proposal down says nothing about what is installed.
                    let closes = |effect: &Effect| matches!(effect, Effect::Close { .. });
                    if !action.effects.iter().any(closes) {
                        lineage.trusted.retain(|trusted| trusted.0 != *digest);
                    }
                    let rejection = Rejection {
                        at: decision.at,
                        reason: decision.reason.clone(),
                        is_still_live: action.effects.contains(&Effect::StillLive),
                    };
                    self.rejections.insert(*digest, rejection);
                }
                Effect::Disable { by_role } => {
                    let mut disabled = DisabledSkill {
                        action: action.clone(),
                        by_role: *by_role,
                    };
                    if let Some(kept) = action.kept() {
                        disabled.action.before = self.kept_renames.latest(kept).1.or(action.before);
                    }
                    self.disabled.push(disabled);
                }
                Effect::Expect if !lineage.trusted.is_empty() => {
                    lineage.locations.push(action.location.clone())
                }
                Effect::Forget if lineage.locations.is_empty() => lineage.trusted.clear(),
                Effect::Fulfil { proposal } => _ = self.fulfilled_by.insert(*proposal, decision.id),
                Effect::Close { proposal } => _ = self.closed_by.insert(*proposal, decision.id),
                Effect::Accept { finding, .. } => {
                    let reason = decision.reason.clone();
                    lineage.accepted.insert(finding.clone(), reason);
                }
                Effect::MarkState { path } => lineage.state.push(path.clone()),
                Effect::UnmarkState { path } => lineage.state.retain(|marked| marked != path),
                Effect::Vacate
                | Effect::Expect
                | Effect::Forget
                | Effect::StillLive
                | Effect::InPart
                | Effect::SendBack { .. }
                | Effect::Note { .. } => {}
            }
        }
    }

    /// The current name under `kept/` of the folder that a decision kept as `name`.
    pub fn kept_as<'a>(&'a self, name: &'a str) -> &'a str {
        self.kept_renames.latest(name).0
    }

    pub fn lineage_at(&self, anchor: &str) -> Option<&String> {
        self.anchors.get(anchor)
    }

    pub fn lineage_linked_from(&self, link: &Path) -> Option<&String> {
        self.routes.get(link)
    }

    /// Whether an item that is not a skill was here, unreviewed, before an upgrade brought it into view.
    pub fn predates_coverage(&self, modified: i64) -> bool {
        self.first_covered.is_some_and(|first| modified <= first)
    }

    /// An empty lineage is returned for a skill that has no decisions.
    pub fn lineage(&self, id: &str) -> &Lineage {
        static UNKNOWN: std::sync::LazyLock<Lineage> = std::sync::LazyLock::new(Lineage::default);
        self.lineages.get(id).unwrap_or(&UNKNOWN)
    }

    /// Every location at which a trusted skill should be.
    pub fn expected_locations(&self) -> impl Iterator<Item = &Location> {
        self.lineages.values().flat_map(|one| &one.locations)
    }

    /// A path where this version is trusted, in any lineage.
    pub fn trusted_at(&self, digest: Digest) -> Option<&(PathBuf, Level)> {
        let index = || {
            let mut index = HashMap::new();
            for lineage in self.lineages.values() {
                let Some(location) = lineage.locations.last() else {
                    continue;
                };
                for (digest, level) in &lineage.trusted {
                    index.insert(*digest, (location.path.clone(), *level));
                }
            }
            index
        };
        self.trusted_at.get_or_init(index).get(&digest)
    }

    pub fn rejection(&self, digest: Digest) -> Option<&Rejection> {
        self.rejections.get(&digest)
    }

    pub fn decision(&self, id: i64) -> Option<&Decision> {
        self.decisions
            .binary_search_by_key(&id, |decision| decision.id)
            .ok()
            .map(|index| &self.decisions[index])
    }

    pub fn last_id(&self) -> i64 {
        self.decisions.last().map_or(0, |decision| decision.id)
    }

    pub fn undone_by(&self, id: i64) -> Option<i64> {
        self.undone_by.get(&id).copied()
    }

    /// The decisions still in force, newest first: neither undone nor undos themselves.
    pub fn in_force(&self) -> impl Iterator<Item = &Decision> {
        self.decisions
            .iter()
            .rev()
            .filter(|decision| decision.kind != Kind::Undo && self.undone_by(decision.id).is_none())
    }

    pub fn outcome(&self, proposal: i64) -> Outcome<'_> {
        let closing = self.closed_by.get(&proposal);
        let closes = |action: &&Action| action.effects.contains(&Effect::Close { proposal });
        let decision = closing.and_then(|id| self.decision(*id));
        let decision =
            decision.and_then(|decision| Some((decision, decision.actions.iter().find(closes)?)));
        match (decision, self.superseded.get(&proposal)) {
            (Some((decision, action)), _) => Outcome::Decided(decision, action),
            (None, Some(newer)) => Outcome::Superseded(*newer),
            (None, None) if self.fulfilled_by.contains_key(&proposal) => Outcome::Fulfilled,
            (None, None) => Outcome::Open,
        }
    }

    /// Whether a newer proposal replaced it in a way that no undo takes back.
    pub fn is_replaced_for_good(&self, proposal: i64) -> bool {
        self.replaced.contains(&proposal)
            && matches!(self.outcome(proposal), Outcome::Superseded(_))
    }

    pub fn latest_proposal_at(&self, path: &Path) -> Option<&Proposal> {
        self.proposals.iter().rfind(|one| one.location.path == path)
    }

    pub fn open_proposals(&self) -> impl Iterator<Item = &Proposal> {
        self.proposals
            .iter()
            .filter(|proposal| matches!(self.outcome(proposal.id), Outcome::Open))
    }
}
