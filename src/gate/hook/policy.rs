//! What the gate does about a call: nothing, refuse it, or hold it as a proposal.

use std::cell::OnceCell;
use std::path::Path;

use super::act::{Act, Call, Edit};
use super::hold::{self, Held};
use super::question::Question;
use super::target::{self, InRoot, InSkill, Target};
use super::{activation, dialect, wording};
use crate::catalog::{Workspace, lineage};
use crate::clients::{self, Root, Scope};
use crate::config::{Config, OnCreate};
use crate::error::{Error, Result};
use crate::gate::Client;
use crate::item;
use crate::snapshot;
use crate::store::Ledger;
use crate::sys::Env;
use crate::tree::Location;

pub enum Verdict {
    Silence,
    Deny(String),
    /// Denied, with a proposal that the user may approve on the spot.
    DenyAndOffer(String, Question),
    /// Left to the client's own prompt.
    Ask(String),
}

enum Ruling<'c> {
    Pass,
    Refuse(String),
    Hold(InSkill, &'c Edit),
}

pub struct Gate {
    env: Env,
    config: Config,
    roots: Vec<Root>,
    client: Client,
    is_strict: bool,
    /// The rules and the store cost more than an unrelated call may, so they wait until needed.
    opened: OnceCell<Result<(Workspace, Ledger)>>,
}

impl Gate {
    /// With the config's error, if it has one; the gate then knows only the clients' roots.
    pub fn new(env: Env, client: Client, is_strict: bool) -> (Gate, Option<Error>) {
        let (config, error) = match Config::load(&env) {
            Ok(config) => (config, None),
            Err(error) => (Config::default(), Some(error)),
        };
        let gate = Gate {
            roots: clients::known_roots(&env, &config),
            env,
            config,
            client,
            is_strict,
            opened: OnceCell::new(),
        };
        (gate, error)
    }

    fn open(&self) -> Result<&(Workspace, Ledger)> {
        let opened = self.opened.get_or_init(|| {
            let workspace = Workspace::new(self.env.clone(), self.config.clone())?;
            let ledger = workspace.store.ledger()?;
            Ok((workspace, ledger))
        });
        opened.as_ref().map_err(Clone::clone)
    }

    fn target(&self, path: &Path) -> Target {
        target::of(&self.env, &self.roots, path)
    }

    /// Whether the call may touch what the gate guards.
    pub fn is_concerned(&self, call: &Call) -> bool {
        call.acts.iter().any(|act| match act {
            Act::Change(path, _)
            | Act::ChangeByName(path, _)
            | Act::Fill(path)
            | Act::MakeFolder(path)
            | Act::Alter(path) => !matches!(self.target(path), Target::Elsewhere),
            Act::Mention(path) => matches!(self.rule_on_mention(path), Ruling::Refuse(_)),
            Act::Install(_) | Act::Decide(_) => true,
            Act::Activate(_) => self.is_strict,
            Act::Read(path) => self.is_strict && self.skill_read_at(path).is_some(),
        })
    }

    pub fn decide(&self, call: &Call) -> Result<Verdict> {
        let mut held: Vec<Held> = Vec::new();
        let mut has_other_changes = false;
        for act in main_files_first(&call.acts) {
            match self.rule_on(act, &held)? {
                Ruling::Refuse(reason) => return Ok(Verdict::Deny(reason)),
                Ruling::Hold(skill, edit) => Held::add(&mut held, skill, edit),
                Ruling::Pass => has_other_changes |= matches!(act, Act::Change(..)),
            }
        }
        if held.is_empty() {
            return Ok(Verdict::Silence);
        }
        let (workspace, _) = self.open()?;
        let leaves_it_to_the_client = self.config.gate.create == OnCreate::Ask
            && dialect::enforces_ask(self.client)
            && !call.skips_prompts
            && held.iter().all(|one| !one.is_installed);
        match leaves_it_to_the_client {
            true => Ok(hold::ask_first(workspace, &held)),
            false => hold::propose(workspace, self.client, call, &held, has_other_changes),
        }
    }

