//! The tree of a skill's files.

use std::collections::{BTreeMap, BTreeSet};

use crate::scan::Severity;
use crate::text::human;
use crate::tui::document::Text;
use crate::tui::screens::catalog::Preview;
use crate::tui::screens::shared::status_sign;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, List, ListRow, toggle};
use crate::{snapshot, tree};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resource {
    Folder {
        path: String,
        files: usize,
        is_open: bool,
    },
    File(String),
    ByProduct(String),
    /// A file that the skill refers to, by its path from the top of its plugin.
    InPlugin(String),
}

impl Resource {
    pub fn path(&self) -> &str {
        let (Resource::Folder { path, .. }
        | Resource::File(path)
        | Resource::ByProduct(path)
        | Resource::InPlugin(path)) = self;
        path
    }
}

#[derive(Default)]
pub struct ResourceTree {
    pub list: List<Resource>,
    /// Folders whose usual state, open or folded, was reversed.
    toggled: BTreeSet<String>,
}

impl ResourceTree {
    pub fn toggle_folder(&mut self, folder: String, preview: Option<&Preview>) {
        toggle(&mut self.toggled, folder);
        if let Some(preview) = preview {
            self.rebuild(preview);
        }
    }

    /// A folder of dependencies starts out folded, and any other open.
    fn is_open(&self, folder: &str) -> bool {
        let is_dependencies = tree::dependency_folder(&format!("{folder}/")) == Some(folder);
        is_dependencies == self.toggled.contains(folder)
    }

    pub fn rebuild(&mut self, preview: &Preview) {
        let files = sorted_files(preview);
        let mut unlisted_folders: BTreeMap<&str, usize> = BTreeMap::new();
        for folder in files
            .iter()
            .flat_map(|file| snapshot::ancestors(file.path()))
        {
            *unlisted_folders.entry(folder).or_default() += 1;
        }
        let mut rows = Vec::new();
        'files: for file in &files {
            for folder in snapshot::ancestors(file.path()) {
                let is_open = self.is_open(folder);
                if let Some(files) = unlisted_folders.remove(folder) {
                    let path = folder.to_owned();
                    let row = Resource::Folder {
                        path,
                        files,
                        is_open,
                    };
                    rows.push(ListRow::new(format!("{folder}/"), row));
                }
                if !is_open {
                    continue 'files;
                }
            }
            rows.push(ListRow::new(file.path(), file.clone()));
        }
        for path in &preview.entry.summary.plugin_files {
            rows.push(ListRow::new(
                format!("../{path}"),
                Resource::InPlugin(path.clone()),
            ));
        }
        self.list.replace(rows);
    }
}

/// The main file first, and the rest by path.
fn sorted_files(preview: &Preview) -> Vec<Resource> {
    let snapshot = &preview.snapshot;
    let files = snapshot.entries().keys().cloned().map(Resource::File);
    let by_products = snapshot.disk.by_products.iter().cloned();
    let mut all: Vec<Resource> = files.chain(by_products.map(Resource::ByProduct)).collect();
    all.sort_by_cached_key(|file| {
        let parts: Vec<String> = file.path().split('/').map(str::to_lowercase).collect();
        (file.path() != preview.skill.main_file, parts)
    });
    all
}

pub fn draw(tree: &ResourceTree, preview: Option<&Preview>, canvas: &mut Canvas) {
    let (list, theme) = (&tree.list, canvas.theme);
    let Some(preview) = preview else {
        canvas.frame("Resources", "", Text::default(), list.scroll);
        return;
    };
    let count = format!(" {}", preview.snapshot.entries().len());
    let size = Text::of(&human::size(preview.snapshot.total_bytes()), theme.muted);
    let mut inside = canvas.frame("Resources", &count, size, list.scroll);
    inside.list(list, |resource| {
        let depth = match resource {
            Resource::InPlugin(_) => 0,
            _ => snapshot::ancestors(resource.path()).count().min(8),
        };
        let (name, detail) = describe(resource, preview, theme);
        (Text::spaces(2 * depth).then(name), detail)
    });
}

fn describe(resource: &Resource, preview: &Preview, theme: &Theme) -> (Text, Text) {
    let path = resource.path();
    let name = snapshot::base_name(path);
    let is_state = preview.entry.state.iter().any(|marked| marked == path);
    let state = Text::of(if is_state { "state " } else { "" }, theme.muted);
    match resource {
        Resource::Folder { is_open: true, .. } => {
            (Text::of(&format!("{name}/"), theme.accent), state)
        }
        Resource::Folder { files, .. } => (
            Text::of(&format!("{name}/ …"), theme.accent).then(alarm(path, preview, theme)),
            state.and(&human::count(*files, "file"), theme.muted),
        ),
        Resource::InPlugin(_) => (
            Text::of("→ ", theme.accent).and_plain(path),
            Text::of("in the plugin", theme.muted),
        ),
        Resource::ByProduct(_) => (
            Text::of(name, theme.muted),
            Text::of("by-product", theme.muted),
        ),
        Resource::File(_) => {
            let entry = preview.snapshot.entries().get(path).cloned();
            let entry = entry.unwrap_or_default();
            let sign = preview
                .changes
                .get(path)
                .map(|status| status_sign(*status, theme));
            let mut label = sign.unwrap_or_default().and_plain(name);
            label = label.then(alarm(path, preview, theme));
            if let Some(target) = &entry.link {
                label.push(&format!(" → {target}"), theme.hidden);
            }
            let detail = match (entry.file, entry.unread) {
                (Some(file), _) => Text::of(if file.executable { "x " } else { "" }, theme.warning)
                    .and(&human::size(file.size), theme.muted),
                (None, Some(_)) => Text::of("unread", theme.warning),
                (None, None) => Text::of("link", theme.warning),
            };
            (label, state.then(detail))
        }
    }
}

/// A mark for a file or folder that holds a finding of medium severity or more.
fn alarm(path: &str, preview: &Preview, theme: &Theme) -> Text {
    let finding = preview.entry.report.open_findings().find(|finding| {
        let (file, _) = finding.place_in_skill();
        snapshot::is_within(file, path) && finding.severity >= Severity::Medium
    });
    finding.map_or_else(Text::default, |finding| {
        Text::of(" ▲", theme.severity(finding.severity))
    })
}
