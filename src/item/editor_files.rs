//! The files that an editor keeps beside one that it has open.

use crate::snapshot::{self, Entry};
use crate::text::pattern;

/// Where vim and nano write the name of the open file, in a swap file's first block.
const NAME_FIELD: std::ops::Range<usize> = 108..1006;
/// Vim writes this number after that name.
const VIM_MAGIC: (usize, &[u8]) = (1008, b"3210");

/// The file that an editor has open, judging by another's name and content.
pub struct OpenFile {
    /// Its path in the skill.
    pub path: String,
    /// Its path as vim recorded it.
    pub recorded: Option<String>,
}

/// `None` unless this is a swap file of vim's or nano's, or a lock of Emacs's.
pub fn open_file(path: &str, entry: &Entry) -> Option<OpenFile> {
    let name = snapshot::base_name(path).strip_prefix('.')?;
    let beside = |name: &str| snapshot::join(snapshot::parent(path), name);
    if let Some(owner) = &entry.link {
        let is_lock =
            entry.file.is_none() && pattern!(r"^[^/]+@[^/]+\.[0-9]+(?::[0-9]+)?$").is_match(owner);
        let path = beside(name.strip_prefix('#').filter(|_| is_lock)?);
        return Some(OpenFile {
            path,
            recorded: None,
        });
    }
    let (stem, _) = name
        .rsplit_once('.')
        .filter(|(_, ending)| pattern!("^sw[a-p]$").is_match(ending))?;
    let bytes = entry
        .file
        .as_ref()
        .filter(|file| !file.executable)?
        .scannable()?;
    let recorded = bytes.get(NAME_FIELD)?.split(|byte| *byte == 0).next()?;
    let recorded = String::from_utf8_lossy(recorded).into_owned();
    let is_vims =
        bytes.starts_with(b"b0VIM ") && bytes.get(VIM_MAGIC.0..)?.starts_with(VIM_MAGIC.1);
    let is_nanos = bytes.starts_with(b"b0nano ") && bytes.len() == 1024;
    (recorded.ends_with(stem) && (is_vims || is_nanos)).then(|| OpenFile {
        path: beside(stem),
        recorded: is_vims.then_some(recorded),
    })
}
