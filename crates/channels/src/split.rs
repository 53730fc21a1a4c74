//! Cutting Markdown into messages. A block of code that must be cut is closed, and opened again in the next.

use unicode_segmentation::UnicodeSegmentation;

use crate::Limits;

/// With its indent. A longer run is not taken for a fence, so that closing and opening one always fits.
const MAX_MARK_BYTES: usize = 24;
const MAX_LANGUAGE_BYTES: usize = 20;

#[derive(Clone, Copy)]
struct Fence<'a> {
    /// With its indent.
    mark: &'a str,
    language: &'a str,
}

impl<'a> Fence<'a> {
    /// The fence that `line` starts with, and what follows it.
    fn starting(line: &'a str) -> Option<(Self, &'a str)> {
        let bare = line.trim_start_matches(' ');
        let sign = bare.chars().next().filter(|sign| ['`', '~'].contains(sign))?;
        let info = bare.trim_start_matches(sign);
        let mark = &line[..line.len() - info.len()];
        let is_name = |word: &&str| word.len() <= MAX_LANGUAGE_BYTES && word.is_ascii();
        let language = info.split_whitespace().next().filter(is_name).unwrap_or_default();
        let is_fence = bare.len() - info.len() >= 3 && mark.len() <= MAX_MARK_BYTES && !info.contains('`');
        is_fence.then_some((Self { mark, language }, info.trim()))
    }

    /// Which block is open after `line`.
    fn after(open: Option<Self>, line: &'a str) -> Option<Self> {
        match (open, Self::starting(line)) {
            (Some(open), Some((fence, ""))) if fence.mark.trim().starts_with(open.mark.trim()) => None,
            (Some(open), _) => Some(open),
            (None, fence) => fence.map(|(fence, _)| fence),
        }
    }
}

/// The first `most` messages. A block that the text leaves open is closed too.
pub fn split(text: &str, limits: Limits, most: usize) -> Vec<String> {
    let cost = |text: &str| text.chars().map(limits.cost).sum::<usize>();
    let (mut parts, mut start, mut open) = (Vec::new(), 0, None::<Fence>);
    let filled = text.trim_end().len();
    while parts.len() < most && start < filled {
        let head = open.map(|fence| format!("{}{}\n", fence.mark, fence.language)).unwrap_or_default();
        let mut room = limits.length.saturating_sub(cost(&head) + MAX_MARK_BYTES + 1);
        let is_too_much =
            |(_, letter): &(usize, char)| room.checked_sub((limits.cost)(*letter)).map(|left| room = left).is_none();
        let furthest = text[start..].char_indices().find(is_too_much).map_or(text.len(), |(at, _)| start + at);
        let (end, still_open) = cut(text, start, furthest, open);
        let tail = still_open.map(|fence| format!("\n{}", fence.mark)).unwrap_or_default();
        let body = text[start..end].trim_end();
        if !body.is_empty() {
            parts.push(format!("{head}{body}{tail}"));
        }
        // A block that was cut just before its own end has been closed already.
        let next = text[end..].split_inclusive('\n').next().unwrap_or_default();
        let is_over = still_open.is_some() && text[..end].ends_with('\n') && Fence::after(still_open, next).is_none();
        (start, open) = if is_over { (end + next.len(), None) } else { (end, still_open) };
    }
    parts
}

/// The best end for a message that may reach to `furthest`, and the block that is open there.
fn cut<'a>(text: &'a str, start: usize, furthest: usize, mut open: Option<Fence<'a>>) -> (usize, Option<Fence<'a>>) {
    let (mut at, mut outside, mut inside) = (start, None, None);
    for line in text[start..].split_inclusive('\n') {
        if at + line.len() > furthest {
            break;
        }
        let (was_open, is_whole) = (open.is_some(), at == 0 || text[..at].ends_with('\n'));
        open = if is_whole { Fence::after(open, line) } else { open };
        at += line.len();
        match open {
            None => outside = Some(at),
            Some(_) if was_open => inside = Some(at),
            Some(_) => {}
        }
    }
    let is_far = |end: &usize| end - start >= (furthest - start) / 4;
    // `None` is less than any place, so this is a line of the block that is open now.
    let in_block = inside.filter(|_| inside > outside && open.is_some());
    match (outside.filter(is_far), in_block) {
        _ if furthest == text.len() => (furthest, open),
        (Some(end), _) => (end, None),
        (None, Some(end)) => (end, open),
        (None, None) => {
            let line = &text[at..furthest];
            let after_word = line.rfind(' ').map(|space| at + space + 1).filter(|end| open.is_none() && is_far(end));
            let before_last = line.grapheme_indices(true).next_back().map(|(last, _)| at + last).filter(is_far);
            (after_word.or(before_last).unwrap_or(furthest), open)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parts(text: &str, length: usize) -> Vec<String> {
        split(text, Limits { length, cost: char::len_utf16, pause: Default::default() }, usize::MAX)
    }

    #[test]
    fn a_block_that_fits_moves_whole_and_a_longer_one_is_opened_again() {
        let (prose, block) = ("word ".repeat(12), format!("```rust\n{}```", "let a = 1;\n".repeat(5)));
        assert_eq!(parts(&format!("{prose}\n{block}"), 100), [prose.trim_end(), &block]);

        let long = parts(&format!("````md\n```\n{}````\nafter", "a line of it\n".repeat(9)), 100);
        let block = |first: &str, lines| format!("````md\n{first}{}````", "a line of it\n".repeat(lines));
        assert_eq!(long, [block("```\n", 4), block("", 5), "after".into()]);
        assert_eq!(parts("```py\nx = ", 100), ["```py\nx =\n```"]);
        assert!(parts(" \n\n", 100).is_empty());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_is_lost_or_too_long_and_no_block_stays_open(
            lines in prop::collection::vec("```|```py|~~~~|  ```|[ab猫🦀 ]{0,30}|[ab🦀 ]{200,300}", 0..40),
            length in 100usize..300,
        ) {
            let text = lines.join("\n");
            let parts = parts(&text, length);
            let letters = |text: &str| text.matches(['a', 'b', '猫', '🦀']).collect::<String>();
            prop_assert_eq!(letters(&parts.concat()), letters(&text));
            for part in parts {
                prop_assert!(part.encode_utf16().count() <= length);
                prop_assert!(part.lines().fold(None, Fence::after).is_none(), "{}", part);
            }
        }
    }

    #[test]
    fn fuzzed_markdown_is_styled_and_fits() {
        let samples =
            ["# A **b _c_**\n> - `d` ![e](f)\n\n```rust\nfn 猫() {}\n```\nTitle\n===\n\n    code\n| a | b |\n"];
        let limits = Limits { length: 120, cost: char::len_utf8, pause: std::time::Duration::ZERO };
        plenum_testing::fuzz_text(&samples, |text| {
            crate::markup::runs(&crate::markup::without_pictures(text));
            assert!(split(text, limits, usize::MAX).iter().all(|part| part.len() <= limits.length));
        });
    }
}
