//! Finding repositories, and running git so that a checkout's own config can run nothing.

use std::io::{self, BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{fs, names};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    /// This worktree's own git folder, which holds its `HEAD`.
    pub git_dir: PathBuf,
    /// The folder that all worktrees of the repository share.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The innermost checkout around `path`, found by reading files rather than running git.
    pub fn containing(path: &Path) -> Option<Checkout> {
        path.ancestors().find_map(Checkout::at)
    }

    fn at(top: &Path) -> Option<Checkout> {
        let marker = top.join(".git");
        if marker.metadata().ok()?.is_dir() {
            return Some(Checkout {
                top: top.into(),
                git_dir: marker.clone(),
                common_dir: marker,
            });
        }
        let git_dir = pointer(&marker, "gitdir:")?;
        // Anyone can write a `.git` file, so a repository must claim its worktree in return.
        let claimed = pointer(&git_dir.join("gitdir"), "") == Some(fs::real_path(&marker));
        let common_dir = pointer(&git_dir.join("commondir"), "").filter(|_| claimed);
        Some(Checkout {
            top: top.into(),
            common_dir: common_dir.unwrap_or(marker),
            git_dir,
        })
    }

    /// Whether `path` is absent because git says so: some commit has it, and `HEAD` does not.
    pub fn explains_absence(&self, path: &Path) -> bool {
        !self.mentions(&["ls-tree", "--name-only", "HEAD"], path)
            && self.mentions(&["rev-list", "-1", "--all", "--reflog"], path)
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.mentions(&["check-ignore"], path)
    }

    /// The files that `HEAD` has in `folder`.
    pub fn files_in_head(&self, folder: &Path) -> Vec<TreeFile> {
        let relative = names::to_text(folder.strip_prefix(&self.top).unwrap_or(folder));
        read_tree(&self.top, "HEAD", &relative, u64::MAX).unwrap_or_default()
    }

    fn mentions(&self, arguments: &[&str], path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.top) else {
            return false;
        };
        let answer = run(offline(&self.top)
            .args(arguments)
            .arg("--")
            .arg(Path::new(".").join(relative)));
        answer.is_ok_and(|output| !output.is_empty())
    }
}

pub struct TreeFile {
    pub path: String,
    /// Git's mode, such as `100755`.
    pub mode: String,
    pub bytes: Vec<u8>,
}

/// The blobs under `folder` at a revision. Nothing is checked out, so no filter or hook runs,
/// and submodules are left out.
pub fn read_tree(
    repository: &Path,
    revision: &str,
    folder: &str,
    max_bytes: u64,
) -> io::Result<Vec<TreeFile>> {
    let listing = run(offline(repository).args([
        "ls-tree",
        "-r",
        "-l",
        "-z",
        &format!("{revision}:{folder}"),
    ]))?;
    let mut wanted = tempfile::tempfile()?;
    let mut files = Vec::new();
    for record in names::bytes_to_text(&listing).split('\0') {
        let Some((details, path)) = record.split_once('\t') else {
            continue;
        };
        if let [mode, "blob", id, size] = details.split_whitespace().collect::<Vec<_>>()[..] {
            writeln!(wanted, "{id}")?;
            files.push((
                path.to_owned(),
                mode.to_owned(),
                size.parse::<u64>().map_err(io::Error::other)?,
            ));
        }
    }
    if files.iter().map(|file| file.2).sum::<u64>() > max_bytes {
        return Err(io::Error::other("it is too large; name a subfolder"));
    }
    wanted.rewind()?;
    let mut contents = io::Cursor::new(run(offline(repository)
        .args(["cat-file", "--batch"])
        .stdin(wanted))?);
    let read = |(path, mode, size): (String, String, u64)| {
        let mut bytes = vec![0; size as usize];
        contents.skip_until(b'\n')?;
        contents.read_exact(&mut bytes)?;
        contents.skip_until(b'\n')?;
        Ok(TreeFile { path, mode, bytes })
    };
    files.into_iter().map(read).collect()
}

/// The id of the commit that `revision` names.
pub fn commit_of(folder: &Path, revision: &str) -> Option<String> {
    let wanted = format!("{revision}^{{commit}}");
    one_line(offline(folder).args(["rev-parse", "--verify", "--end-of-options", &wanted]))
}

/// The last commit that `HEAD` shares with `commit`.
pub fn fork_point(folder: &Path, commit: &str) -> Option<String> {
    one_line(offline(folder).args(["merge-base", commit, "HEAD"]))
}

pub fn paths_in(top: &Path, commit: &str) -> io::Result<Vec<String>> {
    let listing = run(offline(top).args(["ls-tree", "-r", "--name-only", "-z", commit]))?;
    let listing = names::bytes_to_text(&listing);
    Ok(listing.split_terminator('\0').map(String::from).collect())
}

/// `path` starts at `folder`.
pub fn read_file(folder: &Path, commit: &str, path: &str) -> Option<Vec<u8>> {
    let object = names::to_path(&format!("{commit}:./{path}"));
    run(offline(folder).args(["cat-file", "blob"]).arg(object)).ok()
}

fn one_line(git: &mut Command) -> Option<String> {
    Some(String::from_utf8(run(git).ok()?).ok()?.trim().into())
}

/// Standard output, or git's own complaint.
pub fn run(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git
        .output()
        .map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(
        complaint
            .lines()
            .next()
            .unwrap_or("git failed")
            .trim_start_matches("fatal: ")
            .to_owned(),
    ))
}

fn offline(folder: &Path) -> Command {
    let mut git = command();
    // A partial clone would otherwise fetch, with a transport that its config names.
    git.env("GIT_ALLOW_PROTOCOL", "none")
        .env("GIT_NO_LAZY_FETCH", "1")
        .current_dir(folder);
    git
}

/// The path that one of git's one-line files points at.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = names::bytes_to_text(&fs::read_start(file, 4096).ok()?);
    let target = names::to_path(text.strip_prefix(prefix)?.trim());
    Some(fs::real_path(&file.parent()?.join(target)))
}

/// The user's git, with hooks, monitors, pagers and submodules off.
pub fn command() -> Command {
    let mut git = Command::new("git");
    for inherited in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
    ] {
        git.env_remove(inherited);
    }
    git.args(["--no-pager", "--no-optional-locks"]);
    for setting in [
        "core.hooksPath=/dev/null",
        "core.fsmonitor=false",
        "submodule.recurse=false",
        "protocol.ext.allow=never",
        "gc.auto=0",
        "maintenance.auto=false",
    ] {
        git.args(["-c", setting]);
    }
    git.stdin(Stdio::null());
    git
}
