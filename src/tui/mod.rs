//! The terminal UI: state, `update(state, event) -> effects` and `view(state)`. Effects run on
//! workers, so this thread never waits for the disk.

mod actions;
mod doc;
mod event;
mod layout;
#[cfg(test)]
mod properties;
mod replies;
mod state;
mod terminal;
mod theme;
mod update;
mod view;
mod workers;

use std::collections::VecDeque;
use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use ratatui::backend::CrosstermBackend;

use crate::catalog::Workspace;
use crate::config::{Config, ThemeChoice};
use crate::error::{Context, Result};
use crate::review::Tone;
use crate::sys::signals::{self, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTSTP};
use actions::Keymap;
use event::{Effect, Event};
use state::App;
pub use terminal::restore as restore_terminal;
use theme::{Depth, Theme};
use workers::Workers;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    /// The user wants the demo next.
    Demo,
    Signal(i32),
}

/// What the user opened the UI for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Review,
    /// The screen follows each save, and keeps approvals out of the way.
    Author,
    /// The queue holds what differs from a git revision.
    Branch,
}

enum Message {
    Input(crossterm::event::Event),
    Background {
        is_light: bool,
    },
    Signal(i32),
    /// From the workers of one run, which may outlive it.
    Work(usize, Box<Event>),
}

pub fn check_keys(config: &Config) -> Result<()> {
    Keymap::new(config).map(drop)
}

/// The terminal, for one run of the UI or several.
pub struct Screen {
    /// Never dropped: its destructor panics if the terminal has hung up.
    terminal: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    is_light: bool,
    /// Whether the theme is to match the terminal's background.
    follows_background: bool,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    input_turn: Sender<()>,
    runs: usize,
}

impl Drop for Screen {
    fn drop(&mut self) {
        terminal::restore();
    }
}

fn on_terminal<T>(result: io::Result<T>) -> Result<T> {
    result.context("use", Path::new("the terminal"))
}

impl Screen {
    pub fn open(choice: ThemeChoice) -> Result<Screen> {
        let follows_background = choice == ThemeChoice::Auto && Depth::of_terminal() != Depth::None;
        let is_light =
            choice == ThemeChoice::Light || (follows_background && terminal::seems_light());
        let ((sender, messages), (input_turn, turns)) = (mpsc::channel(), mpsc::channel());
        let for_signals = sender.clone();
        on_terminal(signals::forward(move |signal| {
            drop(for_signals.send(Message::Signal(signal)))
        }))?;
        // A key must not wait for a scan. This fails only if scanning has begun already.
        let scanners =
            rayon::ThreadPoolBuilder::new().start_handler(|_| crate::sys::platform::step_back());
        let _ = scanners.build_global();
        let terminal = on_terminal(ratatui::Terminal::new(CrosstermBackend::new(
            BufWriter::with_capacity(1 << 16, io::stdout()),
        )))?;
        let screen = Screen {
            terminal: ManuallyDrop::new(terminal),
            is_light,
            follows_background,
            sender,
            messages,
            input_turn,
            runs: 0,
        };
        on_terminal(terminal::take())?;
        terminal::read_input(screen.sender.clone(), turns);
        Ok(screen)
    }

    /// `remarks` are shown until the first key.
    pub fn run(
        &mut self,
        mut workspace: Workspace,
        job: Job,
        remarks: &[String],
    ) -> Result<Ending> {
        self.runs += 1;
        let (sender, run) = (self.sender.clone(), self.runs);
        let report: workers::Report =
            Arc::new(move |event| drop(sender.send(Message::Work(run, Box::new(event)))));
        let report_wait = report.clone();
        (workspace.store).on_wait(move |notice| report_wait(Event::StoreLocked(notice.into())));
        let workspace = Arc::new(workspace);
        let workers = Workers::start(workspace.clone(), job, report);
        let size = on_terminal(self.terminal.size())?;
        let mut app = App::new(
            workspace.clone(),
            Keymap::new(&workspace.config)?,
            Theme::new(self.is_light, Depth::of_terminal()),
            size.into(),
        );
        match job {
            Job::Review => {}
            Job::Author => app.start_authoring(),
            Job::Branch => app.start_branch_review(),
        }
        if !remarks.is_empty() {
            app.say(remarks.join(" "), Tone::Notice);
        }
        if self.follows_background && self.runs == 1 {
            on_terminal(terminal::ask_for_background())?;
        }
        let ending = self.event_loop(&mut app, &workers);
        workers.finish();
        // A terminal that cannot be drawn on has hung up.
        Ok(ending.unwrap_or(Ending::Signal(SIGHUP)))
    }

    fn event_loop(&mut self, app: &mut App, workers: &Workers) -> io::Result<Ending> {
        let mut pending = VecDeque::new();
        loop {
            if pending.is_empty() {
                update::note_seen(app);
                self.terminal.draw(|frame| view::draw(app, frame))?;
                crate::sys::fault_point("drawn");
                pending.extend(
                    self.messages
                        .recv()
                        .ok()
                        .into_iter()
                        .chain(self.messages.try_iter()),
                );
            }
            let is_input = matches!(pending.front(), Some(Message::Input(_)));
            let mut effects = match pending.pop_front() {
                Some(Message::Input(input)) => update::update(app, Event::Input(input)),
                Some(Message::Work(run, event)) if run == self.runs => update::update(app, *event),
                Some(Message::Background { is_light }) if self.follows_background => {
                    self.is_light = is_light;
                    update::update(app, Event::Background { is_light })
                }
                Some(Message::Signal(SIGTSTP)) => vec![Effect::Suspend],
                Some(Message::Signal(SIGCONT)) => self.resume(app)?,
                Some(Message::Signal(signal)) => vec![Effect::End(Ending::Signal(signal))],
                _ => Vec::new(),
            };
            let mut ending = None;
            while let Some(effect) = effects.pop() {
                match effect {
                    Effect::End(how) => ending = Some(how),
                    Effect::Title(_) | Effect::Bell if app.authoring.is_some() => {}
                    Effect::Title(waiting) => terminal::set_title(waiting)?,
                    Effect::Bell => terminal::ring()?,
                    Effect::Suspend => {
                        terminal::suspend()?;
                        effects.extend(self.resume(app)?);
                    }
                    Effect::Edit { entry, file, line } => {
                        terminal::restore();
                        let edited = crate::intake::edit::edit(
                            &app.workspace,
                            &entry,
                            file.as_deref(),
                            line,
                        );
                        // Ctrl-C and Ctrl-Z in the editor were meant for the editor.
                        pending.extend(self.messages.try_iter().filter(|message| {
                            !matches!(message, Message::Signal(SIGINT | SIGQUIT | SIGTSTP))
                        }));
                        workers.look_again();
                        effects.extend(self.resume(app)?);
                        effects.extend(update::update(app, Event::Edited(edited)));
                    }
                    work => workers.run(work),
                }
            }
            if is_input && ending != Some(Ending::Quit) {
                let _ = self.input_turn.send(());
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    /// Takes the terminal back, which may have been resized meanwhile.
    fn resume(&mut self, app: &mut App) -> io::Result<Vec<Effect>> {
        terminal::take()?;
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())?;
        let mut effects = update::update(
            app,
            Event::Input(crossterm::event::Event::Resize(size.width, size.height)),
        );
        effects.push(Effect::Title(app.listing.waiting()));
        Ok(effects)
    }
}
