//! Numbers, times and lists in words.

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How long before `now` something happened.
pub fn ago(then: i64, now: i64) -> String {
    match now - then {
        ..60 => "just now".into(),
        seconds @ ..3_600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} h ago", seconds / 3_600),
        seconds => format!("{} d ago", seconds / 86_400),
    }
}

pub fn local_time(seconds: i64) -> String {
    let moment = Timestamp::from_second(seconds).unwrap_or_default();
    moment
        .to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

/// "14:30".
pub fn clock_time(seconds: i64) -> String {
    local_time(seconds)
        .split(' ')
        .next_back()
        .unwrap_or_default()
        .into()
}

pub fn rfc3339(seconds: i64) -> String {
    Timestamp::from_second(seconds)
        .unwrap_or_default()
        .to_string()
}

/// The first `shown` items, and how many more there are.
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, shown: usize) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let named: Vec<&str> = items.iter().take(shown).map(AsRef::as_ref).collect();
    match items.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// "18,715".
pub fn number(value: usize) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}
