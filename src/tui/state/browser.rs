//! The catalog tab: the list of skills, and the panes about the selected one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::list::{List, Row};
use super::pager::Pager;
use super::scroll::Motion;
use crate::catalog::filter::{Filter, Order, Rank, group_of};
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::item::Skill;
use crate::review::Listing;
use crate::scan::Finding;
use crate::snapshot::{self, Digest, Snapshot};
use crate::tree;

pub enum CatalogRow {
    Group(Option<(Scope, PathBuf)>, usize),
    /// An index into the listing, and the letters of its name that the filter matched.
    Skill(usize, Vec<u32>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resource {
    Folder {
        path: String,
        files: usize,
        is_open: bool,
    },
    File(String),
    ByProduct(String),
}

impl Resource {
    pub fn path(&self) -> &str {
        match self {
            Resource::Folder { path, .. } | Resource::File(path) | Resource::ByProduct(path) => {
                path
            }
        }
    }
}

/// Which file of which version is wanted in the viewer, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileKey {
    pub id: String,
    pub digest: Option<Digest>,
    /// `None` for the main file.
    pub path: Option<String>,
    pub is_raw: bool,
    pub is_light: bool,
}

/// The content of the skill on screen.
#[derive(Clone)]
pub struct Preview {
    pub entry: Entry,
    pub snapshot: Arc<Snapshot>,
    pub skill: Arc<Skill>,
    /// How each path differs from the trusted version.
    pub changes: Arc<BTreeMap<String, Status>>,
    pub path: String,
    pub is_raw: bool,
}

#[derive(Default)]
pub struct Browser {
    pub list: List<CatalogRow>,
    pub filter: String,
    pub order: Order,
    pub ranks: Vec<Rank>,
    pub preview: Option<Preview>,
    pub requested: Option<FileKey>,
    pub frontmatter: Pager,
    pub body: Pager,
    pub resources: List<Resource>,
    pub findings: List<Finding>,
    pub checks: List<super::checks::Check>,
    pub shows_checks: bool,
    /// The file chosen in a skill, by the skill's id.
    pub chosen: Option<(String, String)>,
    pub prefers_raw: bool,
    pub shows_numbers: bool,
    /// The line that was jumped to. It is shown raw, since a rendered page has no lines.
    pub marked_line: Option<usize>,
    pub must_scroll_to_mark: bool,
    /// Folders whose usual state, open or folded, was reversed.
    pub toggled: BTreeSet<String>,
    pub blocks_seen: HashSet<usize>,
}

impl Browser {
    pub fn selected<'l>(&self, listing: &'l Listing) -> Option<&'l Entry> {
        match self.list.selected()? {
            CatalogRow::Skill(index, _) => listing.entries.get(*index),
            CatalogRow::Group(..) => None,
        }
    }

    pub fn shown<'l>(&self, listing: &'l Listing) -> impl Iterator<Item = &'l Entry> {
        self.list.rows.iter().filter_map(|row| {
            if let CatalogRow::Skill(index, _) = row.item {
                listing.entries.get(index)
            } else {
                None
            }
        })
    }

    /// Grouped by root, except when ranked by a search or a measure, which cuts across roots.
    pub fn arrange(&mut self, listing: &Listing) {
        let mut filter = Filter::new(&self.filter);
        let is_grouped = !filter.has_words() && self.order == Order::Name;
        let ranks = self.ranks.iter();
        let scored =
            ranks.filter_map(|rank| Some((rank, filter.score(&listing.entries[rank.index])?)));
        let mut matches: Vec<_> = scored.collect();
        let group = |rank: &Rank| is_grouped.then_some(rank.group);
        matches
            .sort_by_key(|(rank, (score, _))| (group(rank), self.order.key(rank), Reverse(*score)));

        let mut rows = Vec::with_capacity(matches.len());
        for members in matches.chunk_by_mut(|one, next| group(one.0) == group(next.0)) {
            let heading = group_of(&listing.entries[members[0].0.index]);
            let heading = heading.map(|(scope, path)| (scope, path.into()));
            rows.extend(is_grouped.then_some(Row {
                key: None,
                item: CatalogRow::Group(heading, members.len()),
            }));
            rows.extend(members.iter_mut().map(|(rank, (_, letters))| Row {
                key: Some(listing.entries[rank.index].id.clone()),
                item: CatalogRow::Skill(rank.index, std::mem::take(letters)),
            }));
        }
        self.list.replace(rows);
    }

    pub fn arrange_from_top(&mut self, listing: &Listing) {
        self.arrange(listing);
        self.list.apply(Motion::Top);
    }

    pub fn arrange_resources(&mut self) {
        let Some(preview) = &self.preview else { return };
        let snapshot = &preview.snapshot;
        let is_open = |folder: &str| {
            (tree::dependency_folder(&format!("{folder}/")) != Some(folder))
                != self.toggled.contains(folder)
        };
        let files = snapshot
            .entries()
            .keys()
            .map(|path| Resource::File(path.clone()));
        let mut files: Vec<Resource> = files
            .chain(
                snapshot
                    .disk
                    .by_products
                    .iter()
                    .cloned()
                    .map(Resource::ByProduct),
            )
            .collect();
        files.sort_by_cached_key(|file| {
            (
                file.path() != preview.skill.main_file,
                file.path()
                    .split('/')
                    .map(str::to_lowercase)
                    .collect::<Vec<_>>(),
            )
        });
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        files
            .iter()
            .flat_map(|file| snapshot::ancestors(file.path()))
            .for_each(|folder| *sizes.entry(folder).or_default() += 1);

        let mut rows = Vec::new();
        for file in &files {
            let folders: Vec<&str> = snapshot::ancestors(file.path()).collect();
            let open = folders.iter().take_while(|folder| is_open(folder)).count();
            for folder in folders.iter().take(open + 1) {
                let row = sizes.remove(folder).map(|files| Resource::Folder {
                    path: folder.to_string(),
                    files,
                    is_open: is_open(folder),
                });
                rows.extend(row.map(|item| Row {
                    key: Some(format!("{folder}/")),
                    item,
                }));
            }
            rows.extend((open == folders.len()).then(|| Row {
                key: Some(file.path().into()),
                item: file.clone(),
            }));
        }
        self.resources.replace(rows);
    }

    /// Opens a file of a skill, at a line if one is given.
    pub fn open(&mut self, id: &str, path: &str, line: Option<usize>) {
        self.chosen = Some((id.into(), path.into()));
        (self.marked_line, self.must_scroll_to_mark) = (line, line.is_some());
        self.resources.select_key(path);
    }
}
