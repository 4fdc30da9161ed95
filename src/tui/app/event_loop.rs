//! Draws, waits for a message, updates the state and carries out the effects, until the UI ends.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use crossterm::event::Event as Input;
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::update::{record_drawn, update};
use super::{App, Effect, Ending, Event, Job, Message, Task, view};
use crate::catalog::Workspace;
use crate::config::ThemeChoice;
use crate::error::{Context, Result};
use crate::intake::edit::edit;
use crate::sys;
use crate::sys::signals::{self, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTSTP};
use crate::tui::keymap::Keymap;
use crate::tui::terminal;
use crate::tui::theme::{ColourDepth, Theme};
use crate::tui::workers::{Report, Workers};

/// Holds the terminal, for one run of the UI or several.
pub struct Tui {
    /// Never dropped: its destructor panics if the terminal has hung up.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    is_light: bool,
    /// Whether the theme is to match the terminal's background.
    follows_background: bool,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Tells the input thread that its last event has been handled.
    acknowledge: Sender<()>,
    runs: usize,
}

impl Drop for Tui {
    fn drop(&mut self) {
        terminal::restore();
    }
}

fn on_terminal<T>(result: io::Result<T>) -> Result<T> {
    result.context("use", Path::new("the terminal"))
}

impl Tui {
    pub fn open(choice: ThemeChoice) -> Result<Tui> {
        let follows_background =
            choice == ThemeChoice::Auto && ColourDepth::of_terminal() != ColourDepth::None;
        let is_light =
            choice == ThemeChoice::Light || (follows_background && terminal::seems_light());
        let (sender, messages) = mpsc::channel();
        let (acknowledge, acknowledgements) = mpsc::channel();
        let for_signals = sender.clone();
        on_terminal(signals::forward(move |signal| {
            drop(for_signals.send(Message::Signal(signal)))
        }))?;
        // A key must not wait for a scan. This fails only if scanning has begun already.
        let scanners = rayon::ThreadPoolBuilder::new()
            .start_handler(|_| sys::platform::lower_thread_priority());
        let _ = scanners.build_global();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let tui = Tui {
            terminal: ManuallyDrop::new(on_terminal(Terminal::new(backend))?),
            is_light,
            follows_background,
            sender,
            messages,
            acknowledge,
            runs: 0,
        };
        on_terminal(terminal::take_over())?;
        terminal::read_input(tui.sender.clone(), acknowledgements);
        Ok(tui)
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
        let report: Report =
            Arc::new(move |event| drop(sender.send(Message::FromWorker(run, Box::new(event)))));
        let report_wait = report.clone();
        (workspace.store).on_wait(move |notice| report_wait(Event::StoreLocked(notice.into())));
        let workspace = Arc::new(workspace);
        let workers = Workers::start(workspace.clone(), &job, report);

        let size = on_terminal(self.terminal.size())?;
        let keymap = Keymap::new(&workspace.config)?;
        let theme = Theme::new(self.is_light, ColourDepth::of_terminal());
        let mut app = App::new(workspace, keymap, theme, size.into());
        app.set_up_for(job);
        if !remarks.is_empty() {
            app.notify(remarks.join(" "));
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
            let Some(message) = pending.pop_front() else {
                record_drawn(app);
                if !app.read_progress.unsaved.is_empty() {
                    workers.run(Task::SaveReadMarks(std::mem::take(
                        &mut app.read_progress.unsaved,
                    )));
                }
                self.terminal.draw(|frame| view::draw(app, frame))?;
                sys::fault_point("drawn");
                pending.extend(self.messages.recv());
                pending.extend(self.messages.try_iter());
                continue;
            };
            let is_input = matches!(message, Message::Input(_));
            let effects = self.handle(app, message)?;
            let ending = self.carry_out(effects, app, workers, &mut pending)?;
            if is_input && ending != Some(Ending::Quit) {
                let _ = self.acknowledge.send(());
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    fn handle(&mut self, app: &mut App, message: Message) -> io::Result<Vec<Effect>> {
        Ok(match message {
            Message::Input(input) => update(app, Event::Input(input)),
            Message::FromWorker(run, event) if run == self.runs => update(app, *event),
            Message::Background { is_light } if self.follows_background => {
                self.is_light = is_light;
                update(app, Event::Background { is_light })
            }
            Message::Signal(SIGTSTP) => vec![Effect::Suspend],
            Message::Signal(SIGCONT) => self.resume(app)?,
            Message::Signal(signal) => vec![Effect::End(Ending::Signal(signal))],
            Message::FromWorker(..) | Message::Background { .. } => Vec::new(),
        })
    }

    fn carry_out(
        &mut self,
        mut effects: Vec<Effect>,
        app: &mut App,
        workers: &Workers,
        pending: &mut VecDeque<Message>,
    ) -> io::Result<Option<Ending>> {
        let mut ending = None;
        while let Some(effect) = effects.pop() {
            match effect {
                Effect::Load(load) => workers.load(*load),
                Effect::Run(task) => workers.run(task),
                Effect::EndFlashLater(save) => workers.end_flash_later(save),
                Effect::AskModel(entry) => workers.ask_model(entry),
                Effect::AskChoice(request, skills) => workers.ask_choice(request, skills),
                Effect::Update(upstreams, hosts) => {
                    workers.update(upstreams, app.listing.clone(), hosts)
                }
                Effect::Copy(text) => terminal::copy(&text)?,
                Effect::End(how) => ending = Some(how),
                Effect::SetTitle(_) | Effect::Bell if app.authoring.is_some() => {}
                Effect::SetTitle(waiting) => terminal::set_title(waiting)?,
                Effect::Bell => terminal::ring_bell()?,
                Effect::Suspend => {
                    terminal::suspend()?;
                    effects.extend(self.resume(app)?);
                }
                Effect::Edit { entry, file, line } => {
                    terminal::restore();
                    let edited = edit(&app.workspace, &entry, file.as_deref(), line);
                    // Ctrl-C and Ctrl-Z in the editor were meant for the editor.
                    pending.extend(self.messages.try_iter().filter(|message| {
                        !matches!(message, Message::Signal(SIGINT | SIGQUIT | SIGTSTP))
                    }));
                    workers.rescan();
                    effects.extend(self.resume(app)?);
                    effects.extend(update(app, Event::Edited(edited)));
                }
            }
        }
        Ok(ending)
    }

    /// Takes the terminal back, which may have been resized meanwhile.
    fn resume(&mut self, app: &mut App) -> io::Result<Vec<Effect>> {
        terminal::take_over()?;
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())?;
        let mut effects = update(app, Event::Input(Input::Resize(size.width, size.height)));
        effects.push(Effect::SetTitle(app.listing.waiting_in_groups()));
        Ok(effects)
    }
}
