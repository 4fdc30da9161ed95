//! Long stretches of one kind of byte.

use std::ops::Range;

/// Each whole stretch of at least `least` bytes that all `belong`. Most bytes are never looked at.
pub fn long_runs(
    bytes: &[u8],
    least: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        // From the far end, since one byte that does not belong rules out all before it.
        while let Some(other) =
            (bytes.get(start..start + least)?.iter()).rposition(|byte| !belongs(*byte))
        {
            start += other + 1;
        }
        let length = bytes[start..]
            .iter()
            .take_while(|byte| belongs(**byte))
            .count();
        start += length;
        Some(start - length..start)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_long_runs_are_found_and_each_whole() {
        let runs = super::long_runs(b"abc ab abcde  a abc", 3, |byte| byte != b' ');
        assert_eq!(runs.collect::<Vec<_>>(), [0..3, 7..12, 16..19]);
    }
}
