//! What `watch` adds to the catalog tab.

use crate::catalog::saves::Save;

#[derive(Default)]
pub struct Authoring {
    /// The latest save, and how many there have been.
    pub save: Option<Save>,
    pub saves: usize,
    pub is_flashing: bool,
}

impl Authoring {
    /// The lines of a file that are lit up, in order.
    pub fn flashing(&self, id: &str, path: &str) -> &[usize] {
        let save = self
            .save
            .as_ref()
            .filter(|save| self.is_flashing && save.entry.id == id);
        save.and_then(|save| save.files.get(path)?.as_deref())
            .unwrap_or_default()
    }
}
