//! Widths in terminal columns.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Measured by grapheme cluster, as the screen buffer does.
pub fn of(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.graphemes(true).map(str::width).sum()
    }
}

/// The longest start of `text` that fits in `columns`.
pub fn prefix(text: &str, columns: usize) -> &str {
    let mut used = 0;
    for (offset, cluster) in text.grapheme_indices(true) {
        used += cluster.width();
        if used > columns {
            return &text[..offset];
        }
    }
    text
}

/// Cuts the end off, and shows that it did.
pub fn truncate(text: &str, columns: usize) -> String {
    if prefix(text, columns).len() == text.len() {
        return text.into();
    }
    columns
        .checked_sub(1)
        .map(|room| format!("{}…", prefix(text, room)))
        .unwrap_or_default()
}

/// Cuts the start off, for paths, whose end says the most.
pub fn truncate_start(text: &str, columns: usize) -> String {
    if of(text) <= columns {
        return text.into();
    }
    let mut used = 1;
    let kept = text
        .grapheme_indices(true)
        .rev()
        .take_while(|(_, cluster)| {
            used += cluster.width();
            used <= columns
        });
    kept.last()
        .map(|(offset, _)| format!("…{}", &text[offset..]))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_are_never_split() {
        assert_eq!(truncate("庭の水やり", 6), "庭の…");
        assert_eq!(truncate("ab", 2), "ab");
        assert_eq!(truncate("abc", 0), "");
        assert_eq!(truncate_start("skills/庭の水", 6), "…の水");
    }
}
