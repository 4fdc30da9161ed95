//! `budget`: how much context the skills take in each client.

use serde_json::json;

use super::args::BudgetOptions;
use super::progress;
use crate::catalog::{Entry, Workspace, budget};
use crate::error::Result;
use crate::report;

/// Returns whether `--max-chars` is exceeded.
pub fn budget(workspace: &Workspace, options: &BudgetOptions) -> Result<bool> {
    let entries = progress::scan_all(workspace)?.present(workspace);
    let mut entries: Vec<&Entry> = entries.iter().collect();
    entries.sort_by_key(|entry| entry.path().as_os_str());
    let mut budgets = budget::of(workspace, &entries);
    budgets.retain(|budget| {
        options
            .client
            .as_ref()
            .is_none_or(|client| budget.client == client)
    });
    let most = options.max_chars.or(workspace.config.budget.max_chars);
    let over = budgets
        .iter()
        .filter(|budget| most.is_some_and(|most| budget.chars() > most));
    let over: Vec<&str> = over.map(|budget| budget.client).collect();
    let as_text = || {
        let verdict =
            (!over.is_empty()).then(|| format!("\nOver --max-chars: {}.\n", over.join(", ")));
        report::budget::text(&workspace.env, &budgets, &entries) + &verdict.unwrap_or_default()
    };
    let as_json = || {
        report::json::merged(
            report::budget::to_json(&budgets, &entries),
            json!({ "exceeded": over }),
        )
    };
    options.output.print(as_text, as_json)?;
    Ok(!over.is_empty())
}
