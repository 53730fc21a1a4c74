//! What counts as the same word. The index, the query and the highlights all go by this.
//!
//! Case, accents and compatibility forms are folded away. Scripts without spaces are indexed as overlapping pairs.

use std::{collections::BTreeSet, iter, ops::Range};

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// The index holds only this much of a word.
const MAX_TERM_LETTERS: usize = 40;

/// More than any query has. Each letter that is held takes 20 bytes, and an answer may be one word of 32 MB.
const MAX_HELD_LETTERS: usize = 4096;

/// A run of letters of one kind, folded.
#[derive(Default)]
pub struct Word {
    letters: Vec<char>,
    /// Where in the text each letter came from.
    sources: Vec<Range<usize>>,
    is_unspaced: bool,
}

/// Thai and its neighbours, CJK, Hangul (whose particles join their nouns) and emoji.
fn is_unspaced(letter: char) -> bool {
    let is_script = matches!(letter as u32,
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1100..=0x11FF | 0x1780..=0x17FF | 0x2E80..=0xA4CF
        | 0xAC00..=0xD7FF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF);
    (is_script && letter.is_alphanumeric()) || matches!(letter as u32, 0x2600..=0x27BF | 0x1F300..=0x1FAFF)
}

/// Accents, Hebrew and Arabic vowel points, the soft hyphen and variation selectors.
fn is_ignored(sign: char) -> bool {
    matches!(sign as u32, 0xAD | 0x0300..=0x036F | 0x05B0..=0x05BD | 0x064B..=0x065F | 0xFE00..=0xFE0F)
}

/// Whether it makes one letter with the sign before it, as a kana's voicing mark and a Hangul vowel do.
fn joins(sign: char) -> bool {
    is_ignored(sign) || matches!(sign as u32, 0x1160..=0x11FF | 0x3099 | 0x309A | 0xFF9E | 0xFF9F)
}

fn fold(cluster: &str, mut emit: impl FnMut(char)) {
    if let [byte] = cluster.as_bytes() {
        return emit(byte.to_ascii_lowercase().into());
    }
    let apart = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(cluster.chars());
    let bare = apart.flat_map(char::to_lowercase).filter(|sign| !is_ignored(*sign));
    for letter in ComposingNormalizerBorrowed::new_nfc().normalize_iter(bare) {
        // Unicode does not take these apart, but people type them so.
        match letter {
            'ß' => "ss".chars().for_each(&mut emit),
            'æ' => "ae".chars().for_each(&mut emit),
            'œ' => "oe".chars().for_each(&mut emit),
            'ς' => emit('σ'),
            'ø' => emit('o'),
            'ł' => emit('l'),
            'đ' => emit('d'),
            'ı' => emit('i'),
            other => emit(other),
        }
    }
}

/// Shows `visit` each word in turn, for as long as it returns true.
fn each_word(text: &str, mut visit: impl FnMut(&Word) -> bool) {
    let ends = text.char_indices().skip(1).filter(|(_, sign)| !joins(*sign)).map(|(at, _)| at);
    let (mut word, mut start, mut goes_on) = (Word::default(), 0, true);
    for end in ends.chain([text.len()]) {
        fold(&text[start..end], |letter| {
            let is_unspaced = !letter.is_ascii() && is_unspaced(letter);
            let is_letter = is_unspaced || letter.is_alphanumeric();
            if !word.letters.is_empty() && (!is_letter || is_unspaced != word.is_unspaced) {
                goes_on = goes_on && visit(&word);
                word.letters.clear();
                word.sources.clear();
            }
            if is_letter && (is_unspaced || word.letters.len() < MAX_HELD_LETTERS) {
                word.is_unspaced = is_unspaced;
                word.letters.push(letter);
                word.sources.push(start..end);
            }
        });
        if !goes_on {
            return;
        }
        start = end;
    }
    if !word.letters.is_empty() {
        visit(&word);
    }
}

impl Word {
    /// Every letter of an unspaced word starts a term, so that one letter alone is found as a prefix.
    fn terms(&self) -> impl Iterator<Item = String> {
        let (count, length) = if self.is_unspaced { (self.letters.len(), 2) } else { (1, MAX_TERM_LETTERS) };
        (0..count).map(move |start| self.letters[start..].iter().take(length).collect())
    }
}

/// What the index holds for `text`: each term once, with spaces between.
pub fn terms(text: &str) -> String {
    let mut terms = BTreeSet::new();
    each_word(text, |word| {
        terms.extend(word.terms());
        true
    });
    Vec::from_iter(terms).join(" ")
}

