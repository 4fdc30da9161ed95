//! Fetches one revision of a repository into a scratch folder.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{git, pattern};

const PAUSE: Duration = Duration::from_millis(5);

/// A repository with nothing checked out, which is deleted when this is dropped.
#[derive(Debug)]
pub struct Fetched {
    scratch: TempDir,
    pub commit: String,
}

/// One commit that changed a folder.
pub struct Change {
    pub commit: String,
    pub subject: String,
}

pub struct Options {
    /// How many commits of history.
    pub depth: usize,
    pub timeout: Duration,
    /// Whether git may ask the user for a password.
    pub may_prompt: bool,
}

impl Fetched {
    pub fn from(url: &str, revision: &str, options: &Options) -> io::Result<Fetched> {
        let (scratch, deadline) = (tempfile::tempdir()?, Instant::now() + options.timeout);
        git::run(
            git::command()
                .current_dir(&scratch)
                .args(["init", "--quiet", "--template="]),
        )?;
        let fetch = |more: &[&str]| fetch(scratch.path(), more, options, deadline);
        let (depth, refspec) = (
            format!("--depth={}", options.depth),
            format!("{revision}:refs/proposed"),
        );
        let name = match fetch(&[&depth, "--", url, &refspec]) {
            Ok(()) => "refs/proposed",
            // Git cannot fetch by a short commit id, so fetch the history and look for it there.
            Err(_) if pattern!("^[0-9a-f]{4,}$").is_match(revision) => {
                fetch(&["--", url, "refs/heads/*:refs/all/*"])?;
                revision
            }
            Err(cause) => return Err(cause),
        };
        let commit = git::commit_of(scratch.path(), name)
            .ok_or_else(|| io::Error::other("it has no such revision"))?;
        Ok(Fetched { scratch, commit })
    }

    pub fn path(&self) -> &Path {
        self.scratch.path()
    }

    fn ask(&self, arguments: &[&str]) -> String {
        let output = git::run(
            git::offline(self.path())
                .arg("--literal-pathspecs")
                .args(arguments),
        );
        String::from_utf8_lossy(&output.unwrap_or_default()).into()
    }

    /// The newest first. With `since`, only those after that commit.
    pub fn changes(&self, folder: &str, since: Option<&str>, most: usize) -> Vec<Change> {
        let range = since.map_or(self.commit.clone(), |since| {
            format!("{since}..{}", self.commit)
        });
        let log = self.ask(&[
            "log",
            &format!("-{most}"),
            "--format=%H %s",
            "--end-of-options",
            &range,
            "--",
            &format!("./{folder}"),
        ]);
        let change = |(commit, subject): (&str, &str)| Change {
            commit: commit.into(),
            subject: subject.into(),
        };
        log.lines()
            .filter_map(|line| line.split_once(' '))
            .map(change)
            .collect()
    }

    pub fn tree_id(&self, commit: &str, folder: &str) -> String {
        self.ask(&["rev-parse", "--verify", &format!("{commit}:{folder}")])
            .trim()
            .into()
    }

    /// Where the last commit that took `file` away put it, if it was a rename.
    pub fn renamed(&self, file: &str) -> Option<String> {
        let last = self.changes(file, None, 1).pop()?.commit;
        let renames = self.ask(&[
            "diff-tree",
            "-r",
            "-z",
            "-M",
            "--diff-filter=R",
            "--name-status",
            "--no-commit-id",
            &last,
        ]);
        let words: Vec<&str> = renames.split('\0').collect();
        words
            .chunks_exact(3)
            .find(|rename| rename[1] == file)
            .map(|rename| rename[2].into())
    }
}

fn fetch(
    folder: &Path,
    arguments: &[&str],
    options: &Options,
    deadline: Instant,
) -> io::Result<()> {
    let mut git = git::command();
    git.current_dir(folder)
        .args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
        .args(arguments);
    if !options.may_prompt {
        // ssh reads the terminal itself, unless it is made to run a program that gives no answer.
        git.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_ASKPASS", ""),
            ("GCM_INTERACTIVE", "never"),
        ]);
        git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    }
    // A pipe would stay open in git's helpers after git is killed.
    let mut complaint = tempfile::tempfile()?;
    let child = git
        .stdout(Stdio::null())
        .stderr(complaint.try_clone()?)
        .spawn();
    let mut child = child.map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if Instant::now() < deadline => std::thread::sleep(PAUSE),
            None => {
                child.kill()?;
                child.wait()?;
                let seconds = options.timeout.as_secs();
                return Err(io::Error::other(format!(
                    "no end after {seconds} s; raise `fetch_timeout_seconds` if it is only slow"
                )));
            }
        }
    };
    let mut said = Vec::new();
    complaint.rewind()?;
    complaint.read_to_end(&mut said)?;
    if status.success() {
        Ok(())
    } else {
        Err(git::error_from(&said))
    }
}
