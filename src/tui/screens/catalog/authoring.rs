//! What `watch` adds to the catalog's state.

use crate::catalog::saves::Save;

#[derive(Default)]
pub struct Authoring {
    /// The latest save.
    pub save: Option<Save>,
    pub save_count: usize,
    pub is_flashing: bool,
}

impl Authoring {
    /// The lines of a file that are highlighted, in order.
    pub fn flashing_lines(&self, id: &str, path: &str) -> Option<&[usize]> {
        let save = self.save.as_ref()?;
        let lines = save.files.get(path)?.as_deref();
        lines.filter(|_| self.is_flashing && save.entry.id == id)
    }

    /// Does nothing if a later save has highlighted its own lines.
    pub fn end_flash(&mut self, save_number: usize) {
        if save_number == self.save_count {
            self.is_flashing = false;
        }
    }
}
