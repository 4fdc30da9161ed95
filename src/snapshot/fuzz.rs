//! Fuzzes the unpacking of archives.

use std::io::{Cursor, Read, Write};

use super::{Keep, archive};
use crate::fuzz;

const BUDGET: u64 = 1 << 20;
const TEXT: &[u8] = b"---\nname: a\n---\nCount the words, the words, the words.\n";

fn zip(method: zip::CompressionMethod) -> Vec<u8> {
    let options = zip::write::SimpleFileOptions::default()
        .compression_method(method)
        .last_modified_time(zip::DateTime::default());
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("a/link", "SKILL.md", options).unwrap();
    zip.start_file("a/SKILL.md", options.large_file(true))
        .unwrap();
    zip.write_all(TEXT).unwrap();
    zip.finish().unwrap().into_inner()
}

fn tar() -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(TEXT.len() as u64);
    tar.append_data(&mut header, "a/SKILL.md", TEXT).unwrap();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Link);
    tar.append_link(&mut header, "long/".repeat(30) + "name", "a/SKILL.md")
        .unwrap();
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut packer = flate2::read::GzEncoder::new(bytes, Default::default());
    packer.read_to_end(&mut packed).unwrap();
    packed
}

/// Recomputes the checksums, or almost every mutated header would be rejected before it is parsed.
fn with_checksums(tar: &[u8]) -> Vec<u8> {
    let mut mended = tar.to_vec();
    for block in mended
        .chunks_exact_mut(512)
        .filter(|block| infer::archive::is_tar(block))
    {
        let mut header = tar::Header::from_byte_slice(block).clone();
        header.set_cksum();
        block.copy_from_slice(header.as_bytes());
    }
    mended
}

#[test]
fn fuzz_archives() {
    use zip::CompressionMethod::{Deflated, Stored};
    let seeds = [zip(Stored), zip(Deflated), tar(), gzip(&tar()), gzip(TEXT)];
    fuzz::bytes("archives", &seeds, |bytes, choice| {
        let mended = with_checksums(bytes);
        let bytes = if choice % 4 == 0 {
            gzip(&mended)
        } else {
            mended
        };
        let mut budget = BUDGET;
        let members = archive::unpack("a", &bytes, Keep::All, &mut budget).unwrap_or_default();
        let files = members.iter().filter_map(|(_, entry)| entry.file.as_ref());
        assert!(files.map(|file| file.size).sum::<u64>() <= BUDGET - budget);
    });
}
