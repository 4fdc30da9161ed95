//! How much of each client's context its list of skills takes, in every conversation.

use std::collections::HashMap;
use std::path::Path;

use super::client_status::{self, Loading, NameIndex};
use super::overflow::{self, Overflow, Size};
use super::{Entry, Workspace};
use crate::clients::loading::LoadingRules;
use crate::clients::usage::{self, Usage};
use crate::clients::{Scope, registry};
use crate::item::prompt::Prompt;
use crate::item::{ItemKind, MAIN_FILE, estimate_tokens};
use crate::sys::names;
use crate::text::human;

/// The entry format assumed for a client whose real one is not known.
const BARE_ENTRY: &str = "{name}: {description}\n";

#[derive(Debug, Clone)]
pub struct Budget {
    pub client: &'static str,
    /// The longest first.
    pub lines: Vec<Line>,
    /// The characters of the client's own preamble and built-in skills, which count toward the
    /// limit.
    pub fixed: usize,
    pub limit: Option<usize>,
    pub notes: Vec<String>,
}

/// One item in a client's listing: a skill, a command, or all of a plugin's commands.
#[derive(Debug, Clone)]
pub struct Line {
    pub id: String,
    pub kind: ItemKind,
    pub scope: Scope,
    pub chars: usize,
    pub tokens: usize,
    /// `None` if the client keeps no record.
    pub usage: Option<Usage>,
    /// What the client does to it, to keep within its limit.
    pub overflow: Option<Overflow>,
}

impl Budget {
    pub fn chars(&self) -> usize {
        self.lines.iter().map(|line| line.chars).sum()
    }

    /// All the characters, `fixed` included.
    pub fn whole(&self) -> usize {
        self.chars() + self.fixed
    }

    pub fn tokens(&self) -> usize {
        self.lines.iter().map(|line| line.tokens).sum()
    }

    /// Only the scopes that cost something.
    pub fn by_scope(&self) -> Vec<(Scope, usize)> {
        let mut sums = std::collections::BTreeMap::new();
        self.lines
            .iter()
            .for_each(|line| *sums.entry(line.scope).or_default() += line.chars);
        sums.into_iter().collect()
    }

    pub fn is_over(&self) -> bool {
        self.limit.is_some_and(|limit| self.whole() > limit)
    }

    /// Formats as "112% of 8,000", counting the `fixed` characters too.
    pub fn against_limit(&self) -> String {
        self.limit.map_or("no known limit".into(), |limit| {
            let percent = self.whole() * 100 / limit.max(1);
            format!("{percent}% of {}", human::number(limit))
        })
    }

    /// Divides a bar's cells among the `fixed` part (`None`) and each scope. A full bar stands for
    /// the limit, or for `scale` if there is none.
    pub fn bar(&self, cells: usize, scale: usize) -> Vec<(Option<Scope>, usize)> {
        let full = self.limit.unwrap_or(scale).max(self.whole()).max(1);
        let scopes = self
            .by_scope()
            .into_iter()
            .map(|(scope, chars)| (Some(scope), chars));
        let (mut sum, mut drawn) = (0, 0);
        let share = |(scope, chars): (Option<Scope>, usize)| {
            sum += chars;
            let before = std::mem::replace(&mut drawn, (sum * cells).div_ceil(full));
            (scope, drawn - before)
        };
        [(None, self.fixed)]
            .into_iter()
            .chain(scopes)
            .map(share)
            .collect()
    }
}

/// The most prompt space that any client's skills take: the full width of a bar with no limit.
pub fn scale<'b>(budgets: impl IntoIterator<Item = &'b Budget>) -> usize {
    budgets.into_iter().map(Budget::whole).max().unwrap_or(0)
}

