//! Plenum's JSON: conversations as the protocol has them, and their files in Base64.

use std::collections::{BTreeMap, HashMap};

use base64::{Engine, prelude::BASE64_STANDARD};
use plenum_protocol::{Conversation, MAX_COLUMNS, Message, Problem, Status, hexadecimal};
use serde::{Deserialize, Serialize};

use crate::{Archive, Files, Flaw, parse, sha256};

pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Document<Item> {
    plenum: u32,
    conversations: Vec<Item>,
    #[serde(default)]
    files: BTreeMap<String, String>,
}

pub fn write(conversation: &Conversation, files: &Files) -> serde_json::Result<String> {
    let files = files.iter().map(|(blob, bytes)| (blob.clone(), BASE64_STANDARD.encode(bytes))).collect();
    Ok(serde_json::to_string_pretty(&Document { plenum: FORMAT, conversations: vec![conversation], files })? + "\n")
}

pub fn read(text: &str) -> Result<Archive, Flaw> {
    let Document { mut conversations, files: encoded, .. } = parse(text)?;
    let mut files = Files::new();
    for (blob, text) in encoded {
        let bytes = BASE64_STANDARD.decode(text).map_err(|error| Flaw::at(format!("files.{blob}"), error))?;
        let checksum = hexadecimal(sha256(&bytes));
        if checksum != blob {
            return Err(Flaw::at(format!("files.{blob}"), "the file does not match its checksum"));
        }
        files.insert(blob, bytes);
    }
    for (index, conversation) in conversations.iter_mut().enumerate() {
        check(conversation, &files)
            .map_err(|flaw| Flaw::at(format!("conversations[{index}].{}", flaw.place), flaw.detail))?;
        // A file may come from anyone, so it points no tools at a folder and grants nothing.
        for column in &mut conversation.outline.columns {
            (column.settings.assignment, column.settings.folder) = (Default::default(), None);
        }
        let answers = conversation.messages.iter_mut().filter_map(Message::answer_mut);
        for answer in answers.filter(|answer| answer.status == Status::Running) {
            (answer.status, answer.wait, answer.problem) = (Status::Interrupted, None, Some(Problem::Ended));
        }
    }
    Ok(Archive { conversations, files })
}

/// That it is a tree, and that all it refers to is in the file.
fn check(Conversation { outline, messages }: &Conversation, files: &Files) -> Result<(), Flaw> {
    let mut earlier = HashMap::new();
    for (index, message) in messages.iter().enumerate() {
        let detail = if message.conversation != outline.id {
            "it belongs to another conversation"
        } else if message.parent.is_some_and(|parent| !earlier.contains_key(&parent)) {
            "its parent is not among the messages before it"
        } else if message.files().any(|file| !files.contains_key(&file.blob)) {
            "its attachment is not among the files"
        } else if earlier.insert(message.id, message).is_some() {
            "an earlier message has the same id"
        } else {
            continue;
        };
        return Err(Flaw::at(format!("messages[{index}]"), detail));
    }
    let is_answer_to = |(prompt, answer)| {
        earlier.get(answer).is_some_and(|best| best.answer().is_some() && best.parent.as_ref() == Some(prompt))
    };
    if !(1..=MAX_COLUMNS).contains(&outline.columns.len()) {
        Err(Flaw::at("outline.columns", format!("there must be 1 to {MAX_COLUMNS}")))
    } else if outline.leaf.is_some_and(|leaf| !earlier.contains_key(&leaf)) {
        Err(Flaw::at("outline.leaf", "no message has this id"))
    } else if !outline.best.iter().all(is_answer_to) {
        Err(Flaw::at("outline.best", "it names something that is not an answer to its prompt"))
    } else {
        Ok(())
    }
}
