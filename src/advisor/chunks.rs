//! Cuts a text into parts that a small context window holds, since servers truncate silently.

use std::ops::Range;

/// With the instructions and the answer, this fits 4,096 tokens even at two bytes a token.
const MAX_BYTES: usize = 4000;
/// Chunks overlap, so that a sentence at a boundary is whole in one of them.
const OVERLAP: usize = 300;

pub fn of(text: &str) -> Vec<Range<usize>> {
    let mut chunks = Vec::new();
    let mut start = 0;
    while text.len() - start > MAX_BYTES {
        let limit = text.floor_char_boundary(start + MAX_BYTES);
        let line_end = text[start..limit]
            .rfind('\n')
            .filter(|at| *at > MAX_BYTES / 2);
        let end = line_end.map_or(limit, |at| start + at + 1);
        chunks.push(start..end);
        start = text.floor_char_boundary(end - OVERLAP);
    }
    chunks.extend((start < text.len()).then_some(start..text.len()));
    chunks
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_byte_is_in_some_chunk(piece in "[a語\n]{1,40}", times in 0..900_usize) {
            let text = piece.repeat(times);
            let mut covered = 0;
            for chunk in of(&text) {
                prop_assert!(chunk.start <= covered && text[chunk.clone()].len() <= MAX_BYTES);
                covered = chunk.end;
            }
            prop_assert_eq!(covered, text.len());
        }
    }
}
