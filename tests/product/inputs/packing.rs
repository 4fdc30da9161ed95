//! Builds archives.

use std::ffi::OsStr;
use std::io::{Cursor, Read, Write};
use std::os::unix::ffi::OsStrExt;

use tar::EntryType;

pub fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default())
        .unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap().into_inner()
}

pub fn tar(members: &[(&[u8], EntryType, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, kind, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(*kind);
        header.set_mode(0o644);
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, OsStr::from_bytes(name), *content)
            .unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut packer = flate2::read::GzEncoder::new(bytes, Default::default());
    packer.read_to_end(&mut packed).unwrap();
    packed
}

/// A tar.gz of one file of zeros. Gzip streams can be joined, so one MiB is packed only once.
pub fn zeros(mebibytes: usize) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("zeros").unwrap();
    header.set_size((mebibytes as u64) << 20);
    header.set_cksum();
    [
        gzip(header.as_bytes()),
        gzip(&vec![0; 1 << 20]).repeat(mebibytes),
    ]
    .concat()
}
