//! Turns whatever can be proposed into snapshots: folders, lone files, standard input, archives
//! and git revisions. No link in any of them is followed.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::candidates::{self, Candidate, Wanted};
use super::git::Revision;
use crate::error::{Code, Context, Result};
use crate::item::origin::is_url;
use crate::item::{self, MAIN_FILE};
use crate::snapshot::{Entries, Entry, File, Keep, Snapshot, archive};
use crate::sys::{Env, fs, names};

#[derive(Debug, Clone)]
pub enum Source {
    Path(PathBuf),
    StandardInput,
    Git(Revision),
    /// Files by path, sent in a message, and the name of the folder they are meant for.
    Files(String, Vec<(String, Entry)>),
}

impl Source {
    pub fn parse(
        env: &Env,
        text: &Path,
        revision: Option<String>,
        folder: Option<String>,
    ) -> Source {
        let path = env.absolute(text);
        let written = text.to_string_lossy();
        if let Some(folder) = folder
            .as_ref()
            .filter(|_| revision.is_none() && path.is_dir() && !path.join("objects").is_dir())
        {
            return Source::Path(path.join(folder));
        }
        let is_git = revision.is_some()
            || folder.is_some()
            || (!path.exists() && is_url(&written))
            || path.join("objects/info").is_dir();
        match &*written {
            "-" => Source::StandardInput,
            _ if is_git && path.exists() => {
                Source::Git(Revision::parse(&path.to_string_lossy(), revision, folder))
            }
            _ if is_git => Source::Git(Revision::parse(&written, revision, folder)),
            _ => Source::Path(path),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Source::Path(path) => path.display().to_string(),
            Source::StandardInput => "standard input".into(),
            Source::Git(revision) => revision.describe(),
            Source::Files(..) => "files sent through MCP".into(),
        }
    }

    /// Fails if there are none.
    pub fn read(&self, wanted: Wanted) -> Result<Vec<Candidate>> {
        let found = self.read_any(wanted)?;
        match wanted {
            _ if !found.is_empty() => Ok(found),
            Wanted::Skills => Err(self.error(&format!(
                "it holds no {MAIN_FILE}; to propose a plugin, leave out --into"
            ))),
            Wanted::Plugins => {
                Err(self.error("it holds no plugin; to propose a skill, name its root with --into"))
            }
        }
    }

    pub fn error(&self, problem: &str) -> crate::error::Error {
        Code::BadSource.because(format!("cannot propose {}: {problem}", self.describe()))
    }

    pub fn read_any(&self, wanted: Wanted) -> Result<Vec<Candidate>> {
        let limit = archive::MAX_UNPACKED_BYTES + 1;
        let candidates = match self {
            Source::Path(path) if path.is_dir() => candidates::in_folder(path, wanted),
            Source::Path(path) => {
                let bytes = fs::read_start(path, limit).context("read", path)?;
                from_bytes(bytes, Some(path), wanted)
            }
            Source::StandardInput => {
                let mut bytes = Vec::new();
                std::io::stdin()
                    .take(limit)
                    .read_to_end(&mut bytes)
                    .context("read", Path::new("standard input"))?;
                from_bytes(bytes, None, wanted)
            }
            Source::Files(name, files) => {
                candidates::in_members(files.clone(), Some(name.clone()), wanted)
            }
            Source::Git(revision) => from_git(revision, wanted),
        };
        candidates.map_err(|problem| self.error(&problem))
    }
}

fn from_git(revision: &Revision, wanted: Wanted) -> Result<Vec<Candidate>, String> {
    if revision.is_a_file() {
        let advice = "unpack the archive and name a folder in it";
        return Err(format!("--ref and --subdir are for repositories; {advice}"));
    }
    revision.read(wanted)
}

fn from_bytes(
    bytes: Vec<u8>,
    path: Option<&Path>,
    wanted: Wanted,
) -> Result<Vec<Candidate>, String> {
    let name = path.map(names::file_name).unwrap_or_default();
    if bytes.len() as u64 > archive::MAX_UNPACKED_BYTES {
        return Err("it is larger than the 256 MiB limit".into());
    }
    if archive::is_archive(&bytes) {
        let mut budget = archive::MAX_UNPACKED_BYTES;
        let members = archive::unpack(&name, &bytes, Keep::All, &mut budget)
            .map_err(|cause| format!("the archive cannot be unpacked: {cause}"))?;
        let stem = name.split('.').next().filter(|stem| !stem.is_empty());
        let found = candidates::in_members(members, stem.map(String::from), wanted)?;
        return Ok(found
            .into_iter()
            .map(candidates::without_apple_doubles)
            .collect());
    }
    if wanted == Wanted::Plugins {
        return Ok(Vec::new());
    }
    let is_archive_by_name = ["zip", "skill", "tar", "tgz", "gz", "xz", "bz2", "7z"]
        .contains(&item::content::extension(&name).as_str());
    if bytes.is_empty() || is_archive_by_name || !crate::text::looks_like_text(&bytes) {
        return Err(format!(
            "it is not a {MAIN_FILE}, or a zip, tar or tar.gz archive"
        ));
    }
    let folder = path
        .filter(|_| item::is_main_file(&name))
        .and_then(Path::parent);
    let snapshot = Snapshot::new(Entries::from([(
        MAIN_FILE.to_owned(),
        Entry::file(File::new(bytes, false)),
    )]));
    Ok(vec![Candidate {
        folder_name: folder.map(names::file_name),
        snapshot,
        is_lone_file: true,
        ..Candidate::default()
    }])
}
