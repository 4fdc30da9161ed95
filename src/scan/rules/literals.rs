//! Finds thousands of short literals at once. An Aho-Corasick automaton for them outgrows the
//! processor's cache. Here each literal is filed under a few of its bytes; one pass marks the places
//! that hash like some key, and only those are compared. What a place holds cannot be predicted, so
//! no step branches on it: each writes its result, and counts it only if it is wanted.

use crate::text::byte_table;

/// The length of a key. A shorter literal is filed under its first two bytes.
const KEY: usize = 4;
const SHORT_KEY: u32 = 0xFFFF;
/// A literal is compared as one number, so only this much of it counts.
const MAX_LENGTH: usize = 16;
/// Whether a literal is there depends on no more bytes than this, with one at each edge.
pub const SIEVE_REACH: usize = MAX_LENGTH + 2;
const SHORT_MARK_BITS: u32 = 14;
const LONG_MARK_BITS: u32 = 16;
const SLOT_BITS: u32 = 14;
const BLOCK: usize = 256;
/// Few slots hold more literals than this.
const BATCH: usize = 8;
/// Room on each side of a block, for the literals whose keys are in it.
const MARGIN: usize = MAX_LENGTH + 1;
const PADDED: usize = BLOCK + 3 * MARGIN;

/// Whether a word must begin, and whether one must end, at a literal's edges.
pub type Edges = (bool, bool);

pub const fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

const IS_WORD: [bool; 256] = byte_table!(|byte| is_word(byte));

/// Each byte's rank among those that English and code have most of.
const COMMONNESS: [u32; 256] = {
    let rarest_first = b"-/._=vkbywgfhmupdclrsnoiate ";
    let mut table = [0; 256];
    let mut rank = 0;
    while rank < rarest_first.len() {
        table[rarest_first[rank] as usize] = rank as u32 + 1;
        rank += 1;
    }
    table
};

/// For each length, the bits of that many bytes.
const MASKS: [u128; MAX_LENGTH + 1] = {
    let mut masks = [0; _];
    let mut length = 1;
    while length <= MAX_LENGTH {
        masks[length] = masks[length - 1] << 8 | 0xFF;
        length += 1;
    }
    masks
};

pub struct Literal {
    pub bytes: Box<[u8]>,
    pub edges: Edges,
    pub id: u32,
}

#[derive(Clone, Copy)]
struct Filed {
    bytes: [u8; MAX_LENGTH],
    id: u32,
    length: u8,
    /// Where its key starts.
    offset: u8,
    edges: Edges,
}

/// A literal's index in `filed`, times `BLOCK`, plus a place in the block.
#[derive(Clone, Copy)]
pub struct Comparison(u32);

pub struct Literals {
    /// For the hash of a short key, a bit for each eighth of the bytes that may follow it: at the
    /// start of a word, and inside one.
    short_marks: Box<[[u8; 2]; 1 << SHORT_MARK_BITS]>,
    /// The same for a full key, wherever it stands.
    long_marks: Box<[u8; 1 << LONG_MARK_BITS]>,
    /// Where each slot's literals start in `filed`.
    starts: Box<[u32; (1 << SLOT_BITS) + 1]>,
    filed: Vec<Filed>,
}

fn hash(key: u32, bits: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B1) >> (32 - bits)) as usize
}

fn key_of(bytes: &[u8]) -> u32 {
    (bytes.iter().take(KEY).rev()).fold(0, |key, byte| key << 8 | u32::from(*byte))
}

fn mark_of(follower: Option<&u8>) -> u8 {
    follower.map_or(u8::MAX, |byte| 1 << (byte & 7))
}

fn bytes_at<const N: usize>(padded: &[u8; PADDED], at: usize) -> [u8; N] {
    padded[at..].first_chunk().copied().unwrap_or([0; N])
}

impl Filed {
    fn of(literal: &Literal) -> Filed {
        let length = literal.bytes.len().min(MAX_LENGTH);
        let mut bytes = [0; MAX_LENGTH];
        bytes[..length].copy_from_slice(&literal.bytes[..length]);
        Filed {
            bytes,
            id: literal.id,
            length: length as u8,
            offset: 0,
            edges: (
                literal.edges.0,
                literal.edges.1 && length == literal.bytes.len(),
            ),
        }
    }

