use std::{
    collections::HashSet,
    io::{Cursor, Write},
};

use plenum_protocol::{HistoryProblem, Message};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Map, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{SAMPLE, flaw, read};

fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_chat_keeps_its_branches_and_only_what_its_user_saw() {
    let [cats, untitled] = &read(SAMPLE).unwrap().conversations[..] else {
        panic!("the empty chat should be left out")
    };
    let texts: Vec<_> = cats.messages.iter().map(Message::text).collect();
    let cited = "In Istanbul. ([Cats](https://cats.test)) Old and 【plain】.";
    assert_eq!(
        texts,
        ["Où vivent les 猫?", cited, "[File not imported: tabby.png]\n\nAnd this one?", "A tabby.", "Everywhere."]
    );
    let ids: Vec<_> = cats.messages.iter().map(|message| Some(message.id)).collect();
    let parents: Vec<_> = cats.messages.iter().map(|message| message.parent).collect();
    assert_eq!(parents, [None, ids[0], ids[1], ids[2], ids[0]]);
    assert_eq!(cats.outline.leaf, ids[3]);
    assert_eq!(cats.messages[1].reasoning(), "I should search.");
    assert_eq!(cats.messages[1].answer().unwrap().agent.as_str(), "chatgpt/o3");
    assert_eq!(cats.messages[0].created_at.to_string(), "2023-11-14T22:13:21.25Z");
    assert!(untitled.outline.archived && untitled.messages[0].id != cats.messages[0].id);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let marked = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let packed =
        zipped(&[("user.json", "{"), ("export/conversations.json", SAMPLE), ("shared_conversations.json", "[1]")]);
    let split = zipped(&[("conversations-000.json", "[]"), ("conversations-001.json", SAMPLE)]);
    let in_milliseconds = SAMPLE.replace("1700000001.25", "1700000001250").into_bytes();
    for bytes in [marked.into_bytes(), in_milliseconds, wide, packed, split, include_bytes!("deflated.zip").to_vec()] {
        assert_eq!(read(bytes), read(SAMPLE));
    }
}

#[test]
fn half_an_emoji_is_no_reason_to_refuse() {
    let cut = SAMPLE.replace("\"Cats\"", r#""\ud83d\ude00 \\ud83d \ud83d""#);
    assert_eq!(read(cut).unwrap().conversations[0].outline.title, "😀 \\ud83d \u{fffd}");
}

#[test]
fn a_refusal_names_the_place() {
    assert!(
        flaw(SAMPLE.replace("\"tool\"", "\"Tool\"")).starts_with("[0].mapping.result.message.author.role: unknown")
    );
    assert!(flaw(&SAMPLE[..SAMPLE.len() - 9]).contains("EOF"));
    assert_eq!(flaw(SAMPLE.replace("\"missing\"", "\"q1\"")), "[1].mapping.q1: its parents form a loop");
    assert_eq!(flaw(b"[\n\"caf\xe9\"]"), "line 2: it is not UTF-8 text");
    assert!(flaw(r#"[{"chat_messages": []}]"#).starts_with("[0]: missing field `mapping`"));

    let mut packed = zipped(&[("conversations.json", SAMPLE)]);
    assert!(flaw(&packed[..500]).starts_with("its list of files"));
    let checksum = packed.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 16;
    packed[checksum] ^= 1;
    assert_eq!(flaw(packed), "conversations.json: it does not match its checksum");

    for other in [&b""[..], b"<html>", b"\x89PNG\0", b"{\"name\": 1}", &zipped(&[("notes.txt", "")])] {
        assert!(matches!(read(other), Err(HistoryProblem::ImportUnknown { .. })));
    }
    assert!(matches!(read(r#"{"plenum": 2, "conversations": 0}"#), Err(HistoryProblem::FromNewerPlenum { .. })));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_tree_keeps_each_shown_text_once_and_parents_first(nodes in prop::collection::vec((0..99_usize, 0..4_usize), 1..30)) {
        let role = |kind: usize| ["user", "assistant", "tool", "system"][kind];
        let mapping = Map::from_iter(nodes.iter().enumerate().map(|(index, (parent, kind))| {
            let message = json!({"author": {"role": role(*kind)}, "content": {"parts": [format!("<{index}>")]}});
            (index.to_string(), json!({"parent": parent.checked_rem(index).map(|at| at.to_string()), "message": message}))
        }));
        let archive = read(json!([{"mapping": mapping}]).to_string()).unwrap();
        let (mut seen, mut text) = (HashSet::new(), String::new());
        for message in archive.conversations.iter().flat_map(|conversation| &conversation.messages) {
            prop_assert!(message.parent.is_none_or(|parent| seen.contains(&parent)) && seen.insert(message.id));
            text += &message.text();
        }
        for (index, (_, kind)) in nodes.iter().enumerate() {
            prop_assert_eq!(text.matches(&format!("<{index}>")).count(), usize::from(*kind < 2));
        }
    }

    #[test]
    fn no_mix_of_markers_and_escapes_panics(text in r#"(\\ue20[0-3]|\\ud83d|\\ude00|\\\\|\\|【|†|】|entity|é){0,9}"#) {
        drop(read(SAMPLE.replace("Everywhere.", &text)));
    }
}

#[test]
fn fuzzed_exports_are_imported_or_refused() {
    plenum_testing::fuzz(&[SAMPLE.into(), zipped(&[("conversations.json", SAMPLE)])], |bytes| drop(read(bytes)));
}
