//! Contains panics, so that a bug triggered by one skill does not stop the review of the others.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, giving `None` if it panics.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer = CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINED.set(outer);
    result.ok()
}

/// Makes an uncontained panic on any thread run `cleanup`, report itself and end the process.
/// A contained one prints nothing, since its message could quote skill text.
pub fn exit_on_panic(cleanup: fn()) {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CONTAINED.get() {
            cleanup();
            report(info);
            std::process::exit(2);
        }
    }));
}
