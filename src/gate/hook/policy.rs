//! Decides what the gate does about a call: let it pass, refuse it, or turn it into a proposal.

use std::cell::OnceCell;
use std::path::Path;

use super::answer::Answer;
use super::propose::{self, SkillEdits};
use super::target::{self, InRoot, InSkill, Target};
use super::{activation, messages};
use crate::catalog::{Workspace, lineage};
use crate::clients::{self, Root, Scope};
use crate::config::{Config, OnCreate};
use crate::error::{Error, Result};
use crate::gate::Client;
use crate::gate::call::{Action, Call, Edit};
use crate::item::frontmatter::Frontmatter;
use crate::item::{self, ItemKind};
use crate::snapshot;
use crate::store::Ledger;
use crate::sys::{Env, fs};
use crate::tree::Location;

/// What to do about one action.
enum Ruling<'c> {
    Pass,
    Refuse(String),
    /// It would run this installer.
    Install(&'c str),
    Propose(InSkill, &'c Edit),
}

pub struct Gate {
    env: Env,
    config: Config,
    roots: Vec<Root>,
    client: Client,
    is_strict: bool,
    /// Opened on first use, since loading the rules and the store would slow unrelated calls.
    opened: OnceCell<Result<(Workspace, Ledger)>>,
}

impl Gate {
    /// Also returns the config's error, if any. The gate then knows only the clients' roots.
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

    /// Whether the call may touch a skill, the store or a decision.
    pub fn may_touch_skills(&self, call: &Call) -> bool {
        call.actions.iter().any(|action| match action {
            Action::Change(path, _)
            | Action::ChangeByName(path, _)
            | Action::AddUnknownFiles(path)
            | Action::MakeFolder(path)
            | Action::Modify(path) => !matches!(self.target(path), Target::Elsewhere),
            Action::MayWrite(path) => match self.target(path) {
                Target::InRoot(found) => found.names_an_absent_skill(),
                other => matches!(other, Target::Store),
            },
            Action::RunInstaller(_) | Action::RunDecision(_) => true,
            Action::UseSkill(_) => self.is_strict,
            Action::Read(path) => self.is_strict && self.skill_read_at(path).is_some(),
        })
    }

    pub fn decide(&self, call: &Call) -> Result<Answer> {
        let mut edited: Vec<SkillEdits> = Vec::new();
        let (mut has_other_changes, mut installer) = (false, None);
        for action in main_files_first(&call.actions) {
            match self.rule_on(action, &edited)? {
                Ruling::Refuse(reason) => return Ok(Answer::Deny(reason, None)),
                Ruling::Install(command) => installer = Some(command),
                Ruling::Propose(skill, edit) => SkillEdits::add(&mut edited, skill, edit),
                Ruling::Pass => has_other_changes |= matches!(action, Action::Change(..)),
            }
        }
        let may_ask = self.config.gate.create == OnCreate::Ask
            && self.client.dialect.enforces_ask
            && !call.skips_prompts;
        match installer {
            Some(command) if may_ask && edited.is_empty() => {
                return Ok(Answer::Ask(messages::installer_prompt(command)));
            }
            Some(command) => return Ok(Answer::Deny(messages::installer(command), None)),
            None if edited.is_empty() => return Ok(Answer::Silent),
            None => {}
        }
        let (workspace, _) = self.open()?;
        match may_ask && edited.iter().all(|one| !one.is_installed) {
            true => Ok(propose::ask_first(workspace, &edited)),
            false => propose::submit(workspace, self.client, call, &edited, has_other_changes),
        }
    }

    fn rule_on<'c>(&self, action: &'c Action, edited: &[SkillEdits]) -> Result<Ruling<'c>> {
        let refuse = |entry| Ruling::Refuse(messages::untrusted(&entry));
        Ok(match action {
            Action::Change(path, _)
            | Action::ChangeByName(path, _)
            | Action::AddUnknownFiles(path)
            | Action::MakeFolder(path)
            | Action::Modify(path)
            | Action::MayWrite(path) => match self.target(path) {
                Target::InRoot(found) => self.rule_in_root(action, &found, edited)?,
                Target::Store => Ruling::Refuse(messages::store()),
                Target::Elsewhere => Ruling::Pass,
            },
            Action::RunInstaller(installer) => Ruling::Install(installer),
            Action::RunDecision(command) => Ruling::Refuse(messages::users_command(command)),
            _ if !self.is_strict => Ruling::Pass,
            Action::UseSkill(name) => {
                let untrusted = activation::untrusted_named(&self.open()?.0, self.client.id, name)?;
                untrusted.map_or(Ruling::Pass, refuse)
            }
            Action::Read(path) => match self.skill_read_at(path) {
                Some(skill) => activation::untrusted_at(&self.open()?.0, &skill.location)?
                    .map_or(Ruling::Pass, refuse),
                None => Ruling::Pass,
            },
        })
    }

    fn skill_read_at(&self, path: &Path) -> Option<InSkill> {
        let Target::InRoot(found) = self.target(path) else {
            return None;
        };
        let page = found
            .single_file(true)
            .filter(|page| page.is_installed && page.location.kind.is_skill());
        let is_main = |skill: &InSkill| item::is_main_file(snapshot::base_name(&skill.file));
        found.installed_skill().filter(is_main).or(page)
    }

    fn rule_in_root<'c>(
        &self,
        action: &'c Action,
        found: &InRoot,
        edited: &[SkillEdits],
    ) -> Result<Ruling<'c>> {
        if self.is_strict && self.is_paired(found)? {
            return Ok(Ruling::Pass);
        }
        let is_refused = match action {
            Action::Change(_, edit) => return self.rule_on_change(found, edit, false, edited),
            Action::ChangeByName(_, edit) => return self.rule_on_change(found, edit, true, edited),
            // These actions do not give the files' content, so they cannot become a proposal.
            Action::MayWrite(_) => found.names_an_absent_skill(),
            _ if found.installed_skill().is_some() => self.is_strict,
            Action::Modify(_) => self.is_strict && found.contains_skills(),
            Action::MakeFolder(_)
                if found.parts.is_empty() || found.root.kind != ItemKind::Skill =>
            {
                false
            }
            _ => found.is_for_skills_only(),
        };
        Ok(match is_refused {
            true => Ruling::Refuse(messages::unreviewed_write(found)),
            false => Ruling::Pass,
        })
    }

    fn rule_on_change<'c>(
        &self,
        found: &InRoot,
        edit: &'c Edit,
        is_by_name: bool,
        edited: &[SkillEdits],
    ) -> Result<Ruling<'c>> {
        let is_described = matches!(edit, Edit::Write(text) if Frontmatter::parse(text).text("description").is_some());
        if let Some(file) = found.single_file(is_described) {
            return Ok(match edit {
                _ if file.is_installed && !self.is_strict => Ruling::Pass,
                Edit::Delete if !file.is_installed => Ruling::Pass,
                Edit::Unknown => Ruling::Refuse(messages::unreviewed_write(found)),
                _ => Ruling::Propose(file, edit),
            });
        }
        let adds_a_skill = *edit != Edit::Delete && found.adds_main_file();
        let skill = match found.installed_skill() {
            Some(skill) if adds_a_skill || (self.is_strict && !self.is_state(&skill)?) => skill,
            Some(_) => return Ok(Ruling::Pass),
            None => match self.new_skill(found, edit, is_by_name, edited)? {
                Some(skill) => skill,
                None if adds_a_skill => return Ok(Ruling::Refuse(messages::needs_a_folder(found))),
                None if self.is_strict && found.root.scope == Scope::Plugin => {
                    return Ok(Ruling::Refuse(messages::plugin(found)));
                }
                // Deleting a root or a category would delete the skills in it.
                None if self.is_strict && *edit == Edit::Delete && found.contains_skills() => {
                    return Ok(Ruling::Refuse(messages::unreviewed_write(found)));
                }
                None => return Ok(Ruling::Pass),
            },
        };
        Ok(match edit {
            _ if found.root.scope == Scope::Plugin => Ruling::Refuse(messages::plugin(found)),
            Edit::Unknown => Ruling::Refuse(messages::unreviewed_write(found)),
            _ => Ruling::Propose(skill, edit),
        })
    }

    fn new_skill(
        &self,
        found: &InRoot,
        edit: &Edit,
        is_by_name: bool,
        edited: &[SkillEdits],
    ) -> Result<Option<InSkill>> {
        let (workspace, ledger) = self.open()?;
        let in_this_call = edited.iter().map(|one| (&one.location, true));
        let mut pending: Vec<(&Location, bool)> = in_this_call.collect();
        let proposals = ledger.open_proposals();
        for open in proposals.filter(|open| found.root.holds(&open.location.route)) {
            let has_main = workspace.store.snapshot(open.digest)?.has_main_file();
            pending.push((&open.location, has_main));
        }
        let Some(mut skill) = found.new_skill(&pending) else {
            return Ok(None);
        };
        let mut pending = pending.iter().map(|(location, _)| *location);
        let has_same_name = |location: &&Location| {
            location.root == skill.location.root
                && location.route.file_name() == skill.location.route.file_name()
        };
        if is_by_name && let Some(in_category) = pending.clone().find(has_same_name) {
            skill.location = in_category.clone();
        }
        let is_pending = pending.any(|location| location.path == skill.location.path);
        Ok((is_pending || *edit != Edit::Delete).then_some(skill))
    }

    /// Whether the path is in a skill that the user has opened for editing, and stays in it.
    fn is_paired(&self, found: &InRoot) -> Result<bool> {
        let Some(skill) = found.installed_skill().filter(|_| !found.adds_main_file()) else {
            return Ok(false);
        };
        let (workspace, ledger) = self.open()?;
        let identity = lineage::identify(workspace, ledger, &skill.location);
        let is_inside = fs::resolve(&found.path()).starts_with(&skill.location.path);
        Ok(is_inside && ledger.lineage(&identity.lineage).pairing_end().is_some())
    }

    /// Whether the file is bytecode or marked as the skill's own state, which may be written freely.
    fn is_state(&self, skill: &InSkill) -> Result<bool> {
        if skill.file.split('/').any(|part| part == "__pycache__") {
            return Ok(true);
        }
        let (workspace, ledger) = self.open()?;
        let identity = lineage::identify(workspace, ledger, &skill.location);
        let state = &ledger.lineage(&identity.lineage).state;
        Ok(snapshot::is_within_any(&skill.file, state))
    }
}

/// A new `SKILL.md` shows which folder is the skill, so the outermost are looked at first.
fn main_files_first(actions: &[Action]) -> Vec<&Action> {
    let mut actions: Vec<&Action> = actions.iter().collect();
    actions.sort_by_key(|action| match action {
        Action::Change(path, _) if path.ends_with(item::MAIN_FILE) => path.components().count(),
        _ => usize::MAX,
    });
    actions
}
