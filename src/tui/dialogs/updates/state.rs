//! The sources that the dialog asks about.

use crate::intake::updates::Upstream;
use crate::tui::dialogs::Page;

pub struct UpdateDialog {
    pub page: Page,
    pub(super) upstreams: Vec<Upstream>,
    /// Keys that come before the dialog has been on screen cannot agree to it.
    pub was_drawn: bool,
}

impl UpdateDialog {
    pub(super) fn claimed_hosts(&self) -> Vec<String> {
        let claimed = self
            .upstreams
            .iter()
            .filter(|one| one.needs_consent && !one.origin.is_not_git);
        claimed.map(|one| one.origin.host()).collect()
    }
}
