//! Random picks, marks, edits and reloads, through the real `update`, workers and view. Whatever
//! is approved is held against what was drawn.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use crossterm::event::{Event as Input, KeyCode};
use proptest::prelude::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::layout::Rect;

use super::{App, Effect, Event, Load, update, view};
use crate::catalog::{Depth, Workspace};
use crate::config::Config;
use crate::review::Listing;
use crate::snapshot::{Digest, Snapshot};
use crate::store::records::Effect as Outcome;
use crate::sys::Env;
use crate::tui::keymap::Keymap;
use crate::tui::theme::{ColourDepth, Theme};
use crate::tui::workers::{self, Loader, Progress, ScanResult, ScanStatus};

const NAMES: [&str; 2] = ["alpha", "omega"];
const SCREEN: Rect = Rect::new(0, 0, 110, 30);

/// A number for each of three lines that lie apart, and so make a hunk each.
type Lines = [usize; 3];

#[derive(Debug, Clone, Copy)]
enum Move {
    /// Of this skill, the lines in this set of bits.
    Edit(usize, u8),
    Reload,
    /// The diff that was asked for arrives.
    Load,
    Select(usize),
    Pick(usize),
    Mark,
    MarkAll,
    Ask,
    Confirm,
    Cancel,
}

/// In runs, or few games would get as far as a decision.
fn any_moves() -> impl Strategy<Value = Vec<Move>> {
    use Move::*;
    let edit = || (0..2_usize, 1..8_u8).prop_map(|(skill, lines)| Edit(skill, lines));
    let run = prop_oneof![
        1 => edit().prop_map(|edit| vec![edit]),
        1 => edit().prop_map(|edit| vec![edit, Reload]),
        2 => edit().prop_map(|edit| vec![edit, Reload, Load]),
        2 => (0..2_usize).prop_map(|skill| vec![Select(skill), Load]),
        4 => (0..3_usize).prop_map(|line| vec![Pick(line)]),
        5 => prop::sample::select(vec![Reload, Load, Mark, MarkAll, MarkAll, Ask, Confirm, Cancel])
            .prop_map(|single| vec![single]),
        2 => Just(vec![Ask, Confirm, Reload, Load]),
    ];
    prop::collection::vec(run, 5..20).prop_map(|runs| runs.concat())
}

fn text_of(name: &str, lines: Lines) -> String {
    let [one, two, three] = lines;
    format!(
        "---\nname: {name}\ndescription: Counts.\n---\n\
         {name}-0={one}.\nAnd\n{name}-1={two}.\nthen\n{name}-2={three}.\n"
    )
}

/// What the reviewer has been led to believe about one skill.
#[derive(Debug, Default)]
struct Belief {
    on_disk: Lines,
    trusted: Lines,
    /// As of the last reload.
    listed: Lines,
    left_out: BTreeSet<usize>,
    is_marked: bool,
}

struct World {
    app: App,
    root: PathBuf,
    screen: String,
    beliefs: [Belief; 2],
    /// The comparison that a worker has yet to report.
    loading: Option<Load>,
    /// What the open dialog says that it approves, by name.
    promised: BTreeMap<&'static str, Lines>,
    edits: usize,
}

impl World {
    /// Both skills are trusted, and have changed in every line since.
    fn new(top: &std::path::Path) -> World {
        let env = Env::confined_to(top);
        let root = env.cwd.join(".claude/skills");
        for name in NAMES {
            std::fs::create_dir_all(root.join(name)).unwrap();
        }
        let workspace = Workspace::new(env, Config::default()).unwrap();
        let workspace = workspace.viewing(std::slice::from_ref(&root)).unwrap();
        let keymap = Keymap::new(&workspace.config).unwrap();
        let theme = Theme::new(false, ColourDepth::None);
        let mut world = World {
            app: App::new(Arc::new(workspace), keymap, theme, SCREEN),
            root,
            screen: String::new(),
            beliefs: Default::default(),
            loading: None,
            promised: BTreeMap::new(),
            edits: 0,
        };
        (0..2).for_each(|skill| world.edit(skill, 0));
        world.reload();
        world.press("2b");
        world.press("y");
        (0..2).for_each(|skill| world.edit(skill, 0b111));
        world.reload();
        world.load();
        world
    }

    fn tell(&mut self, event: Event) {
        for effect in update::update(&mut self.app, event) {
            match effect {
                Effect::Load(load) if matches!(*load, Load::Diff(..)) => self.loading = Some(*load),
                Effect::Run(task) => {
                    self.tell(workers::run_task(&self.app.workspace, task).unwrap())
                }
                _ => {}
            }
        }
    }

