//! One table of actions, which feeds the keys, the hints, the help and `docs/keys.md`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::config::{self, Config};
use crate::error::Result;
use crate::text;

macro_rules! actions {
    ($($group:literal { $($action:ident $name:literal $keys:literal $help:literal,)+ })+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action { $($($action,)+)+ }

        const TABLE: &[Definition] = &[$($(
            Definition { action: Action::$action, group: $group, name: $name, keys: $keys, help: $help },
        )+)+];
    };
}

pub struct Definition {
    pub action: Action,
    pub group: &'static str,
    /// What `[keys]` in the config calls it.
    pub name: &'static str,
    keys: &'static str,
    pub help: &'static str,
}

actions! {
    "Move" {
        Down "down" "j down" "Next row",
        Up "up" "k up" "Previous row",
        PageDown "page-down" "pgdn ctrl-d ctrl-f" "Page down; from the queue's list, in the diff",
        PageUp "page-up" "pgup ctrl-u ctrl-b" "Page up",
        Top "top" "g home" "First row",
        Bottom "bottom" "G end" "Last row",
        NextPane "next-pane" "tab l right" "Next pane",
        PreviousPane "previous-pane" "shift-tab h left" "Previous pane",
        Open "open" "enter" "Open a file, jump to a finding, unfold a row",
        Back "back" "esc" "Go back; clear a search, a filter or the marks",
        Catalog "catalog" "1" "The catalog",
        Queue "queue" "2" "The queue",
        Budget "budget" "3" "The budget",
        History "history" "4" "The history",
    }
    "Look" {
        Find "find" "/" "Filter the list, or search the file or diff",
        FindEverywhere "find-everywhere" "F" "Search the text of every skill",
        NextMatch "next-match" "n" "Next match; with no search, next finding",
        PreviousMatch "previous-match" "N" "Previous match or finding",
        Sort "sort" "s" "Sort by name, risk, status, last change or cost",
        Zoom "zoom" "z" "Zoom the pane to the whole screen",
        ToggleView "toggle-view" "v" "Raw or rendered; in a diff, side by side or unified",
        LineNumbers "line-numbers" "#" "Line numbers",
        Diff "diff" "d" "Review the selected skill's change",
        SkillHistory "skill-history" "H" "The selected skill's history",
        Checks "checks" "c" "The checklist, and what each client does with the skill",
        Explain "explain" "x" "Explain the finding's rule",
        Opinion "opinion" "O" "Ask the local model for a second opinion",
        Notes "notes" "!" "Where skillvet looked, and what it passed over",
        Theme "theme" "t" "Dark or light colours",
    }
    "In a diff" {
        NextFile "next-file" "]" "Next file; in the budget, next client",
        PreviousFile "previous-file" "[" "Previous file or client",
        NextHunk "next-hunk" "}" "Next hunk",
        PreviousHunk "previous-hunk" "{" "Previous hunk",
        Expand "expand" "+" "Show the whole file, or fold it again",
        Pick "pick" "space" "Leave a hunk or file out; in a list, mark the row",
        PickAll "pick-all" "*" "Mark every item in the queue",
    }
    "Decide" {
        Approve "approve" "a" "Approve the item, or the marked ones",
        Reject "reject" "r" "Reject the item, or the marked ones",
        ApproveInto "approve-into" "i" "Approve a new skill into another root",
        SaveNote "save-note" "m" "Turn the skill into a note",
        Edit "edit" "e" "Edit in your editor",
        Baseline "baseline" "b" "Trust the new skills in view as found",
        Adopt "adopt" "B" "Adopt new skills that are trusted at another path",
        AdoptLock "adopt-lock" "L" "Adopt what the repository's lock has approved",
        Accept "accept" "A" "Accept the finding",
        MarkState "mark-state" "S" "Mark the file or its folder as state, or unmark it",
        Undo "undo" "u" "Undo the last decision; in the history, the selected one",
        Restore "restore" "R" "Restore the version selected in the history",
    }
    "Write and curate" {
        Fix "fix" "f" "Repair what is mechanical",
        Switch "disable" "o" "Turn the skill off, or on again",
        Move "move" "M" "Move it between the user's and the project's root",
        SaveRole "save-role" "P" "Save the skills marked in the budget as a role",
        Role "role" "p" "Apply a role, or switch it off",
    }
    "General" {
        Help "help" "?" "This help",
        Demo "demo" "D" "Open the demo, when there are no skills",
        Quit "quit" "q" "Quit",
    }
}

