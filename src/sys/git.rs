//! Finding repositories, and running git so that a checkout's own config can run nothing.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{fs, names};

// Git's modes, besides that of a plain file.
const EXECUTABLE: &str = "100755";
pub const FOLDER: &str = "040000";
pub const LINK: &str = "120000";
pub const SUBMODULE: &str = "160000";

/// Comparing with a commit holds its files in memory, so a larger folder is not compared.
const MAX_COMPARED_BYTES: u64 = 128 << 20;

/// Whether a file of this mode is executable once it is checked out here.
pub fn is_executable(mode: &str) -> bool {
    super::platform::HAS_EXECUTE_BIT && mode == EXECUTABLE
}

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

    pub fn at(top: &Path) -> Option<Checkout> {
        let marker = top.join(".git");
        if marker.metadata().ok()?.is_dir() {
            return Some(Checkout {
                top: top.into(),
                git_dir: marker.clone(),
                common_dir: marker,
            });
        }
        let git_dir = read_path_file(&marker, "gitdir:")?;
        // Anyone can write a `.git` file, so it counts only if the repository points back at it.
        let claimed = read_path_file(&git_dir.join("gitdir"), "") == Some(fs::real_path(&marker));
        let common_dir = read_path_file(&git_dir.join("commondir"), "").filter(|_| claimed);
        Some(Checkout {
            top: top.into(),
            common_dir: common_dir.unwrap_or(marker),
            git_dir,
        })
    }

    /// Whether git explains why `path` is absent: some commit has it, and `HEAD` does not.
    pub fn explains_absence(&self, path: &Path) -> bool {
        !self.mentions(&["ls-tree", "--name-only", "HEAD"], path)
            && self.mentions(&["rev-list", "-1", "--all", "--reflog"], path)
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.mentions(&["--literal-pathspecs", "ls-files"], path)
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.mentions(&["check-ignore"], path)
    }

    /// The untracked files and folders that git ignores.
    pub fn ignored_paths(&self) -> BTreeSet<PathBuf> {
        let listing = self.list_files(&["-o", "-i", "--exclude-standard", "--directory"]);
        listing.iter().map(|path| self.path_of(path)).collect()
    }

    /// The files that a sparse checkout leaves out, and the submodules that are not checked out.
    pub fn omitted_paths(&self) -> BTreeSet<PathBuf> {
        let omitted = |record: &String| {
            let (details, path) = record.split_once('\t')?;
            let (tag, details) = details.split_once(' ')?;
            let path = self.path_of(path);
            let is_omitted = match details.starts_with(SUBMODULE) {
                true if path.is_dir() => path.read_dir().ok()?.next().is_none(),
                _ => tag == "S" && !fs::is_present(&path),
            };
            is_omitted.then_some(path)
        };
        let listing = self.list_files(&["-t", "--stage"]);
        listing.iter().filter_map(omitted).collect()
    }

    /// Whether the index has each tracked file as executable.
    pub fn execute_bits(&self) -> HashMap<PathBuf, bool> {
        let listing = self.list_files(&["--stage"]);
        let records = listing.iter().filter_map(|record| record.split_once('\t'));
        records
            .map(|(details, path)| (self.path_of(path), details.starts_with(EXECUTABLE)))
            .collect()
    }

    /// Whether `path` is one of this checkout's submodules, or lies in one.
    pub fn has_in_submodule(&self, path: &Path) -> bool {
        let listing = self.list_files(&["--stage"]);
        let submodules = listing
            .iter()
            .filter(|record| record.starts_with(SUBMODULE));
        let mut folders = submodules.filter_map(|record| record.split_once('\t'));
        folders.any(|(_, folder)| path.starts_with(self.path_of(folder)))
    }

    fn list_files(&self, options: &[&str]) -> Vec<String> {
        records(offline(&self.top).args(["ls-files", "-z"]).args(options)).unwrap_or_default()
    }

    fn path_of(&self, listed: &str) -> PathBuf {
        self.top.join(names::to_path(listed))
    }

    /// The files that a revision has in `folder`.
    pub fn files_at(&self, revision: &str, folder: &Path) -> Vec<TreeFile> {
        let relative = names::to_text(folder.strip_prefix(&self.top).unwrap_or(folder));
        read_tree(&self.top, revision, &relative, MAX_COMPARED_BYTES).unwrap_or_default()
    }

    /// The branch that is checked out, or else the commit.
    pub fn head(&self) -> Option<String> {
        let head = fs::read_start(&self.git_dir.join("HEAD"), 1024).ok()?;
        let head = names::bytes_to_text(&head);
        Some(head.trim().trim_start_matches("ref: refs/heads/").into())
    }

    /// The newest commits in `revisions` that change something in `folder`.
    pub fn commits_touching(&self, folder: &Path, revisions: &[&str], most: usize) -> Vec<String> {
        let relative = from_here(folder.strip_prefix(&self.top).unwrap_or(folder));
        let mut git = offline(&self.top);
        git.args(["--literal-pathspecs", "rev-list", &format!("-{most}")]);
        let listing = one_line(git.args(revisions).arg("--").arg(relative)).unwrap_or_default();
        listing.lines().map(String::from).collect()
    }

    /// Whether a git command prints anything about `path`.
    fn mentions(&self, arguments: &[&str], path: &Path) -> bool {
        let Ok(relative) = path.strip_prefix(&self.top) else {
            return false;
        };
        let answer = run(offline(&self.top)
            .args(arguments)
            .arg("--")
            .arg(from_here(relative)));
        answer.is_ok_and(|output| !output.is_empty())
    }
}

