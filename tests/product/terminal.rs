//! The binary in a pseudo-terminal, with its screen read back through a terminal emulator.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::sandbox::{BINARY, Sandbox};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub const ESCAPE: &str = "\x1b";

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program has written.
    pub raw: String,
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).unwrap()
}

/// The binary, with the sandbox's variables and no others.
pub fn command_in(sandbox: &Sandbox) -> CommandBuilder {
    let mut command = CommandBuilder::new(BINARY);
    command.env_clear();
    for (name, value) in &sandbox.variables {
        command.env(name, value);
    }
    command.cwd(&sandbox.project);
    command
}

impl Terminal {
    pub fn open(sandbox: &Sandbox, arguments: &str) -> Terminal {
        let mut command = command_in(sandbox);
        command.args(arguments.split_whitespace());
        Terminal::start(command)
    }

    pub fn start(command: CommandBuilder) -> Terminal {
        Terminal::start_at_size(command, (140, 40))
    }

    pub fn start_at_size(command: CommandBuilder, (cols, rows): (u16, u16)) -> Terminal {
        let size = PtySize {
            rows,
            cols,
            ..PtySize::default()
        };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let parser = vt100::Parser::new(cells(size.rows), cells(size.cols), 0);
        Terminal {
            child,
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            output,
            parser,
            raw: String::new(),
        }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&Terminal) -> bool) -> &mut Self {
        let started = Instant::now();
        while !holds(self) {
            assert!(
                started.elapsed() < PATIENCE,
                "waited in vain for {what}:\n{}",
                self.screen().contents()
            );
            if let Ok(bytes) = self.output.recv_timeout(Duration::from_millis(20)) {
                self.take(&bytes);
            }
        }
        self
    }

    fn take(&mut self, bytes: &[u8]) {
        self.parser.process(bytes);
        self.raw += &String::from_utf8_lossy(bytes);
    }

    /// Reads until the program ends, and gives its exit code.
    pub fn finish(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.take(&bytes);
        }
        let is_closed = self.output.try_recv() == Err(mpsc::TryRecvError::Disconnected);
        assert!(is_closed, "it does not end:\n{}", self.screen().contents());
        self.child.wait().unwrap().exit_code()
    }

    /// Reads until the program pauses. That proves nothing, so it only paces keys.
    pub fn settle(&mut self) -> &mut Self {
        while let Ok(bytes) = self.output.recv_timeout(Duration::from_millis(15)) {
            self.take(&bytes);
        }
        self
    }

    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |terminal| terminal.screen().contents().contains(text))
    }

    pub fn loses(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the end of {text}"), |terminal| {
            !terminal.screen().contents().contains(text)
        })
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser.set_size(cells(rows), cells(columns));
        self.master
            .resize(PtySize {
                rows,
                cols: columns,
                ..PtySize::default()
            })
            .unwrap();
        self
    }

    pub fn signal(&mut self, signal: rustix::process::Signal) -> &mut Self {
        let id =
            rustix::process::Pid::from_raw(self.child.process_id().unwrap().cast_signed()).unwrap();
        rustix::process::kill_process(id, signal).unwrap();
        self
    }

    pub fn is_restored(&mut self) -> &mut Self {
        self.until("the terminal to be restored", |terminal| {
            let is_cooked = format!("{:?}", terminal.master.get_termios()).contains("ICANON");
            terminal.raw.contains("\x1b[?1049l")
                && !terminal.screen().alternate_screen()
                && !terminal.screen().hide_cursor()
                && is_cooked
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(rustix::process::Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
