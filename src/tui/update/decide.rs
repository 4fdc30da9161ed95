//! The actions that lead to a decision. Each only asks for a dialog; none decides anything.

use super::modal;
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::decide::Choices;
use crate::review::{Tone, history};
use crate::scan::Finding;
use crate::snapshot;
use crate::tui::actions::Action;
use crate::tui::doc::diff::Spot;
use crate::tui::event::Effect;
use crate::tui::state::modal::{Batch, Modal, Purpose, Request};
use crate::tui::state::review::Version;
use crate::tui::state::{App, Pane, Tab};

pub fn act(app: &mut App, action: Action) -> Option<Effect> {
    let marked: Vec<Entry> = app
        .listing
        .queue()
        .into_iter()
        .filter(|entry| app.tab == Tab::Queue && app.picks.is_marked(entry))
        .cloned()
        .collect();
    let request = match action {
        Action::Approve if !marked.is_empty() => {
            let with_choices = |entry| (choices(app, &entry), entry);
            Request::ApproveAll(marked.into_iter().map(with_choices).collect())
        }
        Action::Reject if !marked.is_empty() => Request::RejectAll(marked),
        Action::Approve => {
            let entry = as_shown(app)?;
            let choices = choices(app, &entry);
            Request::Approve(Box::new(entry), choices)
        }
        Action::Reject => Request::Reject(Box::new(as_shown(app)?)),
        Action::SaveNote => Request::Note(Box::new(as_shown(app)?)),
        Action::ApproveInto => {
            let entry = as_shown(app)?;
            let choices = choices(app, &entry);
            ask_for_root(app, entry, choices);
            return None;
        }
        Action::Baseline | Action::Adopt | Action::AdoptLock if !app.is_complete() => {
            app.say(
                "Skills are still being read; try again in a moment.",
                Tone::Notice,
            );
            return None;
        }
        Action::Baseline => Request::Baseline(in_view(app, marked)),
        Action::Adopt => Request::Adopt(in_view(app, marked)),
        Action::AdoptLock => Request::AdoptLock(in_view(app, marked)),
        Action::Accept => Request::Accept(Box::new(app.entry()?.clone()), Box::new(finding(app)?)),
        Action::MarkState => {
            ask_for_state_path(app);
            return None;
        }
        Action::Undo => Request::Undo(app.decision().map(|decision| decision.id)),
        Action::Restore => {
            let action = history::action_on(app.decision()?, app.lineage())?;
            Request::Restore(Box::new(action.clone()), action.subject()?)
        }
        Action::Edit => {
            let (file, line) = place_in_view(app);
            return Some(Effect::Edit {
                entry: Box::new(app.entry()?.clone()),
                file,
                line,
            });
        }
        _ => return None,
    };
    Some(ask(app, request))
}

pub fn ask(app: &mut App, request: Request) -> Effect {
    app.modal = Some(Modal::Waiting(Vec::new()));
    Effect::Prepare(request, app.listing.clone())
}

/// The selected item, unless the screen still shows an older version of it.
fn as_shown(app: &mut App) -> Option<Entry> {
    let entry = app.entry()?.clone();
    if app.version_shown(&entry) == Version::of(&entry) {
        return Some(entry);
    }
    let notice = format!("{} has just changed; look at it again.", entry.name());
    app.say(notice, Tone::Alarm);
    None
}

fn choices(app: &App, entry: &Entry) -> Choices {
    Choices {
        omitted: app.picks.left_out_of(&Version::of(entry)),
        into: None,
    }
}

fn in_view(app: &App, marked: Vec<Entry>) -> Batch {
    let entries = match app.tab {
        _ if !marked.is_empty() => marked,
        Tab::Catalog => app.browser.shown(&app.listing).cloned().collect(),
        _ => app.listing.entries.clone(),
    };
    let (whole, in_part) = entries
        .into_iter()
        .partition(|entry| choices(app, entry).omitted.is_empty());
    Batch { whole, in_part }
}

