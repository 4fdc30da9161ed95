//! Compares the terminal's screen with a stored picture of it, in `snapshots/`.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test screen_snapshots` and read the
//! difference in git.

use std::cell::RefCell;
use std::path::Path;
use std::time::{Duration, Instant};

use regex::{Captures, Regex};

use crate::terminal::Terminal;

/// How long a screen that differs from its snapshot must stand still before it is taken as final.
/// A passing test never waits for this.
fn time_to_stand_still() -> Duration {
    let is_updating = std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always");
    Duration::from_millis(if is_updating { 700 } else { 15_000 })
}

/// The screen's text, with digits masked in whatever differs from run to run. Each mask is as wide
/// as what it hides.
fn picture(terminal: &Terminal, varying: &Regex) -> String {
    let screen = terminal.screen();
    let rows = screen.rows(0, screen.size().1.get());
    let text: String = rows.map(|row| format!("{}\n", row.trim_end())).collect();
    let mask = |found: &Captures| found[0].replace(|sign: char| sign.is_ascii_digit(), "0");
    varying.replace_all(text.trim_end(), mask).into_owned()
}

fn stored_picture(name: &str) -> Option<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/snapshots");
    let file = std::fs::read_to_string(folder.join(format!("{name}.snap"))).ok()?;
    let (_header, picture) = file.split_once("\n---\n")?;
    Some(picture.trim_end().into())
}

impl Terminal {
    /// Waits until the screen equals the snapshot of this name for the terminal's size.
    pub fn looks_like(&mut self, name: &str) -> &mut Self {
        let (rows, columns) = self.screen().size();
        let name = format!("{name}@{columns}x{rows}");
        let date_and_time = Regex::new(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?").unwrap();
        let expected = stored_picture(&name);
        let last_change = RefCell::new((String::new(), Instant::now()));
        self.until(&name, |terminal| {
            let now = picture(terminal, &date_and_time);
            let (before, since) = &mut *last_change.borrow_mut();
            if now != *before {
                (*before, *since) = (now, Instant::now());
            }
            expected.as_ref() == Some(before) || since.elapsed() > time_to_stand_still()
        });
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, picture(self, &date_and_time));
        });
        self
    }
}
