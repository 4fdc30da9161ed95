//! Results as text, JSON, SARIF and Markdown. Skill text leaves through here made safe, and with
//! its secrets masked.

pub mod budget;
pub mod diff;
pub mod findings;
pub mod garbage;
pub mod gate;
pub mod github;
pub mod json;
pub mod markdown;
mod mask;
pub mod opinion;
pub mod rules;
pub mod sarif;
pub mod show;
pub mod team;
pub mod text;
pub mod watch;

use anstyle::{AnsiColor, Style};

use crate::scan::{Severity, mask_secrets};
use crate::text::visible;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Untrusted text, fit to print on one line.
pub fn safe(text: &str) -> String {
    visible::line(&mask_secrets(text))
}

/// The output stream strips the colour again where it is not wanted.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Critical | Severity::High => RED.bold(),
        Severity::Medium => YELLOW,
        Severity::Low | Severity::Info => DIM,
    }
}
