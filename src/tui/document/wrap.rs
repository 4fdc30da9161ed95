//! Wraps text and paragraphs into rows of one width.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Text;

/// One row on screen.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub prefix: Text,
    pub text: Text,
    pub fill: Style,
}

#[derive(Debug, Clone, Default)]
pub struct Paragraph {
    /// Before the first row.
    pub prefix: Text,
    /// Before each later row.
    pub wrap_prefix: Text,
    pub text: Text,
    /// The background under the text, out to the edge.
    pub fill: Style,
}

impl Paragraph {
    pub fn of(text: Text) -> Paragraph {
        Paragraph::hanging(Text::default(), text)
    }

    /// Later rows line up under the text, not under the prefix.
    pub fn hanging(prefix: Text, text: Text) -> Paragraph {
        Paragraph {
            wrap_prefix: Text::spaces(prefix.width()),
            prefix,
            text,
            fill: Style::new(),
        }
    }

    /// Later rows start with this many spaces.
    pub fn with_wrap_indent(mut self, columns: usize) -> Paragraph {
        self.wrap_prefix = Text::spaces(columns);
        self
    }

    pub fn rows(&self, width: usize) -> Vec<Row> {
        // Deep nesting must not push the text itself off the screen.
        let [first, later] =
            [&self.prefix, &self.wrap_prefix].map(|prefix| prefix.clone().truncate(width * 2 / 3));
        let lines = lines(&self.text, width - first.width(), width - later.width());
        let prefixes = [first].into_iter().chain(std::iter::repeat(later));
        let fill = self.fill;
        let row = |(prefix, text)| Row { prefix, text, fill };
        prefixes.zip(lines).map(row).collect()
    }
}

pub fn side_by_side(left: &Paragraph, right: &Paragraph, width: usize) -> Vec<Row> {
    let half = width.saturating_sub(1) / 2;
    let (left, right) = (left.rows(half), right.rows(half));
    // A row has one fill, so each half carries its own in its spans.
    let side = |row: Option<&Row>| {
        let mut row = row.cloned().unwrap_or_default();
        for span in &mut row.text.0 {
            span.style = row.fill.patch(span.style);
        }
        let text = row.prefix.then(row.text).truncate(half);
        let padding = Text::spaces(half.saturating_sub(text.width()));
        text.then(padding.with_style(row.fill))
    };
    let joined = |index| {
        let (left, right) = (side(left.get(index)), side(right.get(index)));
        Row {
            text: left.and_plain(" ").then(right),
            ..Row::default()
        }
    };
    (0..left.len().max(right.len())).map(joined).collect()
}

/// Breaks after a space or beside a wide character where it can, and anywhere where it must.
/// No character is dropped, except spaces at the end of a row.
pub fn lines(text: &Text, first_width: usize, later_width: usize) -> Vec<Text> {
    if text.width() <= first_width {
        return vec![text.clone()];
    }
    let mut clusters: Vec<(&str, Style)> = Vec::new();
    for span in &text.0 {
        let graphemes = span.content.graphemes(true);
        clusters.extend(graphemes.map(|cluster| (cluster, span.style)));
    }
    let mut lines = Vec::new();
    let mut rest = &clusters[..];
    while !rest.is_empty() {
        let room = if lines.is_empty() {
            first_width
        } else {
            later_width
        };
        let mut used = 0;
        let fitting = rest.iter().take_while(|(cluster, _)| {
            used += cluster.width();
            used <= room
        });
        let fits = fitting.count().max(1);
        let can_break =
            |at: &usize| rest[at - 1].0 == " " || rest[*at].0 == " " || rest[at - 1].0.width() > 1;
        let end = if fits == rest.len() {
            fits
        } else {
            (fits / 2 + 1..=fits).rev().find(can_break).unwrap_or(fits)
        };
        let runs = rest[..end].chunk_by(|one, next| one.1 == next.1);
        let spans = runs.map(|run| {
            let content: String = run.iter().map(|cluster| cluster.0).collect();
            Span::styled(content, run[0].1)
        });
        lines.push(Text(spans.collect()));
        let is_one_space = rest.get(end).is_some_and(|next| next.0 == " ");
        rest = &rest[end + usize::from(is_one_space)..];
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_stay_whole_and_later_rows_hang() {
        let item = Paragraph::hanging(Text::plain("1. "), Text::plain("one two three four"));
        let drawn: Vec<String> = item
            .rows(12)
            .iter()
            .map(|row| row.prefix.content() + row.text.content().trim_end())
            .collect();
        assert_eq!(drawn, ["1. one two", "   three", "   four"]);
    }

    proptest::proptest! {
        #[test]
        fn rows_fit_and_lose_nothing(text in "[a 庭🌱é\t]{0,80}", width in 2..30_usize) {
            let text = Text::plain(&text);
            let lines = lines(&text, width, width);
            proptest::prop_assert!(lines.iter().all(|line| line.width() <= width));
            proptest::prop_assert_eq!(lines.iter().map(Text::content).collect::<String>().replace(' ', ""), text.content().replace(' ', ""));
        }
    }
}
