//! A seeded mutation fuzzer, for tests only. Each parser's target is a test beside it, which
//! `cargo test` runs briefly. For a long run:
//!
//! ```sh
//! FUZZ_INPUTS=100000 FUZZ_SEED=2 cargo test --bin skillvet fuzz -- --nocapture
//! ```

mod mutate;
pub mod seeds;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::time::{Duration, Instant};

use mutate::Random;

thread_local! {
    static IS_IN_TARGET: Cell<bool> = const { Cell::new(false) };
    /// Where the target first panicked, and why, even if the product contained the panic.
    static PANIC: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// `target` also gets a random number, to choose a file name or a width by.
pub fn bytes(name: &str, seeds: &[impl AsRef<[u8]>], target: impl Fn(&[u8], usize)) {
    let (inputs, seed) = (setting("FUZZ_INPUTS", 200), setting("FUZZ_SEED", 1));
    let mut random = Random(seed);
    let mut faults = BTreeMap::new();
    let mut slowest = (Duration::ZERO, 0);
    let latest = tempfile::NamedTempFile::with_prefix("fuzz-").unwrap();
    println!("{name}: after a hang or a signal, see {:?}", latest.path());
    record_panics();
    for _ in 0..inputs {
        let (input, choice) = (mutate::input(&mut random, seeds), random.below(1 << 20));
        let mut file = latest.as_file();
        file.rewind().and_then(|()| file.write_all(&input)).unwrap();
        file.set_len(input.len() as u64).unwrap();
        let attempt = |input: &[u8]| {
            IS_IN_TARGET.set(true);
            let _ = panic::catch_unwind(AssertUnwindSafe(|| target(input, choice)));
            IS_IN_TARGET.set(false);
            PANIC.take()
        };
        let started = Instant::now();
        let fault = attempt(&input);
        slowest = slowest.max((started.elapsed(), input.len()));
        let Some((location, message)) = fault else {
            continue;
        };
        faults.entry(location.clone()).or_insert_with(|| {
            let small = shrink(input, |input| {
                attempt(input).is_some_and(|at| at.0 == location)
            });
            let message = attempt(&small).map_or(message, |fault| fault.1);
            format!(
                "{message:.300}\n  choice {choice}, input \"{}\"",
                small.escape_ascii()
            )
        });
    }
    let (time, size) = slowest;
    println!("{name}: {inputs} inputs from seed {seed}; the slowest, {size} bytes, took {time:?}");
    for (location, fault) in &faults {
        println!("{location}: {fault}");
    }
    assert!(faults.is_empty());
}

/// Like `bytes`, for a parser that takes a string.
pub fn text(name: &str, seeds: &[impl AsRef<[u8]>], target: impl Fn(&str, usize)) {
    bytes(name, seeds, |input, choice| {
        target(&String::from_utf8_lossy(input), choice)
    });
}

/// The panic hook is global, so it must pass on the panics of other tests.
fn record_panics() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| match IS_IN_TARGET.get() {
            true => record(info),
            false => report(info),
        }));
    });
}

fn record(info: &panic::PanicHookInfo) {
    let location = info.location().map(ToString::to_string).unwrap_or_default();
    let message = info.payload_as_str().unwrap_or_default().to_owned();
    PANIC.with_borrow_mut(|first| _ = first.get_or_insert((location, message)));
}

/// Minimises a failing input by removing ever smaller pieces of it.
fn shrink(mut input: Vec<u8>, still_fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut size = input.len();
    while size > 0 {
        let mut at = 0;
        while at + size <= input.len() {
            let shorter = [&input[..at], &input[at + size..]].concat();
            match still_fails(&shorter) {
                true => input = shorter,
                false => at += size,
            }
        }
        size /= 2;
    }
    input
}
