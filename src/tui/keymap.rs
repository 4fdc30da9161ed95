//! Which key does which action: the defaults, and the user's own from `[keys]` in the config.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::{Action, TABLE};
use crate::config::{self, Config};
use crate::error::Result;
use crate::text;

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
    let code = match NAMED_KEYS.iter().find(|(name, _)| *name == text) {
        Some((_, code)) => *code,
        None if text.chars().count() == 1 => KeyCode::Char(text.parse().ok()?),
        None => KeyCode::F(text.strip_prefix('f')?.parse().ok()?),
    };
    Some((code, KeyModifiers::NONE))
}

pub fn check_keys(config: &Config) -> Result<()> {
    Keymap::new(config).map(drop)
}

struct Binding {
    key: Key,
    /// The key as the config and the hints write it.
    name: String,
    action: Action,
}

#[derive(Default)]
pub struct Keymap {
    bindings: Vec<Binding>,
}

impl Keymap {
    /// A key that the user gives to one action is taken from any other.
    pub fn new(config: &Config) -> Result<Keymap> {
        let invalid = |problem: String| config::invalid("[keys]", problem);
        let mut keymap = Keymap::default();
        for (name, keys) in &config.keys {
            let Some(definition) = TABLE.iter().find(|known| known.name == name) else {
                let suggestion = text::suggestion(name, TABLE.iter().map(|known| known.name));
                return Err(invalid(format!("unknown key `{name}`{suggestion}")));
            };
            for written in keys.as_slice() {
                let Some(key) = parse_key(written) else {
                    let examples = r#""x", "ctrl-x", "f2" or "enter""#;
                    let problem = format!("`{written}` is not a key; write it like {examples}");
                    return Err(invalid(problem));
                };
                let taken_by = keymap.action_of(key);
                if taken_by.is_some_and(|other| other != definition.action) {
                    return Err(invalid(format!("`{written}` is given to two actions")));
                }
                keymap.bind(key, written, definition.action);
            }
        }
        for definition in TABLE {
            for written in definition.keys.split(' ') {
                if !config.keys.contains_key(definition.name)
                    && let Some(key) = parse_key(written)
                    && keymap.action_of(key).is_none()
                {
                    keymap.bind(key, written, definition.action);
                }
            }
        }
        Ok(keymap)
    }

    fn bind(&mut self, key: Key, name: &str, action: Action) {
        let name = name.into();
        self.bindings.push(Binding { key, name, action });
    }

    fn action_of(&self, key: Key) -> Option<Action> {
        let binding = self.bindings.iter().find(|binding| binding.key == key)?;
        Some(binding.action)
    }

    pub fn action(&self, event: KeyEvent) -> Option<Action> {
        self.action_of((event.code, event.modifiers - KeyModifiers::SHIFT))
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = &str> {
        self.bindings
            .iter()
            .filter(move |binding| binding.action == action)
            .map(|binding| binding.name.as_str())
    }

    /// The key to name in a hint.
    pub fn key(&self, action: Action) -> &str {
        self.keys(action).next().unwrap_or("(no key)")
    }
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
