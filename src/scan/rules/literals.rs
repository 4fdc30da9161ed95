//! Finds thousands of short literals at once. An Aho-Corasick automaton for them outgrows the
//! processor's cache and was the slowest part of a scan. Here a pass without branches picks the
//! few places whose first bytes hash like some literal's, and only those are compared.

/// A literal this long is filed under its first four bytes, and a shorter one under its first two.
const LONG: usize = 4;
const MARK_BITS: u32 = 16;
const SLOT_BITS: u32 = 13;
const BLOCK: usize = 256;

/// Whether a word must begin, and whether one must end, at a literal's edges.
pub type Edges = (bool, bool);

pub const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

const IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = is_word(byte as u8);
        byte += 1;
    }
    table
};

pub struct Literal {
    pub bytes: Box<[u8]>,
    pub edges: Edges,
    pub id: u32,
}

/// A literal in a slot. Its first eight bytes are compared as one machine word.
struct Filed {
    head: u64,
    /// Its place in `Literals::all`.
    index: u32,
    id: u32,
    /// Nine stands for any more than eight.
    length: u8,
    edges: Edges,
}

pub struct Literals {
    /// For a pair of bytes, a bit for each eighth of the bytes that follow it in some short literal.
    short_marks: Box<[[u8; 2]; 1 << 16]>,
    /// A bit for each hash of a long literal's first four bytes.
    long_marks: Box<[[u8; 2]; 1 << (MARK_BITS - 3)]>,
    /// Where each slot's literals start in `filed`.
    starts: Vec<u32>,
    filed: Vec<Filed>,
    all: Vec<Literal>,
}

fn hash(key: u32, bits: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B1) >> (32 - bits)) as usize
}

fn short_mark(key: u32) -> (usize, u32) {
    (key as usize & 0xFFFF, key >> 16 & 7)
}

fn long_mark(key: u32) -> (usize, u32) {
    let hash = hash(key, MARK_BITS);
    (hash >> 3, hash as u32 & 7)
}

/// The first eight bytes, with zeros past the end.
fn load(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => (bytes.iter().rev()).fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

impl Literals {
    pub fn new(all: Vec<Literal>) -> Literals {
        let mut short_marks = Box::new([[0; 2]; _]);
        let mut long_marks = Box::new([[0; 2]; _]);
        let mut filed = Vec::new();
        for (index, literal) in all.iter().enumerate() {
            let (head, length) = (load(&literal.bytes), literal.bytes.len());
            // A single byte is filed with every byte that can follow it.
            for follower in 0..if length == 1 { 256 } else { 1 } {
                let start = head as u32 | follower << 8;
                let (marks, bits, key) = if length >= LONG {
                    let (place, bit) = long_mark(start);
                    (&mut long_marks[place], 1 << bit, start)
                } else {
                    let (place, bit) = short_mark(start);
                    let bits = if length == 3 { 1 << bit } else { 0xFF };
                    (&mut short_marks[place], bits, start & 0xFFFF)
                };
                // Marks come in pairs: for the start of a word, and for inside one.
                marks[0] |= bits;
                marks[1] |= if literal.edges.0 { 0 } else { bits };
                let entry = Filed {
                    head,
                    index: index as u32,
                    id: literal.id,
                    length: length.min(9) as u8,
                    edges: literal.edges,
                };
                filed.push((hash(key, SLOT_BITS), entry));
            }
        }
        filed.sort_by_key(|(slot, _)| *slot);
        let start_of = |wanted| filed.partition_point(|(slot, _)| *slot < wanted) as u32;
        Literals {
            short_marks,
            long_marks,
            starts: (0..=1 << SLOT_BITS).map(start_of).collect(),
            filed: filed.into_iter().map(|(_, entry)| entry).collect(),
            all,
        }
    }

    /// Calls `found` with the id of each literal, at least once for each place where it occurs.
    pub fn find(&self, text: &[u8], mut found: impl FnMut(u32)) {
        let mut is_in_word = false;
        let mut padded = [0; BLOCK + LONG];
        let (mut shorts, mut longs) = ([0u8; BLOCK], [0u8; BLOCK]);
        for start in (0..text.len()).step_by(BLOCK) {
            let rest = &text[start..];
            let (length, ahead) = (rest.len().min(BLOCK), rest.len().min(BLOCK + LONG));
            padded[..ahead].copy_from_slice(&rest[..ahead]);
            padded[ahead..length + LONG].fill(0);

            let (mut short_count, mut long_count) = (0, 0);
            for (at, bytes) in padded[..length + LONG - 1].windows(LONG).enumerate() {
                let key = u32::from_le_bytes(bytes.try_into().unwrap_or_default());
                let side = usize::from(std::mem::replace(
                    &mut is_in_word,
                    IS_WORD[key as u8 as usize],
                ));
                let (short, long) = (short_mark(key), long_mark(key));
                shorts[short_count % BLOCK] = at as u8;
                short_count += usize::from(self.short_marks[short.0][side]) >> short.1 & 1;
                longs[long_count % BLOCK] = at as u8;
                long_count += usize::from(self.long_marks[long.0][side]) >> long.1 & 1;
            }
            for at in &shorts[..short_count] {
                self.compare(text, start + usize::from(*at), 0xFFFF, &mut found);
            }
            for at in &longs[..long_count] {
                self.compare(text, start + usize::from(*at), u32::MAX, &mut found);
            }
        }
    }

    #[inline(always)]
    fn compare(&self, text: &[u8], at: usize, key_mask: u32, found: &mut impl FnMut(u32)) {
        let here = load(&text[at..]);
        let is_word_at = |index| (text.get(index)).is_some_and(|byte: &u8| IS_WORD[*byte as usize]);
        let is_in_word = is_word_at(at.wrapping_sub(1));
        let slot = hash(here as u32 & key_mask, SLOT_BITS);
        for filed in &self.filed[self.starts[slot] as usize..self.starts[slot + 1] as usize] {
            let mut length = usize::from(filed.length);
            let differs = (here ^ filed.head) << (64 - 8 * length.min(8)) != 0;
            if differs | (filed.edges.0 & is_in_word) {
                continue;
            }
            if length > 8 {
                let whole = &self.all[filed.index as usize].bytes;
                if !text[at..].starts_with(whole) {
                    continue;
                }
                length = whole.len();
            }
            if !(filed.edges.1 & is_word_at(at + length)) {
                found(filed.id);
            }
        }
    }
}