/// What was typed. A text matches if it has every word: at the start of one of its own, or anywhere if unspaced.
pub struct Query {
    words: BTreeSet<Vec<char>>,
    /// A text that matches has a term that starts with each of these. They hold no ASCII punctuation.
    pub prefixes: BTreeSet<String>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let (mut words, mut prefixes) = (BTreeSet::new(), BTreeSet::new());
        each_word(text, |word| {
            prefixes.extend(word.terms().take(word.letters.len().max(2) - 1));
            words.insert(word.letters.clone());
            true
        });
        Self { words, prefixes }
    }

    /// The byte ranges that match within `reach` bytes of the first, in order and apart. `None` if a word is missing.
    pub fn find(&self, text: &str, reach: usize) -> Option<Vec<Range<usize>>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        let mut missing: Vec<_> = self.words.iter().collect();
        each_word(text, |word| {
            let is_near = |ranges: &[Range<usize>], at| ranges.first().is_none_or(|first| at < first.start + reach);
            for start in 0..if word.is_unspaced { word.letters.len() } else { 1 } {
                for wanted in self.words.iter().filter(|wanted| word.letters[start..].starts_with(wanted)) {
                    missing.retain(|other| *other != wanted);
                    let found = word.sources[start].start..word.sources[start + wanted.len() - 1].end;
                    let is_wanted = is_near(&ranges, found.start);
                    match ranges.last_mut() {
                        Some(last) if is_wanted && found.start <= last.end => last.end = last.end.max(found.end),
                        _ => ranges.extend(iter::once(found).filter(|_| is_wanted)),
                    }
                }
            }
            !missing.is_empty() || is_near(&ranges, word.sources[0].start)
        });
        missing.is_empty().then_some(ranges)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn is_indexed_for(query: &Query, text: &str) -> bool {
        query.prefixes.iter().all(|prefix| terms(text).split(' ').any(|term| term.starts_with(prefix)))
    }

    #[track_caller]
    fn check(text: &str, typed: &str, expected: &[&str]) {
        let query = Query::new(typed);
        let found: Vec<_> = query.find(text, 100).into_iter().flatten().map(|range| &text[range]).collect();
        assert_eq!(found, expected);
        assert!(expected.is_empty() || is_indexed_for(&query, text));
    }

    #[test]
    fn case_accents_and_forms_do_not_matter() {
        check("Un ÉTÉ chaud", "ete", &["ÉTÉ"]);
        check("cafe\u{301} noir", "CAFÉ", &["cafe\u{301}"]);
        check("Ёжик в тумане", "ежик ТУМАН", &["Ёжик", "туман"]);
        check("Straße in Łódź", "strasse lodz", &["Straße", "Łódź"]);
        check("ＲＵＳＴ ｶﾞｲﾄﾞ", "rust ガイド", &["ＲＵＳＴ", "ｶﾞｲﾄﾞ"]);
        check("İstanbul", "ist", &["İst"]);
    }

    #[test]
    fn a_word_matches_at_its_start_and_every_word_must() {
        check("parse the parser", "pars", &["pars", "pars"]);
        check("sparse", "pars", &[]);
        check("one two", "one three", &[]);
    }

    #[test]
    fn unspaced_text_matches_anywhere_down_to_one_letter() {
        check("我喜欢黑猫。", "猫", &["猫"]);
        check("我喜欢黑猫。", "喜欢", &["喜欢"]);
        check("用Rust写东京都の地図", "rust 京都の", &["Rust", "京都の"]);
        check("东京 京都", "东京都", &[]);
        check("고양이가 좋다", "고양이", &["고양이"]);
        check("がっこう", "か", &[]);
        check("crab🦀!", "🦀", &["🦀"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_index_never_misses_a_match(text in "[abÉß猫犬が\u{301}\u{3099}½ \"*]{0,12}|\\PC{0,30}", typed in "[abe猫犬 ]{1,3}") {
            for query in [Query::new(&typed), Query::new(&text)] {
                let Some(ranges) = query.find(&text, 20) else { continue };
                prop_assert!(is_indexed_for(&query, &text));
                prop_assert!(ranges.iter().all(|range| text.get(range.clone()).is_some()));
                prop_assert!(ranges.is_sorted_by(|one, next| one.end < next.start));
            }
            prop_assert!(Query::new(&text).find(&text, 20).is_some());
        }
    }

    #[test]
    fn only_the_start_of_an_endless_word_is_held() {
        let mut lengths = Vec::new();
        each_word(&format!("{} end", "x".repeat(10_000)), |word| {
            lengths.push(word.letters.len());
            true
        });
        assert_eq!(lengths, [MAX_HELD_LETTERS, 3]);
    }
}