pub struct TreeFile {
    pub path: String,
    /// Git's mode, such as `100755`.
    pub mode: String,
    pub bytes: Vec<u8>,
}

pub struct TreeRecord {
    pub path: String,
    pub mode: String,
    pub id: String,
}

/// Everything below a commit or a tree, folders too. It reads no blob, which a partial clone needs.
pub fn list_tree(repository: &Path, tree: &str) -> io::Result<Vec<TreeRecord>> {
    let parse = |record: &String| {
        let (details, path) = record.split_once('\t')?;
        let mut words = details.split(' ');
        Some(TreeRecord {
            path: path.into(),
            mode: words.next()?.into(),
            id: words.next_back()?.into(),
        })
    };
    let mut git = offline(repository);
    git.args(["ls-tree", "-r", "-t", "-z"]);
    let listing = records(git.arg(names::to_argument(tree)))?;
    Ok(listing.iter().filter_map(parse).collect())
}

/// The content of each blob, or `None` for one that the repository lacks.
pub fn read_blobs(
    repository: &Path,
    ids: &[&str],
    max_bytes: u64,
) -> io::Result<Vec<Option<Vec<u8>>>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let ask = |option: &str| {
        let mut wanted = tempfile::tempfile()?;
        wanted.write_all((ids.join("\n") + "\n").as_bytes())?;
        wanted.rewind()?;
        run(offline(repository).args(["cat-file", option]).stdin(wanted))
    };
    let headers = names::bytes_to_text(&ask("--batch-check")?);
    let size_in = |header: &str| header.split(' ').nth(2)?.parse::<u64>().ok();
    let sizes: Vec<Option<u64>> = headers.lines().map(size_in).collect();
    if sizes.iter().flatten().sum::<u64>() > max_bytes {
        return Err(io::Error::other("it is too large; name a subfolder"));
    }
    let mut contents = io::Cursor::new(ask("--batch")?);
    let read = |size: Option<u64>| {
        contents.skip_until(b'\n')?;
        let Some(size) = size else { return Ok(None) };
        let mut bytes = vec![0; size as usize];
        contents.read_exact(&mut bytes)?;
        contents.skip_until(b'\n')?;
        Ok(Some(bytes))
    };
    sizes.into_iter().map(read).collect()
}

pub fn not_fetched() -> io::Error {
    io::Error::other("this clone lacks some of its files; fetch them first")
}

/// The blobs under `folder` at a revision. Nothing is checked out, so no filter or hook runs,
/// and submodules are left out.
pub fn read_tree(
    repository: &Path,
    revision: &str,
    folder: &str,
    max_bytes: u64,
) -> io::Result<Vec<TreeFile>> {
    let mut blobs = list_tree(repository, &format!("{revision}:{folder}"))?;
    blobs.retain(|record| ![FOLDER, SUBMODULE].contains(&record.mode.as_str()));
    let ids: Vec<&str> = blobs.iter().map(|blob| blob.id.as_str()).collect();
    let contents = read_blobs(repository, &ids, max_bytes)?;
    let file = |(TreeRecord { path, mode, .. }, bytes): (TreeRecord, Option<Vec<u8>>)| {
        let bytes = bytes.ok_or_else(not_fetched)?;
        Ok(TreeFile { path, mode, bytes })
    };
    blobs.into_iter().zip(contents).map(file).collect()
}

/// The id of the commit that `revision` names.
pub fn commit_of(folder: &Path, revision: &str) -> Option<String> {
    let wanted = format!("{revision}^{{commit}}");
    one_line(offline(folder).args(["rev-parse", "--verify", "--end-of-options", &wanted]))
}

/// Whether a revision has anything at `path`.
pub fn has_path(repository: &Path, revision: &str, path: &str) -> bool {
    let object = names::to_argument(&format!("{revision}:{path}"));
    run(offline(repository)
        .args(["rev-parse", "--verify"])
        .arg(object))
    .is_ok()
}

/// The last commit that `HEAD` shares with `commit`.
pub fn fork_point(folder: &Path, commit: &str) -> Option<String> {
    one_line(offline(folder).args(["merge-base", commit, "HEAD"]))
}

/// A file's content at a commit. `path` is relative to `folder`.
pub fn read_file(folder: &Path, commit: &str, path: &str) -> Option<Vec<u8>> {
    let object = names::to_argument(&format!("{commit}:./{path}"));
    run(offline(folder).args(["cat-file", "blob"]).arg(object)).ok()
}

