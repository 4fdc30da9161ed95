//! The row above the footer: the offer to trust many skills at once, or an author's size meters.

use crate::item::{ADVISED_LINES, ADVISED_TOKENS, MAX_DESCRIPTION};
use crate::text::{human, width};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::{Pane, Tab};
use crate::tui::widgets::hint_line;
use crate::tui::workers::BulkTrust;

pub fn text(app: &App) -> Option<Text> {
    // A short terminal has no row to spare while something is being read.
    let is_in_the_way = app.focus != Pane::List && app.area.height < 30;
    let offers = app.offers_bulk_trust && app.is_scan_complete() && !is_in_the_way;
    match app.tab {
        Tab::Catalog if app.authoring.is_some() => size_meters(app),
        Tab::Catalog | Tab::Queue if offers => bulk_trust_offer(app),
        _ => None,
    }
}

fn bulk_trust_offer(app: &App) -> Option<Text> {
    let (kinds, why, action, verb) = match app.scan.bulk_trust.as_ref()? {
        BulkTrust::NewlyCovered(kinds) => (
            kinds,
            "now also covered".into(),
            Action::Baseline,
            "trust as found",
        ),
        BulkTrust::InLock(kinds) => {
            let why = "as in this repository's lock".into();
            (kinds, why, Action::AdoptLock, "adopt")
        }
        BulkTrust::Moved(kinds) => {
            let why = "same as approved elsewhere".into();
            (kinds, why, Action::Adopt, "adopt")
        }
        BulkTrust::AlreadyThere(kinds, roots) => {
            let room = usize::from(app.area.width).saturating_sub(64);
            let location = match &roots[..] {
                [only] => width::truncate_start(&app.workspace.env.shorten(only), room),
                several => format!("{} roots", several.len()),
            };
            let why = format!("already in {location}");
            (kinds, why, Action::Baseline, "trust as found")
        }
    };
    let noun = if kinds.iter().all(|kind| kind.name() == kinds[0].name()) {
        kinds[0].name()
    } else {
        "item"
    };
    let offer = format!(" {} {why}.  ", human::count(kinds.len(), noun));
    let hints = [
        (app.keymap.key(action), verb),
        (app.keymap.key(Action::Back), "not now"),
    ];
    Some(Text::of(&offer, app.theme.accent).then(hint_line(&hints, usize::MAX, &app.theme)))
}

/// The selected skill's sizes, against the specification's limit and advice.
fn size_meters(app: &App) -> Option<Text> {
    let (summary, theme) = (&app.entry()?.summary, &app.theme);
    let cells = (usize::from(app.area.width).saturating_sub(66) / 3).clamp(3, 16);
    let meter = |name: &str, size: usize, limit: usize| {
        let filled = (size * cells).div_ceil(limit).min(cells);
        let style = if size > limit {
            theme.danger.bold()
        } else {
            theme.accent
        };
        Text::of(&format!(" {name} "), theme.muted)
            .and(&"━".repeat(filled), style)
            .and(&"─".repeat(cells - filled), theme.border)
            .and(&format!(" {}", human::number(size)), style)
            .and(&format!("/{} ", human::number(limit)), theme.muted)
    };
    let description = summary.description.chars().count();
    Some(Text::from_iter([
        meter("description", description, MAX_DESCRIPTION),
        meter("lines", summary.cost.lines, ADVISED_LINES),
        meter("~tokens", summary.cost.body_tokens, ADVISED_TOKENS),
    ]))
}
