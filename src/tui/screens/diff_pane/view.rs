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
    if area.width < NARROW {
        let length = match app.focus {
            Pane::Diff => return vec![(Pane::Diff, area)],
            Pane::Files => app.diff.files.rows.len(),
            _ => list_length,
        };
        let rows = length.min(usize::from(area.height / 4)).max(1) as u16;
        let [top, diff] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(area);
        return vec![(app.focus, top), (Pane::Diff, diff)];
    }
    let list_width = (area.width / 4).clamp(32, 46);
    let [left, diff] = Layout::horizontal([Length(list_width), Fill(1)]).areas(area);
    if app.tab != Tab::Queue {
        return vec![(Pane::List, left), (Pane::Diff, diff)];
    }
    let rows = (2 * list_length).min(usize::from(area.height * 3 / 5)) as u16;
    let [list, files] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(left);
    vec![(Pane::List, list), (Pane::Files, files), (Pane::Diff, diff)]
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
    let unread = || {
        files
            .iter()
            .zip(&loaded.marks)
            .filter(|(_, (_, is_read))| !is_read)
    };
    let lines_left = unread().map(|(file, (mark, _))| app.read_progress.lines_left(*mark, file));
    let progress = match (unread().count(), lines_left.sum()) {
        _ if app.tab == Tab::History || files.is_empty() => Text::default(),
        (0, _) => Text::of("all read", theme.good),
        (count, 0) => Text::of(
            &format!("{} to see", human::count(count, "file")),
            theme.warning,
        ),
        (_, lines) => Text::of(
            &format!("{} to read", human::count(lines, "line")),
            theme.warning,
        ),
    };
    // Once a file's heading has scrolled away, the title says which file this is.
    let file_at_top = match app.diff.part_at(pager.scroll.top).file() {
        Some(index) => format!(" · {}", files[index].path),
        None => String::new(),
    };
    let is_crowded = loaded.title.len() + file_at_top.len() + progress.width() + 8 > canvas.width();
    let title = match loaded.title.split(' ').next() {
        Some(name) if is_crowded && !file_at_top.is_empty() => name,
        _ => &loaded.title,
    };
    let mut inside = canvas.frame(title, &file_at_top, progress, pager.scroll);
    if inside.is_focused && pager.scroll.visible().contains(&pager.scroll.cursor) {
        let row = pager.scroll.cursor - pager.scroll.top;
        inside.write(row, &Text::of("▌", theme.accent));
    }
    if let Some((path, lines)) = app
        .diff
        .selected_lines()
        .filter(|_| app.diff.selection.is_some())
    {
        let is_selected = |(file, line): (&str, Option<usize>)| {
            file == path && line.is_some_and(|line| lines.contains(&line))
        };
        for row in pager
            .scroll
            .visible()
            .filter(|row| app.diff.place_at(*row).is_some_and(is_selected))
        {
            inside.write(row - pager.scroll.top, &Text::of("▌", theme.warning));
        }
    }
    inside.inset(1, 1).pager(pager);
}

pub fn view_hint(app: &App) -> Hint {
    match app.diff.options.is_side_by_side {
        true => (Action::ToggleView, "unified"),
        false => (Action::ToggleView, "side by side"),
    }
}
