//! The catalog's panes, and which file of the selected skill is open.

use std::collections::HashSet;

use super::panes::checks::Check;
use super::panes::findings::FindingList;
use super::panes::resources::ResourceTree;
use super::skill_list::SkillList;
use super::{Preview, PreviewKey};
use crate::catalog::Entry;
use crate::review::Fact;
use crate::tui::widgets::{List, Pager};

#[derive(Default)]
pub struct CatalogState {
    pub skills: SkillList,
    pub requested: Option<PreviewKey>,
    pub preview: Option<Preview>,

    pub frontmatter: Pager,
    pub body: Pager,
    pub resources: ResourceTree,
    pub findings: FindingList,
    pub capabilities: List<Fact>,
    pub checks: List<Check>,
    pub shows_checks: bool,

    /// A skill's id and a path in it. Without one, the body shows the main file.
    pub chosen_file: Option<(String, String)>,
    pub prefers_raw: bool,
    /// Raw text has line numbers and rendered text has none, unless this is set.
    pub inverts_line_numbers: bool,
    /// The line that was jumped to. It is shown raw, since a rendered page has no lines.
    pub marked_line: Option<usize>,
    pub must_scroll_to_mark: bool,
    /// The blocks of the body that have been on screen.
    pub blocks_read: HashSet<usize>,
}

impl CatalogState {
    pub fn previewed_entry(&self) -> Option<&Entry> {
        self.preview.as_ref().map(|preview| &preview.entry)
    }

    /// Opens a file of a skill, at a line if one is given.
    pub fn open_file(&mut self, id: &str, path: &str, line: Option<usize>) {
        self.chosen_file = Some((id.into(), path.into()));
        self.marked_line = line;
        self.must_scroll_to_mark = line.is_some();
        self.resources.list.select_key(path);
    }

    /// Opens a file of the skill on screen. Returns whether there is such a skill.
    pub fn open_in_preview(&mut self, path: &str, line: Option<usize>) -> bool {
        let id = self.previewed_entry().map(|entry| entry.id.clone());
        id.inspect(|id| self.open_file(id, path, line)).is_some()
    }

    /// Waits until the chosen file has loaded, raw and in its latest version.
    pub fn scroll_to_mark_if_ready(&mut self) {
        if self.must_scroll_to_mark
            && let Some(line) = self.marked_line
            && let (Some(shown), Some(key)) = (&self.preview, &self.requested)
            && let Some((id, path)) = &self.chosen_file
            && (&shown.entry.id, &shown.path) == (id, path)
            && shown.entry.digest() == key.digest
            && shown.is_raw
        {
            self.body.jump_to_line(line);
            self.must_scroll_to_mark = false;
        }
    }
}