    fn rule_on<'c>(&self, act: &'c Act, held: &[Held]) -> Result<Ruling<'c>> {
        let untrusted = match act {
            Act::Change(path, edit) | Act::ChangeByName(path, edit) => {
                let is_by_name = matches!(act, Act::ChangeByName(..));
                return match self.target(path) {
                    Target::InRoot(found) => self.rule_on_change(&found, edit, is_by_name, held),
                    Target::Store => Ok(Ruling::Refuse(wording::store())),
                    Target::Elsewhere => Ok(Ruling::Pass),
                };
            }
            Act::Fill(path) | Act::MakeFolder(path) | Act::Alter(path) => {
                return Ok(self.rule_on_folder(act, path));
            }
            Act::Mention(path) => return Ok(self.rule_on_mention(path)),
            Act::Install(installer) => return Ok(Ruling::Refuse(wording::installer(installer))),
            Act::Decide(command) => return Ok(Ruling::Refuse(wording::deciding(command))),
            _ if !self.is_strict => None,
            Act::Activate(name) => activation::untrusted_named(&self.open()?.0, self.client, name)?,
            Act::Read(path) => match self.skill_read_at(path) {
                Some(skill) => activation::untrusted_at(&self.open()?.0, &skill.location)?,
                None => None,
            },
        };
        Ok(untrusted.map_or(Ruling::Pass, |entry| {
            Ruling::Refuse(wording::untrusted(&entry))
        }))
    }

    fn skill_read_at(&self, path: &Path) -> Option<InSkill> {
        match self.target(path) {
            Target::InRoot(found) => found.installed_skill(),
            _ => None,
        }
        .filter(|skill| item::is_main_file(snapshot::base_name(&skill.file)))
    }

    fn rule_on_change<'c>(
        &self,
        found: &InRoot,
        edit: &'c Edit,
        is_by_name: bool,
        held: &[Held],
    ) -> Result<Ruling<'c>> {
        let adds_a_skill = *edit != Edit::Delete && found.adds_main_file();
        let skill = match found.installed_skill() {
            Some(skill) if adds_a_skill || (self.is_strict && !self.is_state(&skill)?) => skill,
            Some(_) => return Ok(Ruling::Pass),
            None => match self.new_skill(found, edit, is_by_name, held)? {
                Some(skill) => skill,
                None if adds_a_skill => return Ok(Ruling::Refuse(wording::needs_a_folder(found))),
                // A root or a category takes its skills with it.
                None if self.is_strict && *edit == Edit::Delete && found.holds_skills() => {
                    return Ok(Ruling::Refuse(wording::unseen_write(found)));
                }
                None => return Ok(Ruling::Pass),
            },
        };
        Ok(match edit {
            _ if found.root.scope == Scope::Plugin => Ruling::Refuse(wording::plugin(found)),
            Edit::Unknown => Ruling::Refuse(wording::unseen_write(found)),
            _ => Ruling::Hold(skill, edit),
        })
    }

    fn new_skill(
        &self,
        found: &InRoot,
        edit: &Edit,
        is_by_name: bool,
        held: &[Held],
    ) -> Result<Option<InSkill>> {
        let (workspace, ledger) = self.open()?;
        let mut under_way: Vec<(Location, bool)> = held
            .iter()
            .map(|one| (one.location.clone(), true))
            .collect();
        for open in ledger
            .open_proposals()
            .filter(|open| found.root.holds(&open.location.route))
        {
            let has_main = workspace.store.snapshot(open.digest)?.has_main_file();
            under_way.push((open.location.clone(), has_main));
        }
        let Some(mut skill) = found.new_skill(&under_way) else {
            return Ok(None);
        };
        let under_way: Vec<Location> = under_way
            .into_iter()
            .map(|(location, _)| location)
            .collect();
        let is_namesake = |location: &&Location| {
            location.root == skill.location.root
                && location.route.file_name() == skill.location.route.file_name()
        };
        if let Some(in_category) = under_way.iter().find(is_namesake).filter(|_| is_by_name) {
            skill.location = in_category.clone();
        }
        let is_under_way = under_way
            .iter()
            .any(|location| location.path == skill.location.path);
        Ok((is_under_way || *edit != Edit::Delete).then_some(skill))
    }

    /// Bytecode, and what the reviewer marked as a skill's own state, is never held.
    fn is_state(&self, skill: &InSkill) -> Result<bool> {
        if skill.file.split('/').any(|part| part == "__pycache__") {
            return Ok(true);
        }
        let (workspace, ledger) = self.open()?;
        let identity = lineage::identify(workspace, ledger, &skill.location.path);
        Ok(snapshot::is_within_any(
            &skill.file,
            &ledger.lineage(&identity.lineage).state,
        ))
    }

    /// None of these acts says what a skill would then hold, so none can become a proposal.
    fn rule_on_folder(&self, act: &Act, path: &Path) -> Ruling<'static> {
        let found = match self.target(path) {
            Target::Store => return Ruling::Refuse(wording::store()),
            Target::Elsewhere => return Ruling::Pass,
            Target::InRoot(found) => found,
        };
        let is_refused = match act {
            _ if found.installed_skill().is_some() => self.is_strict,
            Act::Alter(_) => self.is_strict && found.holds_skills(),
            Act::MakeFolder(_) if found.parts.is_empty() => false,
            _ => found.is_for_skills_only(),
        };
        match is_refused {
            true => Ruling::Refuse(wording::unseen_write(&found)),
            false => Ruling::Pass,
        }
    }

    /// Nobody reads a skill that is not there, so a program that is given one means to write it.
    fn rule_on_mention(&self, path: &Path) -> Ruling<'static> {
        match self.target(path) {
            Target::Store => Ruling::Refuse(wording::store()),
            Target::InRoot(found) if found.names_an_absent_skill() => {
                Ruling::Refuse(wording::unseen_write(&found))
            }
            _ => Ruling::Pass,
        }
    }
}

/// A new `SKILL.md` shows which folder is the skill, so the outermost are looked at first.
fn main_files_first(acts: &[Act]) -> Vec<&Act> {
    let mut acts: Vec<&Act> = acts.iter().collect();
    acts.sort_by_key(|act| match act {
        Act::Change(path, _) if path.ends_with(item::MAIN_FILE) => path.components().count(),
        _ => usize::MAX,
    });
    acts
}
