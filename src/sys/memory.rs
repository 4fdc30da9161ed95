//! The allocator.

use mimalloc::sys::{mi_option_arena_purge_immediate_size, mi_option_arena_purge_min_size};

// Scanning makes many small allocations on every core, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The allocator's unit of memory.
const SLICE_KIB: std::ffi::c_long = 64;

/// For a process that stays: gives free memory back at once and in small pieces, at some cost in speed.
pub fn keep_small() {
    super::platform::avoid_huge_pages();
    mimalloc::option_set(mi_option_arena_purge_min_size, SLICE_KIB);
    mimalloc::option_set(mi_option_arena_purge_immediate_size, SLICE_KIB);
}

/// A thread that has gone idle would otherwise hold on to what other threads freed of its memory.
pub fn give_back() {
    rayon::broadcast(|_| mimalloc::collect(true));
    mimalloc::collect(true);
}
