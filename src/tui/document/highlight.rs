//! Syntax colours. This is slow, so it runs on a worker and gives up when it is no longer wanted.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use ratatui::style::Style;
use syntect::easy::HighlightLines;
use syntect::highlighting::{self, FontStyle};
use syntect::parsing::{SyntaxReference, SyntaxSet};
use two_face::theme::{EmbeddedLazyThemeSet, LazyThemeSet};

use super::Text;
use crate::item::HiddenIn;
use crate::item::content::{self, Language};
use crate::item::markdown::{self, Kind};
use crate::text::{self, lines_with_offsets};
use crate::tui::theme::{ColourDepth, Theme};

/// Grammars backtrack, so a longer line could take seconds.
const MAX_LINE_BYTES: usize = 1000;
/// How many lines of one document are coloured; the rest is plain.
const MAX_LINES: usize = 20_000;
/// In a larger text those lines are too small a part to be worth their memory.
const MAX_BYTES: u64 = 8 << 20;
/// More text than this is shown plain at once, and in colour when that is ready.
const MAX_BYTES_TO_WAIT_FOR: u64 = 4 << 10;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static THEMES: LazyLock<LazyThemeSet> =
    LazyLock::new(|| EmbeddedLazyThemeSet::into(two_face::theme::extra()));

pub struct Highlighter<'a> {
    pub theme: &'a Theme,
    lines_left: Cell<usize>,
    is_wanted: &'a dyn Fn() -> bool,
}

impl<'a> Highlighter<'a> {
    /// The highlighters to draw `bytes` of text with, one after another.
    pub fn passes(theme: &'a Theme, bytes: u64, is_wanted: &'a dyn Fn() -> bool) -> Vec<Self> {
        let has_colours = theme.depth != ColourDepth::None;
        let in_colour = Highlighter {
            theme,
            lines_left: Cell::new(if has_colours { MAX_LINES } else { 0 }),
            is_wanted,
        };
        match bytes > MAX_BYTES_TO_WAIT_FOR {
            true if bytes > MAX_BYTES => vec![Highlighter::off(theme)],
            true => vec![Highlighter::off(theme), in_colour],
            false => vec![in_colour],
        }
    }

    /// Colours nothing, and so costs nothing.
    pub fn off(theme: &'a Theme) -> Self {
        Highlighter {
            theme,
            lines_left: Cell::new(0),
            is_wanted: &|| false,
        }
    }

    /// A code block, by its fence's label.
    pub fn code(&self, label: &str, code: &str) -> Vec<Text> {
        let token = match label {
            "shell" | "console" | "!" => "sh",
            other => other,
        };
        self.lines(code, || SYNTAXES.find_syntax_by_token(token), &[])
    }

    /// A whole file. What rendered Markdown would hide is marked, not dimmed like a comment.
    pub fn file(&self, path: &str, text: &str) -> Vec<Text> {
        let syntax = || {
            let by_shebang = content::interpreter(text).and_then(|program| {
                SYNTAXES.find_syntax_by_token(if program == "node" { "js" } else { program })
            });
            by_shebang
                .or_else(|| SYNTAXES.find_syntax_by_extension(&content::extension(path)))
                .or_else(|| {
                    SYNTAXES.find_syntax_by_first_line(text::head(text.lines().next()?, 200))
                })
        };
        self.lines(text, syntax, &hidden_ranges(path, text))
    }

    pub fn can_colour(&self, lines: usize) -> bool {
        lines <= self.lines_left.get()
    }

    fn lines(
        &self,
        text: &str,
        syntax: impl FnOnce() -> Option<&'static SyntaxReference>,
        hidden: &[Range<usize>],
    ) -> Vec<Text> {
        let colours = (self.lines_left.get() > 0)
            .then(|| syntax().zip(THEMES.get(&self.theme.syntax)))
            .flatten();
        let mut colouring =
            colours.map(|(syntax, colours)| (HighlightLines::new(syntax, colours), colours));
        let (mut hidden, mut hidden_until) = (hidden.iter().peekable(), 0);
        let mut draw = |(offset, line): (usize, &str)| {
            let can_colour =
                self.lines_left.get() > 0 && line.len() <= MAX_LINE_BYTES && (self.is_wanted)();
            let ended = format!("{line}\n");
            let mut pieces = vec![(Style::new(), line)];
            if can_colour && let Some((state, colours)) = &mut colouring {
                self.lines_left.set(self.lines_left.get() - 1);
                if let Ok(coloured) = state.highlight_line(&ended, &SYNTAXES) {
                    pieces.clear();
                    for (style, piece) in coloured {
                        pieces.push((self.convert(style, colours), piece.trim_end_matches('\n')));
                    }
                }
            }
            let mut drawn = Text::default();
            let mut at = offset;
            for (style, piece) in pieces {
                // The ranges are in order of their starts, and so are the pieces.
                while let Some(range) = hidden.next_if(|range| range.start < at + piece.len()) {
                    hidden_until = range.end.max(hidden_until);
                }
                let is_hidden = at < hidden_until;
                drawn.push(piece, if is_hidden { self.theme.hidden } else { style });
                at += piece.len();
            }
            drawn
        };
        lines_with_offsets(text).map(&mut draw).collect()
    }

    fn convert(&self, style: highlighting::Style, colours: &highlighting::Theme) -> Style {
        let colour = style.foreground;
        let is_grey =
            colour.r.max(colour.g).max(colour.b) - colour.r.min(colour.g).min(colour.b) < 32;
        // Ordinary text keeps the terminal's colour, and comments must stay easy to read.
        let converted = match Some(colour) == colours.settings.foreground {
            true => Style::new(),
            false if is_grey && (70..170).contains(&colour.g) => self.theme.muted,
            false => self.theme.nearest([colour.r, colour.g, colour.b]),
        };
        if style.font_style.contains(FontStyle::BOLD) {
            converted.bold()
        } else {
            converted
        }
    }
}

/// The bytes that rendered Markdown would hide, in the order of their starts.
pub fn hidden_ranges(path: &str, text: &str) -> Vec<Range<usize>> {
    if Language::of_file(path, text) != Language::Markdown {
        return Vec::new();
    }
    let hidden = |block: markdown::Block| match block.kind {
        // These ranges take in the whole image, or the fence itself.
        Kind::Hidden(HiddenIn::AltText | HiddenIn::FenceLabel) => None,
        Kind::Hidden(_) => Some(block.range),
        _ => None,
    };
    markdown::outline(text, 0..text.len())
        .blocks
        .into_iter()
        .filter_map(hidden)
        .collect()
}
