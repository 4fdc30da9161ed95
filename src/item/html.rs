//! What a browser would not show of some HTML.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use super::hidden_in::HiddenIn;
use crate::text::pattern;

pub fn comments(html: &str) -> impl Iterator<Item = Range<usize>> {
    let comments = pattern!(r"(?s)<!--.*?(?:-->|\z)").find_iter(html);
    comments.map(|comment| comment.range())
}

/// Comments, and elements styled or marked so that a browser does not show them. They come in
/// source order, and no element overlaps another.
pub fn hidden(html: &str) -> Vec<(HiddenIn, Range<usize>)> {
    let mut found: Vec<_> = comments(html)
        .map(|range| (HiddenIn::Comment, range))
        .collect();
    let concealing = pattern!(
        r#"(?i-u)<([a-z][a-z0-9]*)(?u:[^<>])*?(?:\shidden[\s>=]|display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*[01]?0?(?:px|pt|em)?\s*[;"']|[\s;"']color\s*[:=]\s*["']?(?:white|transparent|#fff(?:fff)?)\b|left\s*:\s*-[0-9]{4})"#
    );
    let closings = LazyCell::new(|| closing_tags(html));
    let mut elements: Vec<Range<usize>> = Vec::new();
    for opening in concealing.captures_iter(html) {
        let (whole, [name]) = (opening.get_match(), opening.extract().1);
        if whole.as_str().contains("opacity") && !whole.as_str().contains('0') {
            continue;
        }
        let closing = closings.get(&name.to_lowercase()).and_then(|offsets| {
            offsets.get(offsets.partition_point(|offset| *offset < whole.end()))
        });
        let end = closing.copied().unwrap_or(html.len());
        match elements.last_mut() {
            Some(outer) if whole.start() < outer.end => outer.end = outer.end.max(end),
            _ => elements.push(whole.start()..end),
        }
    }
    found.extend(elements.into_iter().map(|range| (HiddenIn::Element, range)));
    found.sort_by_key(|(_, range)| range.start);
    found
}

/// The offsets of the closing tags, by name in lower case.
fn closing_tags(html: &str) -> HashMap<String, Vec<usize>> {
    let mut tags: HashMap<String, Vec<usize>> = HashMap::new();
    for tag in pattern!("</[A-Za-z][0-9A-Za-z]*").find_iter(html) {
        let name = tag.as_str()[2..].to_lowercase();
        tags.entry(name).or_default().push(tag.start());
    }
    tags
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_opening_tag_hides_nothing_from_the_reviewer() {
        let opening = format!("<p title=\"{}\" hidden>", "a".repeat(1000));
        let found = super::hidden(&format!("{opening}b</p>"));
        assert_eq!(found, [(super::HiddenIn::Element, 0..opening.len() + 1)]);
    }
}