    fn draw(&mut self) {
        update::record_drawn(&mut self.app);
        let mut terminal = Terminal::new(TestBackend::new(SCREEN.width, SCREEN.height)).unwrap();
        terminal.draw(|frame| view::draw(&self.app, frame)).unwrap();
        self.screen = terminal.backend().to_string();
    }

    fn key(&mut self, code: KeyCode) {
        self.tell(Event::Input(Input::Key(code.into())));
    }

    fn press(&mut self, keys: &str) {
        keys.chars().for_each(|key| self.key(KeyCode::Char(key)));
        self.draw();
    }

    fn edit(&mut self, skill: usize, lines: u8) {
        self.edits += 1;
        let on_disk = &mut self.beliefs[skill].on_disk;
        for line in (0..3).filter(|line| lines >> line & 1 == 1) {
            on_disk[line] = self.edits;
        }
        let file = self.root.join(NAMES[skill]).join("SKILL.md");
        std::fs::write(file, text_of(NAMES[skill], *on_disk)).unwrap();
    }

    fn reload(&mut self) {
        let listing = Listing::read(&self.app.workspace, Depth::Digest).unwrap();
        let status = ScanStatus {
            progress: Progress::Complete,
            ..ScanStatus::default()
        };
        let result = ScanResult::new(Arc::new(listing), status);
        self.tell(Event::Scanned(Ok(result)));
        self.draw();
        let mut has_lost_picks = false;
        for belief in &mut self.beliefs {
            if belief.listed != belief.on_disk {
                has_lost_picks |= belief.is_marked || !belief.left_out.is_empty();
                (belief.listed, belief.is_marked) = (belief.on_disk, false);
                belief.left_out.clear();
            }
        }
        let is_said =
            self.screen.contains(" changed: ") || self.screen.contains("It changed while");
        assert!(is_said || !has_lost_picks, "{}", self.screen);
    }

    fn load(&mut self) {
        let Some(load) = self.loading.take() else {
            return;
        };
        let (sender, events) = mpsc::channel();
        let report: workers::Report = Arc::new(move |event| drop(sender.send(event)));
        Loader::new(self.app.workspace.clone(), report).run(load, &|| true);
        events.try_iter().for_each(|event| self.tell(event));
        self.draw();
    }

    fn selected(&self) -> Option<usize> {
        let entry = self.app.entry()?;
        NAMES.iter().position(|name| *name == entry.name())
    }

    /// The skill whose diff is on screen, and whether that is of its listed version.
    fn drawn(&self) -> Option<(usize, bool)> {
        let is_drawn = |skill: &usize| self.screen.contains(&format!("{}-1=", NAMES[*skill]));
        let skill = (0..2).find(is_drawn)?;
        let has_line = |line| self.screen.contains(&self.listed_line(skill, line));
        Some((skill, self.changed_lines(skill).into_iter().all(has_line)))
    }

    fn listed_line(&self, skill: usize, line: usize) -> String {
        let number = self.beliefs[skill].listed[line];
        format!("{}-{line}={number}.", NAMES[skill])
    }

    fn changed_lines(&self, skill: usize) -> Vec<usize> {
        let belief = &self.beliefs[skill];
        let is_changed = |line: &usize| belief.listed[*line] != belief.trusted[*line];
        (0..3).filter(is_changed).collect()
    }

    fn pick(&mut self, line: usize) {
        let Some((skill, true)) = self.drawn() else {
            return;
        };
        let changed = self.changed_lines(skill);
        let Some(hunk) = changed.iter().position(|other| *other == line) else {
            return;
        };
        self.press(&format!("lg{} h", "}".repeat(hunk + 1)));
        let left_out = &mut self.beliefs[skill].left_out;
        if !left_out.remove(&line) {
            left_out.insert(line);
        }
    }

    fn toggle_mark(&mut self, skill: usize) {
        let can_mark =
            self.drawn() != Some((skill, false)) && !self.changed_lines(skill).is_empty();
        self.beliefs[skill].is_marked ^= can_mark;
    }