/// With `./` in front, so that no name is taken for one of git's patterns.
fn from_here(relative: &Path) -> std::ffi::OsString {
    names::to_argument(&format!("./{}", names::to_text(relative)))
}

/// The NUL-separated output of a command that was given `-z`.
fn records(git: &mut Command) -> io::Result<Vec<String>> {
    let listing = names::bytes_to_text(&run(git)?);
    Ok(listing.split_terminator('\0').map(String::from).collect())
}

fn one_line(git: &mut Command) -> Option<String> {
    Some(String::from_utf8(run(git).ok()?).ok()?.trim().into())
}

/// Returns standard output, or the first line of git's error.
pub fn run(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git
        .output()
        .map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(error_from(&output.stderr))
}

/// The first line of what git said, or for the faults that it explains badly, their cause and cure.
pub(super) fn error_from(said: &[u8]) -> io::Error {
    let said = String::from_utf8_lossy(said);
    let cure = said
        .lines()
        .map(str::trim)
        .find(|line| line.contains("--add safe.directory"));
    if let Some(cure) = cure {
        let problem = "git refuses this repository, because another user owns it";
        return io::Error::new(
            io::ErrorKind::PermissionDenied,
            format!("{problem}; if you trust it, run `{cure}`"),
        );
    }
    if said.contains("terminal prompts disabled") {
        return io::Error::other(
            "it is private or gone; give git a credential helper or an ssh key for it",
        );
    }
    let first_line = said.lines().next().unwrap_or("git failed");
    io::Error::other(first_line.trim_start_matches("fatal: "))
}

/// Fails if git will not work in the repository around `folder`, as under `safe.directory`.
pub fn check_is_usable(folder: &Path) -> io::Result<()> {
    let answer =
        Checkout::containing(folder).map(|_| run(offline(folder).args(["rev-parse", "--git-dir"])));
    match answer {
        Some(Err(cause)) if cause.kind() == io::ErrorKind::PermissionDenied => Err(cause),
        _ => Ok(()),
    }
}

/// The commits after `base` that change `file` and that one of `signers` has signed, oldest first.
/// `signers` is in the format of ssh's `allowed_signers`.
pub fn signed_changes(
    folder: &Path,
    base: &str,
    file: &str,
    signers: &[u8],
) -> io::Result<Vec<String>> {
    let mut allowed = tempfile::NamedTempFile::new()?;
    allowed.write_all(signers)?;
    let range = format!("{base}..HEAD");
    let changes = one_line(offline(folder).args([
        "rev-list",
        "--reverse",
        "--topo-order",
        "--no-merges",
        "--full-history",
        &range,
        "--",
        file,
    ]));
    let is_signed = |commit: &&str| {
        let mut git = offline(folder);
        // Only ssh keys count, and the checkout's config must not name the program that checks them.
        for setting in [
            "gpg.program=false",
            "gpg.openpgp.program=false",
            "gpg.x509.program=false",
            "gpg.ssh.program=ssh-keygen",
            "gpg.minTrustLevel=fully",
        ] {
            git.args(["-c", setting]);
        }
        git.arg("-c").arg(format!(
            "gpg.ssh.allowedSignersFile={}",
            allowed.path().display()
        ));
        run(git.args(["--no-replace-objects", "verify-commit", commit])).is_ok()
    };
    Ok(changes
        .unwrap_or_default()
        .lines()
        .filter(is_signed)
        .map(String::from)
        .collect())
}

pub(super) fn offline(folder: &Path) -> Command {
    let mut git = command();
    // A partial clone would otherwise fetch, with a transport that its config names.
    git.env("GIT_ALLOW_PROTOCOL", "none")
        .env("GIT_NO_LAZY_FETCH", "1")
        .current_dir(folder);
    git
}

/// Whether moving `folder` would break the `.git` at `marker`, or another checkout. That is true of
/// a submodule, a worktree, and a repository that has worktrees.
pub fn is_tied_to_outside(marker: &Path, folder: &Path) -> bool {
    if fs::is_folder(marker) {
        return !fs::holds_no_file(&marker.join("worktrees"));
    }
    let written = fs::read_link(marker).ok();
    let written = written.or_else(|| path_as_written(marker, "gitdir:"));
    written.is_some_and(|target| {
        let reached = fs::real_path(&marker.with_file_name(&target));
        target.is_absolute() || !reached.starts_with(folder)
    })
}

/// The path in a one-line file of git's, such as a worktree's `.git`.
fn read_path_file(file: &Path, prefix: &str) -> Option<PathBuf> {
    let target = path_as_written(file, prefix)?;
    Some(fs::real_path(&file.parent()?.join(target)))
}

fn path_as_written(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = names::bytes_to_text(&fs::read_start(file, 4096).ok()?);
    Some(names::to_path(text.strip_prefix(prefix)?.trim()))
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
