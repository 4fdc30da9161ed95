//! What `setup` would change, and what `doctor` found.

use diffy::{DiffOptions, PatchFormatter};
use serde_json::{Value, json};

use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe};
use crate::gate::doctor::{Check, Health};
use crate::gate::setup::{FileChange, Plan};
use crate::sys::Env;

/// With only one line of context, since a client's settings may hold secrets.
fn diff_lines(change: &FileChange) -> Vec<String> {
    let [before, after] =
        [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
    let patch = DiffOptions::new()
        .set_context_len(1)
        .create_patch(before, after);
    let formatter = PatchFormatter::new()
        .missing_newline_message(false)
        .suppress_blank_empty(false);
    let unified = formatter.fmt_patch(&patch).to_string();
    // The first two lines would name the files.
    unified.lines().skip(2).map(safe).collect()
}

pub fn preview(env: &Env, plan: &Plan) -> String {
    let mut text = String::new();
    for change in &plan.changes {
        let heading = format!("{} {}", change.verb(), env.shorten(&change.path));
        text += &(paint(BOLD, &safe(&heading)) + "\n");
        for line in diff_lines(change) {
            let style = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                _ => DIM,
            };
            text += &(paint(style, &line) + "\n");
        }
        text.push('\n');
    }
    text
}

pub fn changes_json(plan: &Plan) -> Value {
    let describe = |change: &FileChange| {
        json!({
            "path": super::json::path(&change.path),
            "change": change.verb(),
            "patch": diff_lines(change).join("\n"),
        })
    };
    plan.changes.iter().map(describe).collect()
}

pub fn checks(checks: &[Check]) -> String {
    let mut rows = Vec::new();
    for check in checks {
        let (style, word) = match check.status {
            Health::Ok => (GREEN, "ok"),
            Health::Warn => (YELLOW, "warn"),
            Health::Fail => (RED.bold(), "fail"),
        };
        let plain = anstyle::Style::new();
        rows.push(vec![
            (style, word.into()),
            (BOLD, check.subject.clone()),
            (plain, check.message.clone()),
        ]);
        if let Some(remedy) = &check.remedy {
            rows.push(vec![
                (DIM, String::new()),
                (DIM, String::new()),
                (DIM, remedy.clone()),
            ]);
        }
    }
    super::text::table(&rows)
}
