//! In `watch`, the screen follows whichever skill was saved last.

use super::navigate;
use crate::catalog::saves::{Kind, Save};
use crate::item::MAIN_FILE;
use crate::tui::event::Effect;
use crate::tui::state::{App, Tab};

/// `is_start` for what was there when the watch began.
pub fn follow(app: &mut App, save: Save, is_start: bool) -> Option<Effect> {
    let is_busy = app.modal.is_some() || app.tab != Tab::Catalog;
    if save.kind != Kind::Removed && !is_busy {
        navigate::reveal(app, &save.entry.id);
        let written = save
            .files
            .iter()
            .filter_map(|(path, lines)| Some((path, lines.as_ref()?)));
        let shown = written
            .min_by_key(|(path, _)| *path != MAIN_FILE)
            .filter(|_| save.kind == Kind::Changed);
        if let Some((path, lines)) = shown {
            app.browser
                .open(&save.entry.id, path, lines.first().copied());
        }
    }
    let authoring = app.authoring.as_mut().filter(|_| !is_start)?;
    authoring.is_flashing = save.kind == Kind::Changed;
    authoring.save = Some(save);
    authoring.saves += 1;
    Some(Effect::EndFlash(authoring.saves))
}