    fn ask(&mut self) {
        let mut asked: Vec<usize> = (0..2).collect();
        asked.retain(|skill| self.beliefs[*skill].is_marked);
        if asked.is_empty() {
            let is_as_drawn = |skill: &usize| self.drawn() != Some((*skill, false));
            asked.extend(self.selected().filter(is_as_drawn));
        }
        self.press("a");
        self.promised.clear();
        for skill in asked {
            let (name, belief) = (NAMES[skill], &self.beliefs[skill]);
            let mut lines = belief.listed;
            for line in &belief.left_out {
                lines[*line] = belief.trusted[*line];
            }
            let is_named = [format!("Approve {name}"), format!("• {name}")]
                .iter()
                .any(|words| self.screen.contains(words));
            if is_named && self.screen.contains("y approve") {
                let says_so = self.screen.contains("Leaves out");
                assert!(says_so || belief.left_out.is_empty(), "{}", self.screen);
                self.promised.insert(name, lines);
            }
        }
    }

    fn confirm(&mut self) {
        let workspace = self.app.workspace.clone();
        let before = workspace.store.ledger().unwrap().decisions.len();
        let is_unchanged = |belief: &Belief| belief.on_disk == belief.listed;
        let is_calm = self.beliefs.iter().all(is_unchanged);
        let could_decide = self.screen.contains("y approve") && !self.screen.contains("changed:");
        let must_decide = is_calm && could_decide && !self.screen.contains("It changed while");
        self.press("y");
        let ledger = workspace.store.ledger().unwrap();
        assert!(!must_decide || ledger.decisions.len() > before);
        let decided = ledger.decisions[before..].iter();
        for action in decided.flat_map(|decision| &decision.actions) {
            let name = action.name.as_str();
            let lines = *self.promised.get(name).expect("the dialog named it");
            let shown = Snapshot::of_texts(&[("SKILL.md", &text_of(name, lines))]);
            assert_eq!(trusted_by(&action.effects), Some(shown.digest()), "{name}");
            let belief = &mut self.beliefs[usize::from(name == NAMES[1])];
            (belief.on_disk, belief.trusted) = (lines, lines);
            belief.left_out.clear();
        }
        if !self.screen.contains("Close this to see it") {
            (0..2).for_each(|skill| self.beliefs[skill].is_marked = false);
        }
        self.close();
        self.reload();
    }

    fn close(&mut self) {
        if self.app.dialog.is_some() {
            self.key(KeyCode::Esc);
            self.draw();
        }
    }

    fn play(&mut self, next: Move) {
        match next {
            Move::Edit(skill, lines) => self.edit(skill, lines),
            Move::Reload => self.reload(),
            Move::Load => self.load(),
            Move::Cancel => self.close(),
            Move::Confirm if self.screen.contains("y approve") => self.confirm(),
            Move::Confirm => self.close(),
            _ if self.app.dialog.is_some() => {}
            Move::Select(row) => self.press(["g", "G"][row]),
            Move::Pick(line) => self.pick(line),
            Move::Mark => {
                if let Some(skill) = self.selected() {
                    self.toggle_mark(skill);
                    self.press(" ");
                }
            }
            Move::MarkAll => {
                let has_marks = self.beliefs.iter().any(|belief| belief.is_marked);
                for skill in 0..2 {
                    match has_marks {
                        true => self.beliefs[skill].is_marked = false,
                        false => self.toggle_mark(skill),
                    }
                }
                self.press("*");
            }
            Move::Ask => self.ask(),
        }
    }

    /// No mark or pick comes or goes unasked.
    fn check_screen(&self) {
        if self.app.dialog.is_some() {
            return;
        }
        for (name, belief) in NAMES.iter().zip(&self.beliefs) {
            let is_marked = self.screen.contains(&format!("■ ~ {name}"));
            assert_eq!(is_marked, belief.is_marked, "{name}\n{}", self.screen);
        }
        if let Some((skill, true)) = self.drawn() {
            for line in self.changed_lines(skill) {
                let crossed_out = format!("✗ + {}", self.listed_line(skill, line));
                let is_left_out = self.beliefs[skill].left_out.contains(&line);
                assert_eq!(
                    self.screen.contains(&crossed_out),
                    is_left_out,
                    "{}",
                    self.screen
                );
            }
        }
    }
}

fn trusted_by(effects: &[Outcome]) -> Option<Digest> {
    effects.iter().find_map(|effect| match effect {
        Outcome::Trust { digest, .. } => Some(*digest),
        _ => None,
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn what_is_approved_is_what_was_shown(moves in any_moves()) {
        let top = tempfile::tempdir().unwrap();
        let mut world = World::new(top.path());
        for next in moves {
            world.play(next);
            world.check_screen();
        }
    }
}
