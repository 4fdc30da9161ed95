//! The allocator.

use mimalloc::sys::{mi_option_arena_purge_min_size, mi_option_purge_delay};

// Scanning makes many small allocations on every core, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a process that stays: gives free memory back soon and in small pieces, at some cost in speed.
pub fn keep_small() {
    super::platform::avoid_huge_pages();
    mimalloc::option_set(mi_option_arena_purge_min_size, 64);
    mimalloc::option_set(mi_option_purge_delay, 10);
}