    /// Whether it is there, with its key at this place in the block.
    #[inline(always)]
    fn is_at(&self, padded: &[u8; PADDED], at: usize) -> bool {
        // The bounds hold anyway. Stating them spares a check of each index.
        let start = MARGIN + at - usize::from(self.offset) % MAX_LENGTH;
        let length = usize::from(self.length).min(MAX_LENGTH);
        let here = u128::from_le_bytes(bytes_at(padded, start));
        let differs = (here ^ u128::from_le_bytes(self.bytes)) & MASKS[length] != 0;
        let is_word_at = |index: usize| IS_WORD[usize::from(padded[index])];
        let runs_on =
            (self.edges.0 & is_word_at(start - 1)) | (self.edges.1 & is_word_at(start + length));
        !(differs | runs_on)
    }
}

impl Literals {
    pub fn new(all: &[Literal]) -> Literals {
        let mut short_marks = Box::new([[0; 2]; _]);
        let mut long_marks = Box::new([0; _]);
        let mut slotted = Vec::new();
        let key_counts = count_keys(all);
        for mut filed in all.iter().map(Filed::of) {
            let bytes = &filed.bytes[..usize::from(filed.length)];
            if let Some(offset) = best_key(bytes, &key_counts) {
                let key = key_of(&bytes[offset..]);
                long_marks[hash(key, LONG_MARK_BITS)] |= mark_of(bytes.get(offset + KEY));
                filed.offset = offset as u8;
                slotted.push((hash(key, SLOT_BITS), filed));
                continue;
            }
            // A single byte is filed with every byte that can follow it.
            for follower in 0..if bytes.len() == 1 { 256 } else { 1 } {
                let key = key_of(bytes) & SHORT_KEY | follower << 8;
                let marks = &mut short_marks[hash(key, SHORT_MARK_BITS)];
                marks[0] |= mark_of(bytes.get(2));
                marks[1] |= if filed.edges.0 {
                    0
                } else {
                    mark_of(bytes.get(2))
                };
                slotted.push((hash(key, SLOT_BITS), filed));
            }
        }
        slotted.sort_unstable_by_key(|(slot, _)| *slot);
        let mut starts = Box::new([0; (1 << SLOT_BITS) + 1]);
        (slotted.iter()).for_each(|(slot, _)| starts[slot + 1] += 1);
        for slot in 1..starts.len() {
            starts[slot] += starts[slot - 1];
        }
        Literals {
            short_marks,
            long_marks,
            starts,
            filed: slotted.into_iter().map(|(_, filed)| filed).collect(),
        }
    }

    /// Calls `compared` with a literal's id and whether it is there, for at least every place where
    /// one is.
    pub fn find(
        &self,
        text: &[u8],
        pending: &mut Vec<Comparison>,
        mut compared: impl FnMut(u32, bool),
    ) {
        let mut padded = [0; PADDED];
        let (mut shorts, mut longs) = ([0u8; BLOCK], [0u8; BLOCK]);
        for start in (0..text.len()).step_by(BLOCK) {
            let from = start.saturating_sub(MARGIN);
            let around = &text[from..text.len().min(start + BLOCK + MARGIN)];
            let copy = &mut padded[MARGIN + from - start..];
            copy[..around.len()].copy_from_slice(around);
            copy[around.len()..][..MARGIN].fill(0);

            let (mut short_count, mut long_count) = (0, 0);
            for at in 0..BLOCK.min(text.len() - start) {
                let key = u32::from_le_bytes(bytes_at(&padded, MARGIN + at));
                let side = usize::from(IS_WORD[usize::from(padded[MARGIN + at - 1])]);
                let short = self.short_marks[hash(key & SHORT_KEY, SHORT_MARK_BITS)][side];
                shorts[short_count % BLOCK] = at as u8;
                short_count += usize::from(short) >> (padded[MARGIN + at + 2] & 7) & 1;
                let long = self.long_marks[hash(key, LONG_MARK_BITS)];
                longs[long_count % BLOCK] = at as u8;
                long_count += usize::from(long) >> (padded[MARGIN + at + KEY] & 7) & 1;
            }
            pending.clear();
            for at in &shorts[..short_count] {
                self.list_slot(&padded, *at, SHORT_KEY, pending);
            }
            for at in &longs[..long_count] {
                self.list_slot(&padded, *at, u32::MAX, pending);
            }
            for Comparison(both) in pending.iter() {
                let filed = &self.filed[*both as usize / BLOCK];
                compared(filed.id, filed.is_at(&padded, *both as usize % BLOCK));
            }
        }
    }

