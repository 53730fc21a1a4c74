//! A skill as a model is shown it.

use std::collections::BTreeSet;

use plenum_protocol::{Skill, SkillProblem, estimate_tokens, fenced};

use crate::{Document, check::mentioned_files};

/// For all the files that go with a prompt.
const MAX_FILE_TOKENS: u64 = 8000;

/// An estimate, since each model counts its own way.
pub fn tokens(text: &str) -> u64 {
    estimate_tokens(text)
}

/// The text to add to a system prompt. A model in a chat cannot open files, so those that the prompt names come along.
pub fn apply(skill: &Skill) -> Result<String, SkillProblem> {
    let document = Document::read(skill.main());
    document.flaw().cloned().map_or(Ok(()), Err)?;
    let mut text = document.body.trim().to_owned();
    if text.is_empty() {
        return Err(SkillProblem::SkillPromptEmpty);
    }
    let (mut left, mut seen) = (MAX_FILE_TOKENS, BTreeSet::from([Skill::MAIN.to_owned()]));
    for (_, path) in mentioned_files(document.body) {
        let Some(file) = skill.text(&path).filter(|_| seen.insert(path.clone())) else { continue };
        if let Some(rest) = left.checked_sub(tokens(file)) {
            left = rest;
            text += &format!("\n\nThe file {path}:\n{}", fenced("", file.trim_end()));
        } else {
            text += &format!("\n\nThe file {path} is too long to be shown here.");
        }
    }
    Ok(text.replace("\r\n", "\n"))
}
