//! Unpacks zip, tar and gzip data in memory, within a budget. Names come back as written, and
//! nothing here touches the disk.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use super::{Entry, File, Keep, MAX_FILES};
use crate::sys::names;

pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// Linux's path limit. Names are bounded because each is repeated in the paths nested below it.
const MAX_NAME_BYTES: usize = 4096;
const TAR_HEADER_BYTES: u64 = 512;
/// Separates an archive's path from a path inside it: `kit.zip!/run.sh`.
pub const SEPARATOR: &str = "!/";

/// The outermost archive in a path: `kit.zip` for `kit.zip!/run.sh`. A plain path is its own.
pub fn outermost(path: &str) -> &str {
    path.split(SEPARATOR).next().unwrap_or(path)
}

pub fn is_archive(bytes: &[u8]) -> bool {
    infer::archive::is_zip(bytes) || infer::archive::is_gz(bytes) || infer::archive::is_tar(bytes)
}

/// Every member but the folders. `budget` is the number of bytes that may still be unpacked.
pub fn unpack(
    name: &str,
    bytes: &[u8],
    keep: Keep,
    budget: &mut u64,
) -> io::Result<Vec<(String, Entry)>> {
    if infer::archive::is_zip(bytes) {
        return unpack_zip(bytes, keep, budget);
    }
    if !infer::archive::is_gz(bytes) {
        return unpack_tar(bytes, keep, budget);
    }
    let mut left = *budget;
    let members = unpack_gzip(name, bytes, keep, &mut left, budget);
    // The stream and its members are the same bytes, so only the larger of the two counts.
    *budget = left.min(*budget);
    members
}

fn unpack_gzip(
    name: &str,
    bytes: &[u8],
    keep: Keep,
    stream_budget: &mut u64,
    member_budget: &mut u64,
) -> io::Result<Vec<(String, Entry)>> {
    let mut stream = LimitedReader(flate2::read::MultiGzDecoder::new(bytes), stream_budget);
    let mut start = Vec::new();
    stream
        .by_ref()
        .take(TAR_HEADER_BYTES)
        .read_to_end(&mut start)?;
    let mut whole = start.chain(stream);
    if !infer::archive::is_tar(&start) {
        let name = super::base_name(name).trim_end_matches(".gz");
        let file = File::read(whole, 0, false, keep)?;
        return Ok(vec![(name.into(), Entry::file(file))]);
    }
    let members = unpack_tar(&mut whole, keep, member_budget)?;
    // The checksum is at the very end.
    io::copy(&mut whole, &mut io::sink())?;
    Ok(members)
}

/// The file at a path that may lead into archives.
pub fn open(snapshot: &super::Snapshot, path: &str) -> Option<File> {
    if let Some(file) = snapshot.file(path) {
        return Some(file.clone());
    }
    let (outer, inner) = path.rsplit_once(SEPARATOR)?;
    let (holder, mut budget) = (open(snapshot, outer)?, MAX_UNPACKED_BYTES);
    let members = unpack(outer, holder.scannable()?, Keep::Scannable, &mut budget).ok()?;
    members.into_iter().find(|member| member.0 == inner)?.1.file
}

/// A reader that takes what it yields from a budget, and fails when that is spent.
struct LimitedReader<'b, R>(R, &'b mut u64);

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        spend(count as u64, self.1).map(|()| count)
    }
}

fn read_member(
    content: impl Read,
    claimed_size: u64,
    mode: u32,
    keep: Keep,
    budget: &mut u64,
) -> io::Result<Entry> {
    // The header's size may be false, but if it is over the budget there is no need to unpack.
    spend(claimed_size, &mut budget.clone())?;
    let is_executable = crate::sys::platform::HAS_EXECUTE_BIT && mode & 0o100 != 0;
    File::read(
        LimitedReader(content, budget),
        claimed_size,
        is_executable,
        keep,
    )
    .map(Entry::file)
}

fn name_of(bytes: &[u8]) -> io::Result<String> {
    match bytes.len() > MAX_NAME_BYTES {
        true => Err(io::Error::other("it holds a name of more than 4 KiB")),
        false => Ok(names::bytes_to_text(bytes)),
    }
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

fn unpack_zip(bytes: &[u8], keep: Keep, budget: &mut u64) -> io::Result<Vec<(String, Entry)>> {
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
        let name = name_of(member.name()?.as_bytes())?.replace('\\', "/");
        let (is_link, mode) = (member.is_symlink(), member.unix_mode().unwrap_or(0));
        let size = member.size();
        let entry = if is_link {
            let mut target = Vec::new();
            let mut content = LimitedReader(member, &mut *budget).take(MAX_NAME_BYTES as u64 + 1);
            content.read_to_end(&mut target)?;
            Entry::link(name_of(&target)?)
        } else {
            read_member(member, size, mode, keep, budget)?
        };
        members.push((name, entry));
    }
    Ok(members)
}

fn unpack_tar(stream: impl Read, keep: Keep, budget: &mut u64) -> io::Result<Vec<(String, Entry)>> {
    let mut members: Vec<(String, Entry)> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for member in tar::Archive::new(stream).entries()? {
        let member = member?;
        let kind = member.header().entry_type();
        let mode = member.header().mode().unwrap_or(0);
        let name = name_of(&member.path_bytes())?;
        let target = name_of(&member.link_name_bytes().unwrap_or_default())?;
        let same_file = positions.get(&target).filter(|_| kind.is_hard_link());
        let entry = match same_file.map(|position| &members[*position]) {
            Some(earlier) => {
                // Each hard link becomes a file of its own once it is stored or installed.
                spend(earlier.1.file.as_ref().map_or(0, |file| file.size), budget)?;
                earlier.1.clone()
            }
            None if kind.is_dir() || kind.is_pax_global_extensions() => continue,
            None if kind.is_symlink() => Entry::link(target),
            None if kind.is_file() => {
                let size = member.size();
                read_member(member, size, mode, keep, budget)?
            }
            None => Entry {
                unread: Some("not a regular file".into()),
                ..Entry::default()
            },
        };
        positions.entry(name.clone()).or_insert(members.len());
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
        assert_eq!(
            unpack("a.tar", &bytes, Keep::All, &mut 200).unwrap().len(),
            2
        );
        assert!(unpack("a.tar", &bytes, Keep::All, &mut 199).is_err());
    }

    #[test]
    fn padding_in_a_compressed_tar_counts_against_the_budget() {
        let mut tar = tar::Builder::new(Vec::new());
        let mut header = tar::Header::new_ustar();
        header.set_size(1);
        tar.append_data(&mut header, "file", &b"x"[..]).unwrap();
        let mut padded = tar.into_inner().unwrap();
        padded.resize(9000, 0);
        let mut packed = Vec::new();
        let mut packer = flate2::read::GzEncoder::new(&padded[..], Default::default());
        packer.read_to_end(&mut packed).unwrap();

        let mut budget = 10_000;
        assert!(unpack("a.tgz", &packed, Keep::All, &mut budget).is_ok());
        assert_eq!(budget, 1000);
    }
}
