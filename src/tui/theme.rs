//! Colours by role. Views ask for a role, never for a colour, and never rely on colour alone.

use ratatui::style::{Color, Style};
use serde::Deserialize;

use crate::catalog::Status;
use crate::review::Tone;
use crate::scan::Severity;

/// How many colours the terminal shows: none, 256, or true colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColourDepth {
    None,
    Indexed,
    True,
}

impl ColourDepth {
    pub fn of_terminal() -> ColourDepth {
        let variable = |name| std::env::var(name).unwrap_or_default();
        match variable("COLORTERM").as_str() {
            _ if !variable("NO_COLOR").is_empty() => ColourDepth::None,
            "truecolor" | "24bit" => ColourDepth::True,
            _ => ColourDepth::Indexed,
        }
    }
}

#[derive(Deserialize)]
struct ThemeFile {
    syntax: String,
    colors: std::collections::HashMap<String, (String, u8)>,
}

#[derive(Debug, Clone)]
pub struct Theme {
    pub is_light: bool,
    pub depth: ColourDepth,
    pub syntax: String,
    pub accent: Style,
    pub muted: Style,
    pub border: Style,
    pub good: Style,
    pub warning: Style,
    pub danger: Style,
    /// Text that the agent reads and a rendered page would not show.
    pub hidden: Style,
    pub code: Style,
    pub selection: Style,
    pub panel: Style,
    pub added: Style,
    pub removed: Style,
    pub added_word: Style,
    pub removed_word: Style,
    pub search_match: Style,
}

impl Theme {
    pub fn new(is_light: bool, depth: ColourDepth) -> Theme {
        let source = if is_light {
            include_str!("../../assets/themes/light.toml")
        } else {
            include_str!("../../assets/themes/dark.toml")
        };
        let file: ThemeFile = toml::from_str(source).expect("the bundled theme is valid");
        let color = |role: &str| {
            let (exact, index) = &file.colors[role];
            if depth == ColourDepth::True {
                exact.parse().unwrap_or(Color::Reset)
            } else {
                Color::Indexed(*index)
            }
        };
        let plain = Style::new();
        // Each role has a fallback style, for a terminal without colours.
        let text = |role, fallback: Style| match depth {
            ColourDepth::None => fallback,
            _ => plain.fg(color(role)),
        };
        let background = |role, fallback: Style| match depth {
            ColourDepth::None => fallback,
            _ => plain.bg(color(role)),
        };
        Theme {
            is_light,
            depth,
            accent: text("accent", plain),
            muted: text("muted", plain.dim()),
            border: text("border", plain.dim()),
            good: text("good", plain),
            warning: text("warning", plain),
            danger: text("danger", plain.bold()),
            hidden: text("hidden", plain.underlined()),
            code: text("code", plain),
            selection: background("selection", plain.reversed()),
            panel: background("panel", plain),
            added: background("added", plain),
            removed: background("removed", plain),
            added_word: background("added_word", plain.underlined()),
            removed_word: background("removed_word", plain.underlined()),
            search_match: background("found", plain.reversed()),
            syntax: file.syntax,
        }
    }

    /// A colour from the syntax theme, as near as the terminal gets.
    pub fn nearest(&self, [red, green, blue]: [u8; 3]) -> Style {
        let level = |value: u8| value.saturating_sub(35) / 40;
        let is_grey = red.max(green).max(blue) - red.min(green).min(blue) < 24;
        match self.depth {
            ColourDepth::None => Style::new(),
            ColourDepth::True => Style::new().fg(Color::Rgb(red, green, blue)),
            ColourDepth::Indexed if is_grey => {
                Style::new().fg(Color::Indexed(232 + (green.saturating_sub(3) / 10).min(23)))
            }
            ColourDepth::Indexed => Style::new().fg(Color::Indexed(
                16 + 36 * level(red) + 6 * level(green) + level(blue),
            )),
        }
    }

    pub fn severity(&self, severity: Severity) -> Style {
        match severity {
            Severity::Critical | Severity::High => self.danger.bold(),
            Severity::Medium => self.warning,
            Severity::Low | Severity::Info => self.muted,
        }
    }

    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Quiet => self.muted,
            Tone::Notice => self.warning,
            Tone::Alarm => self.danger.bold(),
        }
    }

    /// The status's sign, and its style.
    pub fn status(&self, status: Status) -> (&'static str, Style) {
        match status {
            Status::New => ("+", self.accent),
            Status::Changed => ("~", self.warning),
            Status::Proposed => ("↓", self.accent),
            Status::Missing => ("−", self.warning),
            Status::Unavailable => ("?", self.muted),
            Status::Approved => ("✓", self.good),
            Status::Baseline => ("·", self.muted),
            Status::Disabled => ("○", self.muted),
            Status::Reading => (" ", self.muted),
            Status::Config => ("◇", self.muted),
        }
    }
}
