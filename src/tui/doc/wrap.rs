//! Lays a document out in rows of one width.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{Doc, Paragraph, Shape, Text};

#[derive(Debug, Clone, Default)]
pub struct Row {
    pub lead: Text,
    pub text: Text,
    pub fill: Style,
}

pub fn rows(doc: &Doc, width: usize) -> Vec<Row> {
    let shapes = doc.blocks.iter().map(|block| &block.shape);
    shapes.flat_map(|shape| block(shape, width)).collect()
}

pub fn block(shape: &Shape, width: usize) -> Vec<Row> {
    match shape {
        Shape::Paragraph(one) => paragraph(one, width),
        Shape::SideBySide(left, right) => side_by_side(left, right, width),
        Shape::TableRow(row) => row.rows(width),
        Shape::Rule(label, style) => {
            let mut rows = paragraph(&Paragraph::of(label.clone()), width);
            if let Some(last) = rows.last_mut() {
                let line = "─".repeat(width.saturating_sub(last.text.width()));
                last.text.push(&line, *style);
            }
            rows
        }
    }
}

pub fn paragraph(paragraph: &Paragraph, width: usize) -> Vec<Row> {
    // Deep nesting must not push the text itself off the screen.
    let [lead, hang] =
        [&paragraph.lead, &paragraph.hang].map(|margin| margin.clone().cut(width * 2 / 3));
    let lines = lines(&paragraph.text, width - lead.width(), width - hang.width());
    let margins = [lead].into_iter().chain(std::iter::repeat(hang));
    margins
        .zip(lines)
        .map(|(lead, text)| Row {
            lead,
            text,
            fill: paragraph.fill,
        })
        .collect()
}

fn side_by_side(left: &Paragraph, right: &Paragraph, width: usize) -> Vec<Row> {
    let half = width.saturating_sub(1) / 2;
    let (left, right) = (paragraph(left, half), paragraph(right, half));
    let side = |row: Option<&Row>| {
        let row = row.cloned().unwrap_or_default();
        let tinted = Text(
            row.text
                .0
                .into_iter()
                .map(|span| Span {
                    style: row.fill.patch(span.style),
                    ..span
                })
                .collect(),
        );
        row.lead.then(tinted).fit(half, row.fill)
    };
    let joined = |index| Row {
        text: side(left.get(index))
            .and(" ", Style::new())
            .then(side(right.get(index))),
        ..Row::default()
    };
    (0..left.len().max(right.len())).map(joined).collect()
}

/// Breaks after a space or beside a wide character where it can, and anywhere where it must.
/// No character is dropped, except spaces at the end of a row.
pub fn lines(text: &Text, first_width: usize, later_width: usize) -> Vec<Text> {
    if text.width() <= first_width {
        return vec![text.clone()];
    }
    let clusters: Vec<(&str, Style)> = text
        .0
        .iter()
        .flat_map(|span| {
            span.content
                .graphemes(true)
                .map(|cluster| (cluster, span.style))
        })
        .collect();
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
        let spans = rest[..end]
            .chunk_by(|one, next| one.1 == next.1)
            .map(|run| {
                Span::styled(
                    run.iter().map(|cluster| cluster.0).collect::<String>(),
                    run[0].1,
                )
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
        let drawn: Vec<String> = paragraph(&item, 12)
            .iter()
            .map(|row| row.lead.content() + row.text.content().trim_end())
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