/// One budget for each client that lists any of `entries`. Skills in a folder that the user named
/// count as if they were installed.
pub fn of(workspace: &Workspace, entries: &[&Entry]) -> Vec<Budget> {
    let env = &workspace.env;
    let namesakes = NameIndex::of(entries.iter().copied());
    let is_named_view = workspace.roots != workspace.known_roots;
    let budget = |rules: &'static LoadingRules| {
        let names_only = rules.names_only(env);
        let is_listed = |entry: &&&Entry| {
            (is_named_view || !entry.installation.clients.is_empty())
                && client_status::for_client(env, rules, entry, &namesakes).loading
                    >= Loading::Unknown
        };
        let limit = rules.limit.as_ref().map(|limit| limit.limit(env));
        let cut = limit
            .as_ref()
            .and_then(|limit| limit.max_description)
            .or(rules.max_description);
        let cut = if names_only.is_some() {
            0
        } else {
            cut.unwrap_or(usize::MAX)
        };
        let usages = rules
            .usage
            .as_ref()
            .and_then(|record| usage::read(env, record));
        let usage_of = |entry: &Entry| {
            let all = usages
                .as_ref()
                .filter(|_| entry.kind() != ItemKind::Plugin)?;
            Some(
                all.get(&client_status::name_for(rules, entry))
                    .copied()
                    .unwrap_or_default(),
            )
        };
        let mut listed: Vec<&Entry> = entries.iter().filter(is_listed).copied().collect();
        // A score is never negative, so its bits sort as it does.
        listed.sort_by_cached_key(|entry| {
            std::cmp::Reverse(usage_of(entry).unwrap_or_default().score().to_bits())
        });
        let line = |entry: &&Entry| {
            let text = listing_text(rules, entry, cut);
            Line {
                id: entry.id.clone(),
                kind: entry.kind(),
                scope: entry.installation.scope,
                chars: text.chars().count(),
                tokens: estimate_tokens(&text),
                usage: usage_of(entry),
                overflow: None,
            }
        };
        let mut lines: Vec<Line> = listed.iter().map(line).collect();
        if let Some((limit, formula)) = limit
            .as_ref()
            .zip(rules.limit.as_ref().and_then(|limit| limit.formula))
        {
            let size = |(entry, line): (&&Entry, &Line)| {
                let bare = listing_text(rules, entry, 0).chars().count();
                Size {
                    bare,
                    description: line.chars - bare,
                }
            };
            let sizes: Vec<Size> = listed.iter().zip(&lines).map(size).collect();
            let fates = overflow::of(
                formula,
                limit.chars.saturating_sub(rules.fixed_chars),
                &sizes,
            );
            lines
                .iter_mut()
                .zip(fates)
                .for_each(|(line, fate)| line.overflow = fate);
        }
        lines.retain(|line| line.chars > 0);
        lines.sort_by_key(|line| std::cmp::Reverse(line.chars));
        let setting = names_only.map(|key| format!("It lists only names, unless {key} is false."));
        Budget {
            client: &rules.id,
            lines,
            fixed: rules.fixed_chars,
            limit: limit.as_ref().map(|limit| limit.chars),
            notes: setting
                .into_iter()
                .chain(limit.map(|limit| format!("The limit is {}.", limit.why)))
                .chain(rules.note.clone())
                .collect(),
        }
    };
    registry::loading_rules()
        .map(budget)
        .filter(|budget| !budget.lines.is_empty())
        .collect()
}

/// The skills that could be turned off, and that no client with a record of use has ever used. The
/// dearest come first.
pub fn unused<'e>(budgets: &[&Budget], entries: impl Iterator<Item = &'e Entry>) -> Vec<&'e Entry> {
    let mut uses: HashMap<&str, u64> = HashMap::new();
    for line in budgets.iter().flat_map(|budget| &budget.lines) {
        if let Some(usage) = line.usage {
            let sum = uses.entry(&line.id).or_default();
            *sum = sum.saturating_add(usage.count);
        }
    }
    let is_unused = |entry: &&Entry| {
        entry.kind() == ItemKind::Skill
            && entry.installation.scope <= Scope::Folder
            && uses.get(entry.id.as_str()) == Some(&0)
    };
    let mut unused: Vec<&Entry> = entries.filter(is_unused).collect();
    unused.sort_by_key(|entry| std::cmp::Reverse(entry.summary.cost.catalog_chars));
    unused
}

/// `cut` is how many characters of a description are listed.
fn listing_text(rules: &LoadingRules, entry: &Entry, cut: usize) -> String {
    let shown = |whole: &str| whole.chars().take(cut).collect::<String>();
    if entry.kind().is_skill() {
        let description = shown(&client_status::description_for(rules, entry));
        return entry_text(
            rules,
            entry,
            &client_status::name_for(rules, entry),
            &description,
        );
    }
    let prompts = entry
        .summary
        .prompts
        .iter()
        .filter(|_| rules.lists_commands);
    let commands = prompts.filter(|prompt| prompt.kind == ItemKind::Command && !prompt.is_manual);
    let text = |command: &Prompt| {
        let name = client_status::with_plugin_prefix(rules, entry, command.name.clone());
        entry_text(rules, entry, &name, &shown(&command.description))
    };
    commands.map(text).collect()
}

fn entry_text(rules: &LoadingRules, entry: &Entry, name: &str, whole: &str) -> String {
    let location = entry.location();
    let relative = location
        .route
        .strip_prefix(&location.root)
        .unwrap_or(Path::new(""));
    let description = || {
        whole.chars().fold(String::new(), |text, sign| match sign {
            _ if !rules.escapes.contains(sign) => text + sign.encode_utf8(&mut [0; 4]),
            '<' => text + "&lt;",
            '>' => text + "&gt;",
            '&' => text + "&amp;",
            '"' => text + "&quot;",
            _ => text + "&apos;",
        })
    };
    let template = rules.listing_entry.as_deref().unwrap_or(BARE_ENTRY);
    let fill = |part: &str| match part {
        "name" => name.into(),
        "description" => description(),
        "path" => names::to_text(&location.route.join(MAIN_FILE)),
        "relative" => names::to_text(&relative.join(MAIN_FILE)),
        "category" => names::to_text(relative.iter().next().unwrap_or_default().as_ref()),
        "scope" => entry.installation.scope.name().into(),
        literal => literal.into(),
    };
    template.split(['{', '}']).map(fill).collect()
}
