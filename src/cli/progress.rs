//! Scans a workspace behind a progress bar.

use indicatif::{ProgressBar, ProgressStyle};

use crate::catalog::{Catalog, Depth, Workspace};
use crate::error::Result;

/// Fewer skills than this are scanned too quickly for a progress bar to be seen.
const MIN_SKILLS_FOR_PROGRESS_BAR: usize = 100;

pub fn bar_of(context: &str, count: usize, noun: &str) -> ProgressBar {
    if count == 0 {
        return ProgressBar::hidden();
    }
    let template = format!("{context} {{bar:30}} {{pos}} of {{len}} {noun}");
    let style = ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(count as u64).with_style(style)
}

/// Reads and scans the current roots, with a progress bar if standard error is a terminal.
pub fn scan_all(workspace: &Workspace) -> Result<Catalog> {
    // With the cache, there may be nothing to scan.
    let prepare = || (!workspace.uses_cache).then(|| workspace.book.prepare());
    let (_, catalog) = rayon::join(prepare, || Catalog::discover(workspace));
    let mut catalog = catalog?;
    let count = catalog.discovery.installations.len();
    let bar = if count >= MIN_SKILLS_FOR_PROGRESS_BAR {
        bar_of("Scanning", count, "skills")
    } else {
        ProgressBar::hidden()
    };
    catalog.read(workspace, Depth::Findings, |_| true, || bar.inc(1));
    bar.finish_and_clear();
    Ok(catalog)
}