/// The finding under the cursor, with a hint if there is none.
pub fn finding(app: &mut App) -> Option<Finding> {
    let finding = if app.tab == Tab::Catalog {
        app.browser.findings.selected()
    } else {
        app.review.finding()
    }
    .cloned();
    if finding.is_none() {
        app.say(
            format!(
                "Move to a finding first; {} goes to the next.",
                app.keymap.key(Action::NextMatch)
            ),
            Tone::Notice,
        );
    }
    finding
}

fn place_in_view(app: &App) -> (Option<String>, Option<usize>) {
    if app.tab == Tab::Budget {
        return (None, None);
    }
    if let Some(finding) = app
        .browser
        .findings
        .selected()
        .filter(|_| app.focus == Pane::Findings)
    {
        let (file, line) = finding.place_in_skill();
        return (Some(file.into()), line);
    }
    if app.tab == Tab::Catalog {
        let browser = &app.browser;
        let line = browser.marked_line.or(browser
            .body
            .anchor_at(browser.body.scroll.top)
            .map(|anchor| anchor.1));
        return (
            browser.preview.as_ref().map(|preview| preview.path.clone()),
            line,
        );
    }
    let line = if let Spot::Line { new: Some(new), .. } = app.review.spot() {
        Some(new + 1)
    } else {
        None
    };
    (app.review.file().map(|file| file.path.clone()), line)
}

pub fn ask_for_root(app: &mut App, entry: Entry, choices: Choices) {
    if !matches!(entry.status, Status::New | Status::Proposed) {
        return app.say(
            "Only a new or proposed skill can be approved into another root.",
            Tone::Notice,
        );
    }
    let workspace = &app.workspace;
    let is_used = |path: &std::path::Path| {
        app.listing
            .entries
            .iter()
            .any(|other| other.installation.location.root == path)
    };
    let is_common = |path: &std::path::Path| {
        path.ends_with(".claude/skills") || path.ends_with(".agents/skills")
    };
    let roots = workspace.known_roots.iter().chain(
        workspace
            .roots
            .iter()
            .filter(|root| !workspace.known_roots.contains(root)),
    );
    let mut roots: Vec<_> = roots
        .filter(|root| {
            root.scope <= Scope::Folder
                && root.path != entry.installation.location.root
                && (is_used(&root.path) || is_common(&root.path))
        })
        .collect();
    // The likeliest answer is the other scope of the same client.
    let client_folder = |path: &std::path::Path| {
        path.parent()
            .and_then(|parent| parent.file_name())
            .map(ToOwned::to_owned)
    };
    roots.sort_by_key(|root| {
        (
            root.scope == entry.installation.scope,
            client_folder(&root.path) != client_folder(&entry.installation.location.root),
        )
    });
    let roots = roots
        .iter()
        .map(|root| workspace.env.shorten(&root.path))
        .collect();
    modal::prompt(app, Purpose::Root(Box::new(entry), choices), roots);
}

fn ask_for_state_path(app: &mut App) {
    let selected = if app.tab == Tab::Catalog {
        app.browser
            .resources
            .selected()
            .map(|resource| resource.path().to_owned())
    } else {
        place_in_view(app).0
    };
    let folded = if let Spot::Dependencies(folder) = app.review.spot() {
        Some(folder.clone()).filter(|_| app.tab == Tab::Queue)
    } else {
        None
    };
    let Some(entry) = app.entry().cloned() else {
        return;
    };
    let path = folded
        .or(selected)
        .filter(|path| !crate::item::is_main_file(path))
        .unwrap_or_default();
    let mut paths: Vec<String> = snapshot::ancestors(&path)
        .chain([path.as_str()])
        .filter(|path| !path.is_empty())
        .map(String::from)
        .collect();
    paths.reverse();
    paths.extend(
        entry
            .state
            .iter()
            .filter(|marked| !paths.contains(marked))
            .cloned()
            .collect::<Vec<_>>(),
    );
    modal::prompt(app, Purpose::StatePath(Box::new(entry)), paths);
}
