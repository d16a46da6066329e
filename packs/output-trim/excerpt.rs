//! A log's first lines, the digest of its middle, and its last lines.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::shared::log_summary::summarise;

/// The start and the end each get one part in this many, however many errors compete with them.
const PARTS: usize = 6;

/// At most `budget` characters of a log, in bounded memory.
pub(super) fn excerpt(mut log: impl Read + Seek, budget: usize) -> io::Result<String> {
    let length = log.seek(SeekFrom::End(0))?;
    let edge = (length / 2).min((budget / PARTS) as u64);
    let (start, end) = (
        piece(&mut log, 0, edge)?,
        piece(&mut log, length - edge, edge)?,
    );
    // Each edge gives up its broken line, unless that is all it has.
    let line_end = memchr::memrchr(b'\n', &start);
    let start = &start[..line_end.map_or(start.len(), |at| at + 1)];
    let line_end = memchr::memchr(b'\n', end.trim_ascii_end());
    let end = &end[line_end.map_or(0, |at| at + 1)..];

    log.seek(SeekFrom::Start(start.len() as u64))?;
    let middle = BufReader::new(log.take(length - (start.len() + end.len()) as u64));
    let (start, end) = (summarise(start, budget / 3)?, summarise(end, budget / 3)?);
    let used = start.chars().count() + end.chars().count() + "\n\n".len();
    let middle = summarise(middle, budget.saturating_sub(used))?;
    Ok([start, middle, end].join("\n"))
}

fn piece(log: &mut (impl Read + Seek), from: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(from))?;
    log.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::excerpt;

    #[test]
    fn the_ends_survive_a_flood_of_errors() {
        let errors = (0..2000_u32).map(|n| format!("error: {} is missing\n", n.pow(2)));
        let log = format!("the start\n{}the end\n", errors.collect::<String>());
        let text = excerpt(Cursor::new(log), 1000).unwrap();
        assert!(
            text.starts_with("the start\n") && text.ends_with("\nthe end"),
            "{text}"
        );
    }

    #[test]
    fn one_endless_line_keeps_both_ends() {
        let log = format!("[first{}last]", ",0".repeat(100_000));
        let text = excerpt(Cursor::new(log), 1000).unwrap();
        assert!(
            text.starts_with("[first") && text.ends_with("last]"),
            "{text}"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(8),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_budget_holds(log in "(error: |[a-z]{1,30}|é|\t|\r|\n|\n){0,400}", budget in 50..900_usize) {
            prop_assert!(excerpt(Cursor::new(log), budget).unwrap().chars().count() <= budget);
        }
    }
}
