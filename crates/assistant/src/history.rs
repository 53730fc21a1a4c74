//! A conversation with its tool calls, in the one shape that the loop sends.

use std::collections::HashMap;

use plenum_protocol::{Channel, Content, Part, Speaker, TURN_TOKENS, Turn, hexadecimal};
use ring::digest::{Context, SHA256};

pub const NO_RESULT: &str = "This call was interrupted, and it is not known whether it took effect. \
    Check before you make it again.";

pub fn person_says(text: impl Into<String>) -> Turn {
    Turn { speaker: Speaker::Person, parts: vec![Part::text(text)] }
}

pub fn result(call_id: &str, text: impl Into<String>) -> Part {
    Content::ToolResult { call_id: call_id.to_owned(), text: text.into() }.into()
}

pub fn call_id(part: &Part) -> Option<&str> {
    if let Content::ToolCall { id, .. } = &part.content { Some(id) } else { None }
}

pub fn holds_results(turn: &Turn) -> bool {
    turn.parts.iter().any(|part| matches!(part.content, Content::ToolResult { .. }))
}

/// What the last turn asks, which follows the text of its attachments.
pub fn request_in(turns: &[Turn]) -> String {
    let mut parts = turns.last().into_iter().flat_map(|turn| &turn.parts).rev();
    parts.find_map(|part| part.on(Channel::Text)).unwrap_or_default().to_owned()
}

pub fn tokens(turn: &Turn) -> u64 {
    TURN_TOKENS + turn.parts.iter().map(Part::estimated_tokens).sum::<u64>()
}

/// Splits each stored answer into its rounds. Every call is followed by one result, in the order of the calls.
pub fn unfold(turns: Vec<Turn>) -> Vec<Turn> {
    let mut unfolded = Vec::new();
    for turn in turns {
        if turn.speaker == Speaker::Person {
            unfolded.push(turn);
            continue;
        }
        let (mut said, mut results) = (Vec::new(), HashMap::new());
        for part in turn.parts {
            match part.content {
                Content::ToolResult { call_id, text } => drop(results.insert(call_id, text)),
                Content::Text { ref text } if text.trim().is_empty() && part.opaque.is_none() => {}
                _ => {
                    if !results.is_empty() {
                        close_round(&mut unfolded, std::mem::take(&mut said), std::mem::take(&mut results));
                    }
                    said.push(part);
                }
            }
        }
        close_round(&mut unfolded, said, results);
    }
    unfolded
}

fn close_round(turns: &mut Vec<Turn>, said: Vec<Part>, mut results: HashMap<String, String>) {
    let answer = |id| result(id, results.remove(id).unwrap_or_else(|| NO_RESULT.to_owned()));
    let answers = said.iter().filter_map(call_id).map(answer).collect();
    let both = [Turn { speaker: Speaker::Agent, parts: said }, Turn { speaker: Speaker::Person, parts: answers }];
    turns.extend(both.into_iter().filter(|turn| !turn.parts.is_empty()));
}

/// Names these turns in the setting that `label` describes. It is the same for a round and for its stored form.
pub fn fingerprint(label: &str, turns: &[Turn]) -> String {
    let mut hash = Context::new(&SHA256);
    let texts = turns.iter().flat_map(|turn| &turn.parts).filter_map(|part| match &part.content {
        Content::Text { text } => Some(text.trim()).filter(|text| !text.is_empty()),
        Content::ToolCall { arguments, .. } => Some(arguments),
        Content::ToolResult { call_id, .. } => Some(call_id),
        Content::File(file) if !file.is_from_agent() => Some(&file.blob),
        Content::File(_) | Content::Reasoning { .. } | Content::Work(_) => None,
    });
    for text in [label].into_iter().chain(texts) {
        hash.update(&(text.len() as u64).to_le_bytes());
        hash.update(text.as_bytes());
    }
    hexadecimal(hash.finish())
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;

    fn part((kind, id): (u8, u8)) -> Part {
        match kind {
            0 => Content::ToolCall { id: id.to_string(), name: "read".into(), arguments: "{}".into() }.into(),
            1 => result(&id.to_string(), "read"),
            2 => Part::text("\n\n"),
            _ => Part::text("words"),
        }
    }

    proptest! {
        #![proptest_config(crate::checking::tests::seeded())]

        #[test]
        fn however_an_answer_was_cut_each_call_gets_its_result(parts in vec((0..4u8, 0..4u8).prop_map(part), 0..20)) {
            let turns = unfold(vec![Turn { speaker: Speaker::Agent, parts }]);
            let (mut open, mut rest) = (Vec::new(), turns.iter());
            while let Some(turn) = rest.next() {
                prop_assert!(!holds_results(turn));
                open.extend(turn.parts.iter().filter_map(call_id));
                for part in if open.is_empty() { &[][..] } else { &rest.next().unwrap().parts } {
                    let expected = open.remove(0);
                    let answers = matches!(&part.content, Content::ToolResult { call_id, .. } if call_id == expected);
                    prop_assert!(answers);
                }
                prop_assert!(open.is_empty());
            }
        }
    }
}