const NAMED_KEYS: &[(&str, KeyCode)] = &[
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
];

/// Shift is left out: it is already in the character.
type Key = (KeyCode, KeyModifiers);

fn parse_key(text: &str) -> Option<Key> {
    for (prefix, modifier) in [
        ("ctrl-", KeyModifiers::CONTROL),
        ("alt-", KeyModifiers::ALT),
    ] {
        if let Some((code, others)) = text.strip_prefix(prefix).and_then(parse_key) {
            return Some((code, others | modifier));
        }
    }
    let named = NAMED_KEYS
        .iter()
        .find(|named| named.0 == text)
        .map(|named| named.1);
    let function = || text.strip_prefix('f')?.parse().ok().map(KeyCode::F);
    named
        .or_else(|| text.parse().ok().map(KeyCode::Char))
        .or_else(function)
        .map(|code| (code, KeyModifiers::NONE))
}

#[derive(Debug, Clone)]
pub struct Keymap {
    bindings: Vec<(Key, String, Action)>,
}

impl Keymap {
    /// A key that the user gives to one action is taken from any other.
    pub fn new(config: &Config) -> Result<Keymap> {
        let invalid = |problem: String| config::invalid("[keys]", problem);
        let mut bindings: Vec<(Key, String, Action)> = Vec::new();
        for (name, keys) in &config.keys {
            let definition = TABLE.iter().find(|definition| definition.name == name);
            let suggestion =
                || text::suggestion(name, TABLE.iter().map(|definition| definition.name));
            let action = definition
                .ok_or_else(|| invalid(format!("unknown key `{name}`{}", suggestion())))?
                .action;
            for written in keys.as_slice() {
                let key = parse_key(written).ok_or_else(|| invalid(format!("`{written}` is not a key; write it like \"x\", \"ctrl-x\", \"f2\" or \"enter\"")))?;
                if bindings
                    .iter()
                    .any(|bound| bound.0 == key && bound.2 != action)
                {
                    return Err(invalid(format!("`{written}` is given to two actions")));
                }
                bindings.push((key, written.clone(), action));
            }
        }
        for definition in TABLE
            .iter()
            .filter(|definition| !config.keys.contains_key(definition.name))
        {
            for (key, written) in definition
                .keys
                .split(' ')
                .filter_map(|written| Some((parse_key(written)?, written)))
            {
                if bindings.iter().all(|bound| bound.0 != key) {
                    bindings.push((key, written.into(), definition.action));
                }
            }
        }
        Ok(Keymap { bindings })
    }

    pub fn action(&self, event: KeyEvent) -> Option<Action> {
        let key = (event.code, event.modifiers - KeyModifiers::SHIFT);
        self.bindings
            .iter()
            .find(|bound| bound.0 == key)
            .map(|bound| bound.2)
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = &str> {
        self.bindings
            .iter()
            .filter(move |bound| bound.2 == action)
            .map(|bound| bound.1.as_str())
    }

    /// The key to name in a hint.
    pub fn key(&self, action: Action) -> &str {
        self.keys(action).next().unwrap_or("(no key)")
    }
}

pub fn groups() -> impl Iterator<Item = &'static [Definition]> {
    TABLE.chunk_by(|one, next| one.group == next.group)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_is_bound_and_documented() {
        let keymap = Keymap::new(&Config::default()).unwrap();
        for definition in TABLE {
            let keys: Vec<&str> = keymap.keys(definition.action).collect();
            assert_eq!(keys.join(" "), definition.keys);
            let row = format!(
                "| `{}` | {} | `{}` |",
                keys.join("` `"),
                definition.help,
                definition.name
            );
            assert!(
                include_str!("../../docs/keys.md").contains(&row),
                "docs/keys.md lacks {row}"
            );
        }
    }

    #[test]
    fn the_users_key_wins() {
        let config: Config = toml::from_str("[keys]\nquit = ['a', 'ctrl-x']").unwrap();
        let keymap = Keymap::new(&config).unwrap();
        assert_eq!(keymap.action(KeyCode::Char('a').into()), Some(Action::Quit));
        assert_eq!(
            keymap.action(KeyEvent::new(KeyCode::Char('x'), KeyModifiers::CONTROL)),
            Some(Action::Quit)
        );
        assert_eq!(keymap.action(KeyCode::Char('q').into()), None);
    }
}
