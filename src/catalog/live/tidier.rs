//! Gives back the memory that reading many skills builds up.

use crate::scan::Rulebook;
use crate::sys::memory;

const READS_BETWEEN_FREES: usize = 500;

#[derive(Default)]
pub struct Tidier {
    since_freed: usize,
    /// Since there was last nothing to read.
    in_a_row: usize,
}

impl Tidier {
    pub fn note(&mut self, book: &Rulebook, just_read: usize, backlog: usize) {
        self.since_freed += just_read;
        self.in_a_row += just_read;
        if backlog == 0 && std::mem::take(&mut self.in_a_row) >= READS_BETWEEN_FREES {
            // A whole catalog compiles nearly every pattern, and a save needs few of them.
            book.drop_matcher();
        } else if self.since_freed >= READS_BETWEEN_FREES {
            book.drop_caches();
        } else {
            return;
        }
        self.since_freed = 0;
        memory::give_back();
    }
}
