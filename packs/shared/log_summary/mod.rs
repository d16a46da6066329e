//! Cutting a log down to what its reader needs: the faults, their context, the start and the end.
//!
//! It knows no runner's format, only the habits that runners share. Memory is bounded whatever the
//! size of the log.

mod choose;
mod failed;
mod kind;
mod marks;
mod scan;
mod tally;
mod verdict;

use std::io::{self, BufRead, Read};

use crate::shared::text::{clip, printable};
pub use failed::failed_tests;
pub use verdict::{Check, Verdict, Verdicts};

/// How much is read of each end of a very long line.
const LINE_END_BYTES: usize = 16 << 10;
const MAX_LINE_CHARS: usize = 320;

/// At most `budget` characters of a log, in its own order, with `…` for the lines left out.
/// For text in memory, pass `text.as_bytes()`.
pub(crate) fn summarise(mut log: impl BufRead, budget: usize) -> io::Result<String> {
    let mut scan = scan::Scan::default();
    let mut bytes = Vec::new();
    while read_line(&mut log, &mut bytes)? {
        let line = as_shown(&bytes);
        if !line.is_empty() {
            scan.push(line);
        }
    }
    Ok(choose::summarise(&scan, budget))
}

/// Reads a line, less its middle if it is very long, and returns whether there was one.
fn read_line(log: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    while log.take(LINE_END_BYTES as u64).read_until(b'\n', line)? > 0 && !line.ends_with(b"\n") {
        if line.len() > 2 * LINE_END_BYTES {
            line.drain(LINE_END_BYTES..line.len() - LINE_END_BYTES);
        }
    }
    Ok(!line.is_empty())
}

/// A line as a terminal would leave it: no colours, and only the last state of a progress bar.
fn as_shown(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii_end();
    let bytes = &bytes[memchr::memrchr(b'\r', bytes).map_or(0, |at| at + 1)..];
    let mut line = String::from_utf8_lossy(bytes).into_owned();
    if !bytes.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        let plain = strip_ansi_escapes::strip_str(line.replace('\t', "  "));
        line = printable(plain.trim_end());
    }
    if line.len() > MAX_LINE_CHARS {
        line = without_middle(&line);
    }
    line
}

/// Both ends of a long line, since `expected … but got …` has its point at the end.
fn without_middle(line: &str) -> String {
    let kept_end = MAX_LINE_CHARS / 3;
    let end = line
        .char_indices()
        .nth_back(kept_end)
        .map_or(0, |(at, _)| at);
    clip(&line[..end], MAX_LINE_CHARS - kept_end) + &line[end..]
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).fold(String::new(), |mut log, at| {
            writeln!(log, "{}", line(at)).unwrap();
            log
        })
    }

    #[test]
    fn a_short_log_is_kept_whole_as_a_terminal_shows_it() {
        let log = b"10%\r100%\r\n\x1b[31mred\x1b[0m\tcaf\xe9\n";
        assert_eq!(summarise(&log[..], 100).unwrap(), "100%\nred  caf\u{fffd}");
    }

    #[test]
    fn an_odd_line_stands_out_from_chatter_with_no_telling_word() {
        let chatter = numbered(500, |at| format!("ERROR-free batch {at} sent"));
        let log = format!("start\n{chatter}ledger is 4 short\n{chatter}end\n");
        let digest = summarise(log.as_bytes(), 300).unwrap();
        assert!(
            digest.starts_with("start") && digest.ends_with("end"),
            "{digest}"
        );
        assert!(digest.contains("ledger is 4 short"), "{digest}");
    }

    #[test]
    fn a_very_long_line_keeps_both_ends() {
        let log = format!("expected {} but got 7", "x".repeat(200_000));
        let digest = summarise(log.as_bytes(), 2_000).unwrap();
        assert!(digest.starts_with("expected x") && digest.ends_with("x but got 7"));
    }

    #[test]
    fn of_many_failures_the_first_is_shown_whole() {
        let names = numbered(200, |at| format!("test case_{at} ... FAILED"));
        let reports = numbered(200, |at| {
            format!(
                "---- case_{at} stdout ----\npanicked at src/a.rs:{at}:1:\n  left: {at}77\n right: {at}88"
            )
        });
        let digest = summarise(format!("{names}{reports}200 failed").as_bytes(), 2_000).unwrap();
        for part in [
            "case_0 ",
            "case_9 ",
            "src/a.rs:0:1",
            "left: 077",
            "right: 088",
            "200 failed",
        ] {
            assert!(digest.contains(part), "no {part} in {digest}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(4), failure_persistence: None, cases: 200, ..Default::default()
        })]

        #[test]
        fn any_log_fits_its_budget_and_is_safe_to_print(
            log in "(FAIL |error: |--> |a\\.rs:1|ok |é{200}|[ -~\n\r\x1b✓]){0,120}",
            budget in 0..600_usize,
        ) {
            let digest = summarise(log.as_bytes(), budget).unwrap();
            prop_assert!(digest.chars().count() <= budget);
            prop_assert_eq!(printable(&digest), digest);
        }
    }
}
