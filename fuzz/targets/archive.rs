//! A pack's archive. Random bytes never pass gzip's and tar's checksums, so the input is also read
//! as entries between backquotes: each is a tar type byte, a path, a line end and the content.
#![no_main]

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hookpack_registry::fuzzing::archive;
use tar::{EntryType, Header};

const SEPARATOR: u8 = b'`';

fn blocks(entry: &[u8]) -> Option<Vec<u8>> {
    let (&kind, rest) = entry.split_first()?;
    let mut halves = rest.splitn(2, |&byte| byte == b'\n');
    let (path, content) = (halves.next()?, halves.next()?);
    let mut header = Header::new_gnu();
    // Set as bytes, since `set_path` refuses the paths that matter here.
    let name = header.as_old_mut().name.get_mut(..path.len())?;
    name.copy_from_slice(path);
    header.set_entry_type(EntryType::new(kind));
    header.set_mode(0o644);
    header.set_size(content.len() as u64);
    header.set_cksum();
    let mut blocks = [header.as_bytes(), content].concat();
    blocks.resize(blocks.len().next_multiple_of(512), 0);
    Some(blocks)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    archive(input);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
    for entry in input.split(|&byte| byte == SEPARATOR).filter_map(blocks) {
        gzip.write_all(&entry).unwrap();
    }
    archive(&gzip.finish().unwrap());
});
