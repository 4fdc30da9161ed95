//! Places the diff beside its list, and draws it. `document::diff` decides how each row looks.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::screen::Hint;
use crate::tui::screens::{NARROW, Pane, Tab};
use crate::tui::widgets::{Canvas, Scroll};

pub fn layout(app: &App, area: Rect, list_length: usize) -> Vec<(Pane, Rect)> {
    let [list, diff] = if area.width >= NARROW {
        let list_width = (area.width / 4).clamp(32, 46);
        Layout::horizontal([Length(list_width), Fill(1)]).areas(area)
    } else if app.focus == Pane::Diff {
        return vec![(Pane::Diff, area)];
    } else {
        let rows = list_length.min(usize::from(area.height / 5).max(1)) as u16;
        Layout::vertical([Length(rows + 2), Fill(1)]).areas(area)
    };
    vec![(Pane::List, list), (Pane::Diff, diff)]
}

pub fn fit(app: &mut App, inside: Rect) {
    let width = inside.width.saturating_sub(2);
    app.diff.pager.fit(width.into(), inside.height.into());
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (pager, theme) = (&app.diff.pager, &app.theme);
    let Some(loaded) = &app.diff.loaded else {
        canvas.frame("Diff", "", Text::default(), Scroll::default());
        return;
    };
    let files = &loaded.change.files;
    let progress = match app.read_progress.unread(&loaded.change).len() {
        _ if app.tab == Tab::History || files.is_empty() => Text::default(),
        0 => Text::of("all read", theme.good),
        unread => {
            let all = human::count(files.len(), "file");
            Text::of(&format!("{unread} of {all} unread"), theme.warning)
        }
    };
    // Once a file's heading has scrolled away, the title says which file this is.
    let file_at_top = match app.diff.part_at(pager.scroll.top).file() {
        Some(index) => format!(" · {}", files[index].path),
        None => String::new(),
    };
    let mut inside = canvas.frame(&loaded.title, &file_at_top, progress, pager.scroll);
    if inside.is_focused && pager.scroll.visible().contains(&pager.scroll.cursor) {
        let row = pager.scroll.cursor - pager.scroll.top;
        inside.write(row, &Text::of("▌", theme.accent));
    }
    inside.inset(1, 1).pager(pager);
}

pub fn view_hint(app: &App) -> Hint {
    match app.diff.options.is_side_by_side {
        true => (Action::ToggleView, "unified"),
        false => (Action::ToggleView, "side by side"),
    }
}
