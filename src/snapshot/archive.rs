//! Unpacks zip, tar and gzip data in memory, within a budget. Names come back as written, and
//! nothing here touches the disk.

use std::io::{self, Cursor, Read};

use super::{Entry, File, MAX_FILES};
use crate::sys::names;

pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// Separates an archive's path from a path inside it: `kit.zip!/run.sh`.
pub const SEPARATOR: &str = "!/";

/// The file in the skill that a path leads into.
pub fn outermost(path: &str) -> &str {
    path.split(SEPARATOR).next().unwrap_or(path)
}

pub fn is_archive(bytes: &[u8]) -> bool {
    infer::archive::is_zip(bytes) || infer::archive::is_gz(bytes) || infer::archive::is_tar(bytes)
}

/// Every member but the folders. `budget` is the number of bytes that may still be unpacked.
pub fn unpack(name: &str, bytes: &[u8], budget: &mut u64) -> io::Result<Vec<(String, Entry)>> {
    if infer::archive::is_zip(bytes) {
        return unpack_zip(bytes, budget);
    }
    if !infer::archive::is_gz(bytes) {
        return unpack_tar(bytes, budget);
    }
    let inner = read_within(flate2::read::MultiGzDecoder::new(bytes), budget)?;
    if infer::archive::is_tar(&inner) {
        // The members are counted next; counting them twice would halve the limit.
        *budget += inner.len() as u64;
        return unpack_tar(&inner, budget);
    }
    let name = super::base_name(name).trim_end_matches(".gz");
    Ok(vec![(name.into(), Entry::file(File::new(inner, false)))])
}

/// The file at a path that may lead into archives.
pub fn open(snapshot: &super::Snapshot, path: &str) -> Option<File> {
    if let Some(file) = snapshot.file(path) {
        return Some(file.clone());
    }
    let (outer, inner) = path.rsplit_once(SEPARATOR)?;
    let members = unpack(outer, open(snapshot, outer)?.scannable()?, &mut {
        MAX_UNPACKED_BYTES
    })
    .ok()?;
    members.into_iter().find(|member| member.0 == inner)?.1.file
}

fn read_within(reader: impl Read, budget: &mut u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(*budget + 1).read_to_end(&mut bytes)?;
    spend(bytes.len() as u64, budget).map(|()| bytes)
}

fn spend(bytes: u64, budget: &mut u64) -> io::Result<()> {
    let left = budget.checked_sub(bytes);
    *budget = left.unwrap_or(0);
    left.map(drop)
        .ok_or_else(|| io::Error::other("it unpacks to more than the 256 MiB limit"))
}

fn check_count(count: usize) -> io::Result<()> {
    match count > MAX_FILES {
        true => Err(io::Error::other(format!(
            "it holds more than {MAX_FILES} files"
        ))),
        false => Ok(()),
    }
}

fn unpack_zip(bytes: &[u8], budget: &mut u64) -> io::Result<Vec<(String, Entry)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    check_count(archive.len())?;
    if archive.has_duplicate_names() {
        return Err(io::Error::other("it holds two files of the same name"));
    }
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        if member.is_dir() {
            continue;
        }
        // Some Windows tools write backslashes, though the format forbids them.
        let name = names::bytes_to_text(member.name()?.as_bytes()).replace('\\', "/");
        let (is_link, mode) = (member.is_symlink(), member.unix_mode().unwrap_or(0));
        let content = read_within(member, budget)?;
        members.push(match is_link {
            true => (name, Entry::link(names::bytes_to_text(&content))),
            false => (name, Entry::file(File::new(content, mode & 0o100 != 0))),
        });
    }
    Ok(members)
}

fn unpack_tar(bytes: &[u8], budget: &mut u64) -> io::Result<Vec<(String, Entry)>> {
    let mut members: Vec<(String, Entry)> = Vec::new();
    for member in tar::Archive::new(bytes).entries()? {
        let member = member?;
        let (kind, mode) = (
            member.header().entry_type(),
            member.header().mode().unwrap_or(0),
        );
        let name = names::bytes_to_text(&member.path_bytes());
        let target = names::bytes_to_text(&member.link_name_bytes().unwrap_or_default());
        let same_file = members
            .iter()
            .filter(|_| kind.is_hard_link())
            .find(|earlier| earlier.0 == target);
        let entry = match same_file {
            Some(earlier) => {
                // Each hard link becomes a file of its own once it is stored or installed.
                spend(earlier.1.file.as_ref().map_or(0, |file| file.size), budget)?;
                earlier.1.clone()
            }
            None if kind.is_dir() || kind.is_pax_global_extensions() => continue,
            None if kind.is_symlink() => Entry::link(target),
            None if kind.is_file() => {
                Entry::file(File::new(read_within(member, budget)?, mode & 0o100 != 0))
            }
            None => Entry {
                unread: Some("not a regular file".into()),
                ..Entry::default()
            },
        };
        members.push((name, entry));
        check_count(members.len())?;
    }
    Ok(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hard_links_count_against_the_budget() {
        let mut tar = tar::Builder::new(Vec::new());
        let mut header = tar::Header::new_ustar();
        header.set_size(100);
        tar.append_data(&mut header, "file", &[0; 100][..]).unwrap();
        header.set_size(0);
        header.set_entry_type(tar::EntryType::Link);
        tar.append_link(&mut header, "same", "file").unwrap();
        let bytes = tar.into_inner().unwrap();
        assert_eq!(unpack("a.tar", &bytes, &mut 200).unwrap().len(), 2);
        assert!(unpack("a.tar", &bytes, &mut 199).is_err());
    }
}
