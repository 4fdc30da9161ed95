//! The demo: the bundled skills in a throwaway home, with some history and a queue to work through.

use std::io::Write;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::catalog::{Depth, Workspace};
use crate::config::Config;
use crate::decide::{self, Choices};
use crate::error::{Context, Result};
use crate::intake::Source;
use crate::intake::proposals::{self, Proposer};
use crate::review::Listing;
use crate::store::records::Via;
use crate::sys::Env;
use crate::sys::scratch::Scratch;
use crate::tui::{Ending, Tui};
use crate::txn;

/// Each file is stored with `.demo` after its name, so that no client ever loads one from here.
static SCENES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");

pub fn run(tui: &mut Tui) -> Result<Ending> {
    let top = Scratch::named("skillvet-demo-")?;
    let mut env = Env::confined_to(top.path());
    let own = ["VISUAL", "EDITOR", "USER", "LOGNAME"]
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
    env.variables.extend(own);
    let workspace = set_up_history(env, Config::default())?;
    tui.run(
        workspace,
        crate::tui::Job::Review,
        &["This is a demo: its skills are throwaway copies. Press 2 for the queue.".into()],
    )
}

fn set_up_history(env: Env, config: Config) -> Result<Workspace> {
    let (project, user, drafts) = (
        env.cwd.join(".claude/skills"),
        env.home.join(".agents/skills"),
        env.home.join("drafts"),
    );
    let plugin = env.home.join(".claude/plugins/cache/town/garden");
    write_files("user", &user)?;
    write_files("plugin", &plugin)?;
    let workspace = Workspace::new(env, config)?;
    let listing = Listing::read(&workspace, Depth::Findings)?;
    txn::apply(
        &workspace,
        &decide::baseline(&listing.ledger, &listing.entries),
        "",
        Via::Tui,
    )?;

    write_files("project", &project)?;
    let listing = Listing::read(&workspace, Depth::Findings)?;
    for entry in listing.queue() {
        let plan = decide::approve(&workspace, &listing.ledger, entry, &Choices::default())?;
        txn::apply(&workspace, &plan, "read in full", Via::Tui)?;
    }

    write_files("later", &project)?;
    write_files("plugin-later", &plugin)?;
    write_files("proposed", &drafts)?;
    let source = Source::Path(drafts);
    let proposer = Proposer {
        by: "codex".into(),
        reason: "The last three deploys each missed one of these steps.".into(),
        source: source.describe(),
    };
    proposals::submit(
        &workspace,
        &proposals::drafts(&workspace, &source, &project, &proposer)?,
    )?;
    Ok(workspace)
}

fn write_files(scene: &str, root: &Path) -> Result<()> {
    let mut folders: Vec<&Dir> = SCENES.get_dir(scene).into_iter().collect();
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let path = root
                .join(file.path().strip_prefix(scene).unwrap_or(file.path()))
                .with_extension("");
            let is_script = file.contents().starts_with(b"#!");
            std::fs::create_dir_all(path.parent().unwrap_or(root))
                .and_then(|()| crate::sys::fs::remove_tree(&path))
                .and_then(|()| crate::sys::fs::create_new(&path, is_script))
                .and_then(|mut created| created.write_all(file.contents()))
                .context("write", &path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_queue_has_the_intended_skills_in_order() {
        let top = tempfile::tempdir().unwrap();
        let workspace = set_up_history(Env::confined_to(top.path()), Config::default()).unwrap();
        let listing = Listing::read(&workspace, Depth::Findings).unwrap();
        let story: Vec<_> = listing
            .queue()
            .iter()
            .map(|entry| {
                (
                    entry.name(),
                    entry.status.name(),
                    entry.report.verdict().name(),
                )
            })
            .collect();
        let expected = [
            ("release-notes", "changed", "dangerous"),
            ("garden", "changed", "dangerous"),
            ("word-count", "new", "dangerous"),
            ("db-migrate", "changed", "clear"),
            ("csv-tidy", "new", "clear"),
            ("deploy-checklist", "proposed", "clear"),
        ];
        assert_eq!(story, expected);
    }
}
