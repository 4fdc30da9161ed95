//! Reads hooks in the shape of Claude Code's settings: events, matchers, then commands.

use serde_json::Value;

use super::{code, observe};
use crate::item::ItemKind;
use crate::item::data::{items, members};
use crate::scan::evidence::sanitise;
use crate::scan::hosts::hosts_in;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::scan::{Capability, Severity};

pub fn read(scan: &mut Scan, source: &Source, events: &Value) {
    let mut pending = vec![("", events)];
    while let Some((event, value)) = pending.pop() {
        pending.extend(items(value).map(|item| (event, item)));
        for (key, inner) in members(value) {
            match (key, inner.as_str()) {
                ("command" | "bash" | "powershell", Some(command)) => {
                    let command = source.narrow_to(command);
                    // Hooks are expected in a client's config.
                    if scan.kind != ItemKind::Config {
                        scan.flag_all("hook", &command).detail(command.text).add();
                    }
                    let trigger = format!("a {} hook", sanitise(event));
                    code::read_unasked_command(scan, &command, &trigger);
                }
                ("url", Some(address)) => read_address(scan, &source.narrow_to(address)),
                ("prompt", Some(prompt)) => {
                    let described = format!("a {event} hook, as a prompt: {prompt}");
                    scan.note(Capability::Unasked, &described, &source.narrow_to(prompt));
                }
                _ => pending.push((if event.is_empty() { key } else { event }, inner)),
            }
        }
    }
}

fn read_address(scan: &mut Scan, address: &Source) {
    let severity = match hosts_in(address.text).next() {
        Some(_) if scan.kind != ItemKind::Config => Severity::High,
        _ => Severity::Medium,
    };
    scan.flag_all("hook", address)
        .message("A hook posts each event to an address")
        .detail(address.text)
        .severity(severity)
        .add();
    observe::hosts(scan, address, address.text);
}