    /// A slot's size cannot be predicted either, so a whole batch is listed, and the rest taken back.
    #[inline(always)]
    fn list_slot(
        &self,
        padded: &[u8; PADDED],
        at: u8,
        key_mask: u32,
        pending: &mut Vec<Comparison>,
    ) {
        let key = u32::from_le_bytes(bytes_at(padded, MARGIN + usize::from(at)));
        let slot = hash(key & key_mask, SLOT_BITS);
        let (mut next, end) = (self.starts[slot], self.starts[slot + 1]);
        let length = pending.len() + (end - next) as usize;
        loop {
            let first = next * BLOCK as u32 + u32::from(at);
            let batch: [Comparison; BATCH] =
                std::array::from_fn(|index| Comparison(first + (index * BLOCK) as u32));
            pending.extend_from_slice(&batch);
            next += BATCH as u32;
            if next >= end {
                return pending.truncate(length);
            }
        }
    }
}

/// How many literals have each key, by its hash. They are made of the same words as the texts, so
/// this says how common a key is.
fn count_keys(all: &[Literal]) -> Vec<u16> {
    let mut counts = vec![0u16; 1 << LONG_MARK_BITS];
    for key in all.iter().flat_map(|literal| literal.bytes.windows(KEY)) {
        let count = &mut counts[hash(key_of(key), LONG_MARK_BITS)];
        *count = count.saturating_add(1);
    }
    counts
}

/// The offset of the key that will be met least: a rare one, across two words, and with a byte
/// after it to go into the mark.
fn best_key(bytes: &[u8], key_counts: &[u16]) -> Option<usize> {
    let cost = |(offset, key): &(usize, &[u8])| {
        let commonness: u32 = key.iter().map(|byte| COMMONNESS[usize::from(*byte)]).sum();
        let count = u32::from(key_counts[hash(key_of(key), LONG_MARK_BITS)]);
        let is_in_one_word = !key[1..KEY - 1].contains(&b' ');
        let is_last = offset + KEY == bytes.len();
        commonness + 2 * count + 30 * u32::from(is_in_one_word) + 20 * u32::from(is_last)
    };
    let best = bytes.windows(KEY).enumerate().min_by_key(cost);
    best.map(|(offset, _)| offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn it_agrees_with_a_plain_search(
            wanted in proptest::collection::vec(("[ab .]{1,16}", proptest::bool::ANY, proptest::bool::ANY), 1..30),
            filler in "[ab .]{0,600}",
        ) {
            let text = format!("{filler}{}", wanted[0].0).into_bytes();
            let literals: Vec<Literal> = (wanted.iter().zip(0..))
                .map(|((bytes, starts, ends), id)| Literal { bytes: bytes.as_bytes().into(), edges: (*starts, *ends), id })
                .collect();
            let mut found = vec![false; literals.len()];
            Literals::new(&literals).find(&text, &mut Vec::new(), |id, is_there| found[id as usize] |= is_there);

            let is_word_at = |at: usize| text.get(at).copied().is_some_and(is_word);
            for Literal { bytes, edges, id } in &literals {
                let is_at = |at: usize| {
                    text[at..].starts_with(bytes)
                        && !(edges.0 && is_word_at(at.wrapping_sub(1)))
                        && !(edges.1 && is_word_at(at + bytes.len()))
                };
                proptest::prop_assert_eq!(found[*id as usize], (0..text.len()).any(is_at));
            }
        }
    }
}
