//! Turns whatever can be proposed into snapshots: folders, lone files, standard input, archives
//! and git revisions. No link in any of them is followed.

mod git;
mod tree;

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Code, Doing, Result};
use crate::skill::{self, MAIN_FILE};
use crate::snapshot::{self, Entries, Entry, File, Keep, Links, Snapshot, archive};
use crate::sys::{Env, fs, names};
pub use git::{Revision, entries_of};

#[derive(Debug, Clone)]
pub enum Source {
    Path(PathBuf),
    StandardInput,
    Git(Revision),
    /// Files by path, sent in a message, and the name of the folder they are meant for.
    Files(String, Vec<(String, Entry)>),
}

/// One skill that a source holds.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The name of the folder it came in, if it came in one.
    pub folder_name: Option<String>,
    pub snapshot: Snapshot,
    /// Only a `SKILL.md`, which says nothing about the skill's other files.
    pub is_lone_file: bool,
    /// By-products, which are never installed.
    pub left_out: Vec<String>,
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
            || (!path.exists() && git::is_url(&written))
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

    pub fn read(&self) -> Result<Vec<Candidate>> {
        let limit = archive::MAX_UNPACKED_BYTES + 1;
        let candidates = match self {
            Source::Path(path) if path.is_dir() => from_folder(path),
            Source::Path(path) => {
                let bytes = fs::read_start(path, limit).doing("read", path)?;
                from_bytes(bytes, Some(path))
            }
            Source::StandardInput => {
                let mut bytes = Vec::new();
                std::io::stdin().take(limit).read_to_end(&mut bytes).doing("read", Path::new("standard input"))?;
                from_bytes(bytes, None)
            }
            Source::Files(name, files) => tree::skills_in(files.clone(), Some(name.clone())),
            Source::Git(revision) if revision.is_a_file() => Err("--ref and --subdir are for repositories; unpack the archive and name a folder in it".into()),
            Source::Git(revision) => revision.fetch().and_then(|members| tree::skills_in(members, revision.folder_name())),
        };
        match candidates {
            Ok(found) if found.is_empty() => Err(format!("it holds no {MAIN_FILE}")),
            other => other,
        }
        .map_err(|problem| {
            Code::BadSource.because(format!("cannot propose {}: {problem}", self.describe()))
        })
    }
}

fn from_folder(top: &Path) -> Result<Vec<Candidate>, String> {
    let mut candidates = Vec::new();
    let mut walk = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| fs::walk_error(error).to_string())?;
        let folder = entry.path();
        if entry.depth() > 0 && !entry.file_type().is_dir() {
            continue;
        }
        let is_main =
            |child: std::fs::DirEntry| skill::is_main_file(&child.file_name().to_string_lossy());
        let is_skill = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .any(is_main);
        if is_skill {
            let snapshot = snapshot::read(folder, Links::NeverFollow);
            let left_out = snapshot.surroundings.by_products.clone();
            let folder_name = Some(names::file_name(&fs::real_path(folder)));
            candidates.push(checked(Candidate {
                folder_name,
                snapshot,
                is_lone_file: false,
                left_out,
            })?);
        }
        if is_skill && entry.depth() == 0 {
            break;
        }
        if is_skill || (entry.depth() > 0 && tree::is_pruned(&names::file_name(folder))) {
            walk.skip_current_dir();
        }
    }
    Ok(candidates)
}

fn from_bytes(bytes: Vec<u8>, path: Option<&Path>) -> Result<Vec<Candidate>, String> {
    let name = path.map(names::file_name).unwrap_or_default();
    if bytes.len() as u64 > archive::MAX_UNPACKED_BYTES {
        return Err("it is larger than the 256 MiB limit".into());
    }
    if archive::is_archive(&bytes) {
        let members = archive::unpack(&name, &bytes, Keep::All, &mut {
            archive::MAX_UNPACKED_BYTES
        })
        .map_err(|cause| format!("the archive cannot be unpacked: {cause}"))?;
        return tree::skills_in(
            members,
            name.split('.')
                .next()
                .filter(|stem| !stem.is_empty())
                .map(String::from),
        );
    }
    let is_archive_by_name = ["zip", "skill", "tar", "tgz", "gz", "xz", "bz2", "7z"]
        .contains(&skill::content::extension(&name).as_str());
    if bytes.is_empty() || is_archive_by_name || !crate::text::looks_like_text(&bytes) {
        return Err(format!(
            "it is not a {MAIN_FILE}, or a zip, tar or tar.gz archive"
        ));
    }
    let folder = path
        .filter(|_| skill::is_main_file(&name))
        .and_then(Path::parent);
    let snapshot = Snapshot::new(Entries::from([(
        MAIN_FILE.to_owned(),
        Entry::file(File::new(bytes, false)),
    )]));
    Ok(vec![Candidate {
        folder_name: folder.map(names::file_name),
        snapshot,
        is_lone_file: true,
        left_out: Vec::new(),
    }])
}

/// A proposal must be whole, or what is installed would not be what was meant.
fn checked(candidate: Candidate) -> Result<Candidate, String> {
    if candidate.snapshot.entries().len() > snapshot::MAX_FILES {
        return Err(format!("it has more than {} files", snapshot::MAX_FILES));
    }
    match candidate
        .snapshot
        .gap()
        .or(skill::Skill::parse(&candidate.snapshot)
            .unreadable
            .map(|cause| format!("{MAIN_FILE}: {cause}")))
    {
        Some(problem) => Err(problem),
        None => Ok(candidate),
    }
}
