//! Finds thousands of short literals at once. An Aho-Corasick automaton for them outgrows the
//! processor's cache and was the slowest part of a scan; these tables fit in it, and most literals
//! are only looked for where a word starts.

/// A literal is compared as one machine word.
pub const MAX_LENGTH: usize = 8;
const SLOTS: usize = 1 << 14;

/// Whether a word must begin, and whether one must end, at a literal's edges.
pub type Edges = (bool, bool);

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

struct Literal {
    bytes: u64,
    mask: u64,
    length: usize,
    ends_word: bool,
    id: usize,
}

/// Literals in order of the slot that their first bytes hash to.
struct Table {
    /// Where each slot's literals start.
    starts: Vec<u16>,
    literals: Vec<Literal>,
}

pub struct Literals {
    /// By whether they start a word, then by whether they have three bytes to hash or only two.
    tables: [[Table; 2]; 2],
    /// Literals of one byte.
    singles: Vec<(u8, usize)>,
    /// The pairs of bytes that some literal inside a word starts with.
    inner_pairs: Vec<bool>,
}

fn slot(bytes: u64, is_long: bool) -> usize {
    let key = bytes as u32 & if is_long { 0xFF_FFFF } else { 0xFFFF };
    (key.wrapping_mul(0x9E37_79B1) >> 18) as usize
}

fn load(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => bytes
            .iter()
            .rev()
            .fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

impl Table {
    fn new(mut literals: Vec<Literal>, is_long: bool) -> Table {
        literals.sort_by_key(|literal| slot(literal.bytes, is_long));
        let start_of = |wanted| {
            literals.partition_point(|literal| slot(literal.bytes, is_long) < wanted) as u16
        };
        Table {
            starts: (0..=SLOTS).map(start_of).collect(),
            literals,
        }
    }
}

impl Literals {
    pub fn new(all: &[(Vec<u8>, Edges, usize)]) -> Literals {
        assert!(
            all.len() <= u16::MAX.into(),
            "the rules have more literals than a table can index"
        );
        let table = |starts_word: bool, is_long: bool| {
            let fitting = all.iter().filter(|(bytes, edges, _)| {
                edges.0 == starts_word && bytes.len() > 1 && (bytes.len() > 2) == is_long
            });
            let literal = |(bytes, edges, id): &(Vec<u8>, Edges, usize)| Literal {
                bytes: load(bytes),
                mask: u64::MAX >> (8 * (MAX_LENGTH - bytes.len())),
                length: bytes.len(),
                ends_word: edges.1,
                id: *id,
            };
            Table::new(fitting.map(literal).collect(), is_long)
        };
        let singles: Vec<(u8, usize)> = all
            .iter()
            .filter(|one| one.0.len() == 1)
            .map(|one| (one.0[0], one.2))
            .collect();
        let mut inner_pairs = vec![false; 1 << 16];
        all.iter()
            .filter(|one| !one.1.0)
            .for_each(|one| inner_pairs[load(&one.0) as usize & 0xFFFF] = true);
        for (single, _) in &singles {
            (0..256).for_each(|next| inner_pairs[next << 8 | usize::from(*single)] = true);
        }
        Literals {
            tables: [false, true]
                .map(|starts_word| [false, true].map(|is_long| table(starts_word, is_long))),
            singles,
            inner_pairs,
        }
    }

    /// Calls `found` with the id of each literal at each place where it occurs.
    pub fn find(&self, text: &[u8], mut found: impl FnMut(usize)) {
        let mut is_in_word = false;
        for at in 0..text.len() {
            let here = load(&text[at..]);
            let was_in_word = std::mem::replace(&mut is_in_word, is_word(here as u8));
            if is_in_word && !was_in_word {
                self.look_up(true, &text[at..], here, &mut found);
            }
            if self.inner_pairs[here as usize & 0xFFFF] {
                self.look_up(false, &text[at..], here, &mut found);
                self.singles
                    .iter()
                    .filter(|single| single.0 == here as u8)
                    .for_each(|single| found(single.1));
            }
        }
    }

    fn look_up(&self, starts_word: bool, rest: &[u8], here: u64, found: &mut impl FnMut(usize)) {
        for is_long in [false, true] {
            let (table, slot) = (
                &self.tables[usize::from(starts_word)][usize::from(is_long)],
                slot(here, is_long),
            );
            for literal in &table.literals[table.starts[slot].into()..table.starts[slot + 1].into()]
            {
                if here & literal.mask == literal.bytes
                    && !(literal.ends_word
                        && rest.get(literal.length).copied().is_some_and(is_word))
                {
                    found(literal.id);
                }
            }
        }
    }
}
