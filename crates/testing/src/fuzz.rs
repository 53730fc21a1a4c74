//! Feeds a parser damaged copies of valid input, and arbitrary bytes. The seed is fixed, so a failure comes again.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search. `PLENUM_FUZZ_REPEAT` lets a piece be repeated that often,
//! which shows time that grows faster than the input: slow cases are then printed.

use std::{env, fs, ops::Range, thread, time::Instant};

use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{RngSeed, TestRunner, contextualize_config},
};
use serde_json::{Deserializer, Value};

const CASES: u32 = 200;
const USUAL_REPEAT: usize = 20;
const SLOW_MILLISECONDS: u128 = 1000;
const MARKS: &str = "\n\r\t\0 \"'`\\{}[]()<>:,#*_-|&!%$@/.=~é猫🦀İ\u{301}\u{a0}\u{85}\u{2028}\u{feff}";
const ODD_VALUES: [&str; 12] = [
    "null",
    "0",
    "-1",
    "0.5",
    "1e308",
    "4294967295",
    "18446744073709551615",
    "true",
    "\"\"",
    "\"猫\\ud83d\\ude00\"",
    "[[]]",
    "{}",
];

/// Panics with the smallest input for which `parse` does.
pub fn fuzz(samples: &[impl AsRef<[u8]>], parse: impl Fn(&[u8])) {
    let asked_repeat = env::var("PLENUM_FUZZ_REPEAT").ok().map(|count| count.parse().expect("a number"));
    let damage = (any::<Index>(), vec(any::<Edit>(), 0..5)).prop_map(|(sample, edits)| {
        let mut bytes = sample.get(samples).as_ref().to_vec();
        let mut repeat = asked_repeat.unwrap_or(USUAL_REPEAT);
        edits.iter().for_each(|edit| apply(edit, &mut bytes, &mut repeat));
        bytes
    });
    let inputs = prop_oneof![1 => vec(any::<u8>(), 0..64), 9 => damage];
    // A hang or an overflow of the stack leaves no other trace.
    let trace = env::temp_dir().join(format!("fuzz-{}", thread::current().name().unwrap_or_default()));
    let attempt = |bytes: &[u8]| {
        if asked_repeat.is_none() {
            return parse(bytes);
        }
        fs::write(&trace, bytes).expect("a temporary file");
        let began = Instant::now();
        parse(bytes);
        if began.elapsed().as_millis() > SLOW_MILLISECONDS {
            eprintln!("{:?} for {} bytes: {:.400}", began.elapsed(), bytes.len(), bytes.escape_ascii().to_string());
        }
    };
    let rng_seed = RngSeed::Fixed(1);
    let config = ProptestConfig { cases: CASES, rng_seed, failure_persistence: None, ..Default::default() };
    let outcome = TestRunner::new(contextualize_config(config)).run(&inputs.prop_map(Input), |Input(bytes)| {
        attempt(&bytes);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// The same, for a parser that is only ever given text.
pub fn fuzz_text(samples: &[&str], parse: impl Fn(&str)) {
    fuzz(samples, |bytes| parse(&String::from_utf8_lossy(bytes)));
}

/// The same, for one that is only ever given JSON that parses.
pub fn fuzz_json(samples: &[Value], parse: impl Fn(&Value)) {
    let samples = Vec::from_iter(samples.iter().map(Value::to_string));
    fuzz(&samples, |bytes| serde_json::from_slice(bytes).iter().for_each(&parse));
}

struct Input(Vec<u8>);

impl std::fmt::Debug for Input {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:.2000}", self.0.escape_ascii().to_string())
    }
}

/// What is done, where, to how many bytes, and a choice that each kind makes its own use of.
type Edit = (u8, Index, Index, Index);

fn apply((kind, place, length, choice): &Edit, bytes: &mut Vec<u8>, repeat: &mut usize) {
    let start = place.index(bytes.len() + 1);
    let piece = start..bytes.len().min(start + 1 + length.index(12));
    let mark = choice.get(&Vec::from_iter(MARKS.chars())).to_string().into_bytes();
    let (old, new) = match kind % 10 {
        0 => (piece, Vec::new()),
        1 => (start..bytes.len(), Vec::new()),
        2 => (start..piece.end.min(start + 1), vec![choice.index(256) as u8]),
        3 | 4 => (start..start, mark),
        5 => (choice.index(bytes.len() + 1)..choice.index(bytes.len() + 1), bytes[piece].to_vec()),
        // Only the first is long, so that the size stays in proportion.
        6 => (start..start, bytes[piece].repeat(std::mem::replace(repeat, 2))),
        7 => (start..start, mark.repeat(std::mem::replace(repeat, 2))),
        _ => (value_after(bytes, start).unwrap_or(piece), choice.get(&ODD_VALUES).as_bytes().to_vec()),
    };
    bytes.splice(old, new);
}

/// Changing a whole value keeps JSON readable, so that the code behind its parser is reached.
fn value_after(bytes: &[u8], place: usize) -> Option<Range<usize>> {
    let start = place + bytes[place..].iter().position(|byte| *byte == b':')? + 1;
    let mut values = Deserializer::from_slice(&bytes[start..]).into_iter::<Value>();
    values.next()?.ok()?;
    Some(start..start + values.byte_offset())
}
