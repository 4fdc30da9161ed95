//! Makes a fuzz input by mutating a seed.

const MAX_INPUT_BYTES: usize = 16 << 10;

/// Tokens that matter to parsers, and characters that change length when decoded or normalised.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "\n", "\n\n", "\r\n", "\r", "\t", " ", "    ", "\0", "\x0c", "\x1b[2K", "\\", "\\\n", "---\n",
    "...\n", ": ", ":", "- ", "? ", " #", "# ", "&a ", "*a", "!t ", "|", "|\n", ">", "> ", "1. ",
    "[", "]", "](", "![", "[a]: ", "[a]", "[ ] ", "(", ")", "{", "}", ",", "=", "\"", "'", "`",
    "```", "```sh\n", "```py\n", "~~~", "!`", "*", "_", "<", "<!--", "-->", "<p hidden>", "</p>",
    "\n|-|-|\n", "&#27;", "$", "$(", "${", "<<E\n", "\nE\n", ";", "&&", "@@", "+", "..", "/", "://",
    "%41", "\\x41", "\\u00e9", "é", "İ", "ß", "ﬁ", "ａ", "：", "—", "。", "語", "🌱", "\u{301}",
    "\u{85}", "\u{A0}", "\u{200B}", "\u{2028}", "\u{202E}", "\u{3000}", "\u{FEFF}", "\u{E0041}",
];

/// SplitMix64, so that a seed means the same on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % end as u64) as usize
    }

    fn one_of<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn piece_of(&mut self, bytes: &[u8], most: usize) -> std::ops::Range<usize> {
        let start = self.below(bytes.len() + 1);
        start..(start + 1 + self.below(most)).min(bytes.len())
    }
}

pub fn input(random: &mut Random, seeds: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut input = random.one_of(seeds).as_ref().to_vec();
    let most_changes = *random.one_of(&[2, 6, 20]);
    for _ in 0..=random.below(most_changes) {
        let other = random.one_of(seeds).as_ref();
        change(random, &mut input, other);
        input.truncate(MAX_INPUT_BYTES);
    }
    input
}

fn change(random: &mut Random, input: &mut Vec<u8>, other: &[u8]) {
    let piece = random.piece_of(input, 12);
    let insertion = piece.start..piece.start;
    let token = random.one_of(TOKENS).as_bytes();
    let (replaced, new) = match random.below(20) {
        0..8 => (insertion, token.to_vec()),
        8..10 => (piece, token.to_vec()),
        10..12 => (piece, Vec::new()),
        12..15 => (insertion, other[random.piece_of(other, 200)].to_vec()),
        15 => (insertion, input[piece].repeat(random.below(300))),
        16 => (piece.start..input.len(), Vec::new()),
        // In place, which leaves the offsets in a binary format intact.
        _ => (
            piece.start..piece.end.min(piece.start + 1),
            vec![random.below(256) as u8],
        ),
    };
    input.splice(replaced, new);
}
