//! Finds long runs of one class of byte.

use std::ops::Range;

/// Each maximal run of at least `least` bytes that satisfy `belongs`.
pub fn long_runs(
    bytes: &[u8],
    least: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        // Checking backwards skips most bytes: one mismatch rules out every start before it.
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
