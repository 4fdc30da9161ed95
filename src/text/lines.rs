//! Byte offsets and line numbers.

use std::ops::Range;

/// Each line without its ending, with the offset at which it starts.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, text.get(next..).filter(|rest| !rest.is_empty())?);
        let Some(length) = memchr::memchr(b'\n', rest.as_bytes()) else {
            next = text.len();
            return Some((start, rest));
        };
        next += length + 1;
        let line = &rest[..length];
        Some((start, line.strip_suffix('\r').unwrap_or(line)))
    })
}

#[derive(Debug, Clone)]
pub struct LineIndex {
    starts: Vec<usize>,
    length: usize,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        LineIndex {
            starts: std::iter::once(0).chain(later).collect(),
            length: text.len(),
        }
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    /// The bytes of a line, without its line feed.
    pub fn range_of(&self, line: usize) -> Range<usize> {
        let start = self.starts.get(line.saturating_sub(1));
        let start = start.copied().unwrap_or(self.length);
        let end = self.starts.get(line).map_or(self.length, |next| next - 1);
        start..end.max(start)
    }
}
