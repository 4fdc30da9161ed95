//! A throwaway home and project, and the binary run inside them.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillvet");

pub struct Sandbox {
    _guard: tempfile::TempDir,
    pub top: PathBuf,
    pub project: PathBuf,
    pub root: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

pub fn skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Counts words. Use for a word count.\n---\n\n{body}\n")
}

pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

pub fn link(path: impl AsRef<Path>, target: impl AsRef<Path>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, path).unwrap();
}

pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

pub fn mode(path: impl AsRef<Path>) -> u32 {
    path.as_ref().metadata().unwrap().mode() & 0o777
}

pub fn append(path: impl AsRef<Path>, text: &str) {
    write(
        &path,
        std::fs::read_to_string(&path).unwrap_or_default() + text,
    );
}

/// A skill with one executable script.
pub fn add_skill(root: &Path, name: &str) -> PathBuf {
    let folder = root.join(name);
    write(folder.join("SKILL.md"), skill_md(name, "Count the words."));
    write(folder.join("scripts/run.sh"), "#!/bin/sh\nwc -w \"$1\"\n");
    set_mode(folder.join("scripts/run.sh"), 0o755);
    folder
}

/// Every file's content and executable bit, and every link's target.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, (String, bool)> {
    let describe = |path: &Path| match std::fs::read_link(path) {
        Ok(target) => (format!("-> {}", target.display()), false),
        Err(_) => (
            String::from_utf8_lossy(&std::fs::read(path).unwrap()).into(),
            path.metadata().unwrap().permissions().mode() & 0o100 != 0,
        ),
    };
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    files
        .map(|file| {
            (
                file.path().strip_prefix(folder).unwrap().into(),
                describe(file.path()),
            )
        })
        .collect()
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let guard = tempfile::tempdir().unwrap();
        let top = guard.path().canonicalize().unwrap();
        let (project, root) = (top.join("project"), top.join("project/.claude/skills"));
        for folder in [&root, &top.join("home"), &top.join("tmp")] {
            std::fs::create_dir_all(folder).unwrap();
        }
        let folders = [
            ("HOME", "home"),
            ("SKILLVET_HOME", "state"),
            ("TMPDIR", "tmp"),
        ];
        let mut variables: Vec<_> = folders
            .iter()
            .map(|(name, folder)| (*name, top.join(folder).display().to_string()))
            .collect();
        variables.extend([
            ("PATH", std::env::var("PATH").unwrap()),
            ("TERM", "xterm-256color".into()),
        ]);
        Sandbox {
            _guard: guard,
            top,
            project,
            root,
            variables,
        }
    }

    /// The folder must outlive the sandbox. `None` where no second filesystem is at hand.
    pub fn with_store_elsewhere() -> Option<(Sandbox, tempfile::TempDir)> {
        let (mut sandbox, elsewhere) = (Sandbox::new(), tempfile::tempdir_in("/dev/shm").ok()?);
        let device = |path: &Path| path.metadata().unwrap().dev();
        let store = elsewhere.path().join("store").display().to_string();
        sandbox.variables.push(("SKILLVET_HOME", store));
        (device(&sandbox.top) != device(elsewhere.path())).then_some((sandbox, elsewhere))
    }

    /// Goes on in the project, which is now at `to`.
    pub fn rename_project(&mut self, to: &str) {
        let renamed = self.top.join(to);
        std::fs::create_dir_all(renamed.parent().unwrap()).unwrap();
        std::fs::rename(&self.project, &renamed).unwrap();
        self.work_in(renamed);
    }

    pub fn work_in(&mut self, project: PathBuf) {
        (self.root, self.project) = (project.join(".claude/skills"), project);
        std::fs::create_dir_all(&self.project).unwrap();
    }

    /// Kills a debug build at one of its fault points.
    pub fn kill_at(&self, point: &str, arguments: &str) {
        let mut command = self.command(BINARY, arguments);
        let ended = command.env("SKILLVET_TEST_KILL_AT", point).output();
        assert_eq!(
            ended.unwrap().status.code(),
            None,
            "{point} was not reached"
        );
    }

    pub fn store(&self) -> PathBuf {
        let mut variables = self.variables.iter();
        let (_, folder) = variables
            .rfind(|(name, _)| *name == "SKILLVET_HOME")
            .unwrap();
        folder.into()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .env_clear()
            .envs(self.variables.clone())
            .current_dir(&self.project)
            .stdin(Stdio::null());
        command
    }

    pub fn output(&self, arguments: &str) -> Output {
        self.command(BINARY, arguments).output().unwrap()
    }

    /// Standard output of a command that must end with `code`.
    pub fn exits(&self, code: i32, arguments: &str) -> String {
        let output = self.output(arguments);
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{arguments}: {printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed
    }

    pub fn run(&self, arguments: &str) -> String {
        self.exits(0, arguments)
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_slice(&self.output(&format!("{arguments} --format json")).stdout).unwrap()
    }

    /// "code: message" of a command that must fail.
    pub fn refusal(&self, arguments: &str) -> String {
        let reply: Value =
            serde_json::from_str(&self.exits(2, &format!("{arguments} --format json"))).unwrap();
        format!(
            "{}: {}",
            reply["error"]["code"].as_str().unwrap(),
            reply["error"]["message"].as_str().unwrap()
        )
    }

    fn rows(&self, command: &str, key: &str) -> String {
        let row = |item: &Value| {
            format!(
                "{} {}",
                item["name"].as_str().unwrap(),
                item["status"].as_str().unwrap()
            )
        };
        self.json(command)[key]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// "name status, name status".
    pub fn statuses(&self) -> String {
        self.rows("list", "skills")
    }

    pub fn queue(&self) -> String {
        self.rows("queue", "items")
    }

    pub fn approval(&self, item: &str) -> String {
        format!(
            "approve {item} --yes --digest {}",
            self.json(&format!("diff {item}"))["digest"]
                .as_str()
                .unwrap()
        )
    }

    pub fn approve(&self, item: &str) {
        self.run(&self.approval(item));
    }

    pub fn approved_skill(&self, name: &str) -> PathBuf {
        let folder = add_skill(&self.root, name);
        self.approve(name);
        folder
    }

    /// Proposes a skill with this body.
    pub fn propose(&self, name: &str, body: &str) {
        write(
            add_skill(&self.top.join("drafts"), name).join("SKILL.md"),
            skill_md(name, body),
        );
        self.run(&format!(
            "propose ../drafts/{name} --into .claude/skills --by codex"
        ));
    }

    pub fn git(&self, arguments: &str) {
        let output = self
            .command(
                "git",
                &format!("-c user.name=Test -c user.email=test@example.com {arguments}"),
            )
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

/// Makes permissions hold for the programs that this thread starts, even when it runs as root.
pub fn be_bound_by_permissions() {
    #[cfg(target_os = "linux")]
    if rustix::process::geteuid().is_root() {
        use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
        for power in [CapabilitySet::DAC_OVERRIDE, CapabilitySet::DAC_READ_SEARCH] {
            remove_capability_from_bounding_set(power).unwrap();
        }
    }
}
