//! What a source has to offer, for a person to pick from.

use std::path::Path;

use super::proposals::{self, Draft, Proposer};
use super::{Candidate, Source, Wanted, plugins};
use crate::catalog::Workspace;
use crate::error::Result;
use crate::item::plugin::Manifests;
use crate::item::{ItemKind, Skill};

pub struct Offer {
    pub proposer: Proposer,
    /// The plugins, and then the skills, those in plugins included.
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub kind: ItemKind,
    pub name: String,
    pub description: String,
    /// A skill, or a plugin's own item and its skills.
    candidates: Vec<Candidate>,
}

impl Offer {
    pub fn of(source: &Source, proposer: Proposer) -> Result<Offer> {
        let mut choices = Vec::new();
        let in_plugins = source.read_any(Wanted::Plugins)?;
        let plugin_of =
            |candidate: &Candidate| candidate.location.plugin.clone().unwrap_or_default();
        for parts in in_plugins.chunk_by(|one, next| plugin_of(one).path == plugin_of(next).path) {
            choices.push(Choice {
                kind: ItemKind::Plugin,
                name: plugin_of(&parts[0]).title(),
                description: Manifests::of(&parts[0].snapshot)
                    .text("description")
                    .unwrap_or_default(),
                candidates: parts.into(),
            });
        }
        for candidate in source.read_any(Wanted::Skills)? {
            let skill = Skill::parse(&candidate.snapshot);
            choices.push(Choice {
                kind: ItemKind::Skill,
                name: skill.name(candidate.folder_name.as_deref().unwrap_or_default()),
                description: skill.description().into(),
                candidates: vec![candidate],
            });
        }
        match choices.is_empty() {
            true => Err(source.error("it holds no skill and no plugin")),
            false => Ok(Offer { proposer, choices }),
        }
    }

    /// The proposals for the choices with these indexes. Skills are meant for `root`.
    pub fn drafts(
        &self,
        workspace: &Workspace,
        picked: &[usize],
        root: &Path,
    ) -> Result<Vec<Draft>> {
        let of_kind = |kind| -> Vec<Candidate> {
            let choices = picked.iter().map(|index| &self.choices[*index]);
            choices
                .filter(|choice| choice.kind == kind)
                .flat_map(|choice| choice.candidates.clone())
                .collect()
        };
        let mut drafts = plugins::drafts_of(
            &workspace.store.proposed_plugins(),
            of_kind(ItemKind::Plugin),
            &self.proposer,
        )?;
        let skills = of_kind(ItemKind::Skill);
        if !skills.is_empty() {
            drafts.extend(proposals::drafts_of(
                workspace,
                || Ok(skills),
                root,
                &self.proposer,
            )?);
        }
        Ok(drafts)
    }
}
