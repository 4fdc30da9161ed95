//! For an author: the checklist, the clients, and the size meters.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{after, framed, put, put_item, title};
use crate::catalog::client_status::Loading;
use crate::item::{ADVISED_LINES, ADVISED_TOKENS, MAX_DESCRIPTION};
use crate::snapshot;
use crate::text::human::number;
use crate::tui::doc::{Text, wrap};
use crate::tui::state::checks::Check;
use crate::tui::state::{App, Pane};

/// Rows under the list that explain the selected item.
pub fn detail_rows(app: &App, inside: Rect) -> usize {
    if app.focus == Pane::Checks && inside.height > 7 {
        4
    } else {
        0
    }
}

pub fn draw(app: &App, area: Rect, buffer: &mut Buffer) {
    let (list, theme) = (&app.browser.checks, &app.theme);
    let ticks = app
        .browser
        .preview
        .iter()
        .flat_map(|preview| &preview.entry.report.checklist);
    let (done, all) = (
        ticks.clone().filter(|tick| tick.evidence.is_some()).count(),
        ticks.count(),
    );
    let score = if all > 0 {
        format!(" {done} of {all}")
    } else {
        String::new()
    };
    let heading = (title(app, Pane::Checks, "Checks", &score), Text::default());
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::Checks,
        heading,
        &list.scroll,
    );
    if app.browser.preview.is_none() {
        return;
    }
    for (row, index) in list.scroll.visible().enumerate() {
        let is_selected = index == list.scroll.cursor && app.focus == Pane::Checks;
        let sides = sides(app, &list.rows[index].item, inside.width);
        put_item(
            app,
            buffer,
            inside,
            row,
            is_selected.then_some(Pane::Checks),
            sides,
        );
    }
    if let Some(check) = list.selected().filter(|_| detail_rows(app, inside) > 0) {
        let (first, columns) = (
            list.scroll.height,
            usize::from(inside.width).saturating_sub(2),
        );
        put(
            buffer,
            inside,
            first,
            &Text::of(&"─".repeat(inside.width.into()), theme.border),
        );
        let lines = wrap::lines(
            &Text::of(&explanation(app, check), theme.muted),
            columns,
            columns,
        );
        lines
            .iter()
            .enumerate()
            .for_each(|(row, line)| put(buffer, after(inside, 1), first + 1 + row, line));
    }
}

fn sides(app: &App, check: &Check, width: u16) -> (Text, Text) {
    let theme = &app.theme;
    match check {
        Check::Heading(text) => (Text::of(text, theme.muted.bold()), Text::default()),
        Check::Tick(tick) => match &tick.evidence {
            Some((file, line)) => {
                let file = if width > 48 {
                    snapshot::base_name(file)
                } else {
                    ""
                };
                (
                    Text::of("✓ ", theme.good).and(&tick.label, Style::new()),
                    Text::of(&format!("{file}:{line}"), theme.muted),
                )
            }
            None => (
                Text::of("○ ", theme.warning).and(&tick.label, Style::new()),
                Text::default(),
            ),
        },
        Check::Client(client_status) => {
            let (sign, style) = match client_status.loading {
                Loading::Loads => ("✓ ", theme.good),
                Loading::Cut | Loading::Unlisted => ("~ ", theme.warning),
                Loading::Skipped | Loading::Shadowed => ("✗ ", theme.danger),
                Loading::Unknown => ("? ", theme.muted),
                Loading::Elsewhere => ("· ", theme.muted),
            };
            let why = client_status
                .why
                .as_ref()
                .filter(|_| width > 48)
                .map(|why| format!(": {why}"));
            let name =
                Text::of(sign, style).and(&format!("{:<9}", client_status.client), Style::new());
            (
                name.and(client_status.loading.phrase(), style)
                    .and(&why.unwrap_or_default(), theme.muted),
                Text::default(),
            )
        }
    }
}

fn explanation(app: &App, check: &Check) -> String {
    match check {
        Check::Heading(_) => String::new(),
        Check::Tick(tick) => match &tick.evidence {
            Some((file, line)) => format!("Line {line} of {file} speaks to this."),
            None => app
                .workspace
                .book
                .find(&tick.rule)
                .map(|rule| rule.remedy.to_string())
                .unwrap_or_default(),
        },
        Check::Client(client_status) => match (&client_status.why, client_status.loading) {
            (Some(why), Loading::Unknown) => format!("Unconfirmed, since {why}."),
            (Some(why), _) => format!("Because {why}."),
            (None, Loading::Elsewhere) => "The skill is in none of its roots.".into(),
            (None, _) => "Nothing known stands in its way.".into(),
        },
    }
}

/// The selected skill's sizes, against the specification's limit and advice.
pub fn meters(app: &App) -> Option<Text> {
    let (summary, theme) = (&app.entry()?.summary, &app.theme);
    let cells = (usize::from(app.screen.width).saturating_sub(66) / 3).clamp(3, 16);
    let sizes = [
        (
            "description",
            summary.description.chars().count(),
            MAX_DESCRIPTION,
        ),
        ("lines", summary.cost.lines, ADVISED_LINES),
        ("~tokens", summary.cost.body_tokens, ADVISED_TOKENS),
    ];
    let meter = |line: Text, (name, size, most): (&str, usize, usize)| {
        let filled = (size * cells).div_ceil(most).min(cells);
        let style = if size > most {
            theme.danger.bold()
        } else {
            theme.accent
        };
        line.and(&format!(" {name} "), theme.muted)
            .and(&"━".repeat(filled), style)
            .and(&"─".repeat(cells - filled), theme.border)
            .and(&format!(" {}", number(size)), style)
            .and(&format!("/{} ", number(most)), theme.muted)
    };
    Some(sizes.into_iter().fold(Text::default(), meter))
}
