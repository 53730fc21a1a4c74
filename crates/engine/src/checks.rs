//! Checks on what clients send, shared by the features.

use std::collections::HashSet;

use plenum_protocol::{
    AgentName, AgentSettings, Attachment, Column, FileProblem, MAX_COLUMNS, MIN_COLUMNS, Message, Outline, Problem,
    RunKind,
};

pub const MEGABYTE: usize = 1 << 20;
const MAX_TEXT_MEGABYTES: usize = 16;
pub const MAX_NAME_CHARACTERS: usize = 200;
const TITLE_CHARACTERS: usize = 80;

pub fn text_size(bytes: usize) -> Result<(), Problem> {
    let fits = bytes <= MAX_TEXT_MEGABYTES * MEGABYTE;
    fits.then_some(()).ok_or(Problem::TextTooLarge { limit_megabytes: MAX_TEXT_MEGABYTES })
}

pub fn prompt(text: &str) -> Result<(), Problem> {
    if text.trim().is_empty() { Err(Problem::EmptyPrompt) } else { text_size(text.len()) }
}

pub fn kind(outline: &Outline, wanted: RunKind) -> Result<(), Problem> {
    match wanted {
        _ if outline.kind == wanted => Ok(()),
        RunKind::Chat => Err(Problem::NotChat),
        RunKind::Compare | RunKind::Evaluation | RunKind::Workflow | RunKind::Task => Err(Problem::NotComparison),
    }
}

pub fn images(prompt: &Message, agent: &AgentName, takes_images: bool) -> Result<(), Problem> {
    let refused = prompt.files().find(|file| file.is_image() && !takes_images);
    refused.map_or(Ok(()), |file| {
        Err(FileProblem::ImagesNotTaken { agent: agent.clone(), name: file.name.clone() }.into())
    })
}

/// A `/` would part it into a connection and a model.
pub fn agent_name(text: &str) -> Result<&str, Problem> {
    name(text).ok().filter(|name| !name.contains('/')).ok_or(Problem::BadName { limit: MAX_NAME_CHARACTERS })
}

/// Returns it without surrounding space.
pub fn name(text: &str) -> Result<&str, Problem> {
    let name = text.trim();
    let is_good = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) && !name.contains(char::is_control);
    is_good.then_some(name).ok_or(Problem::BadName { limit: MAX_NAME_CHARACTERS })
}

/// The seats of a conversation or of a line-up.
pub fn seats<'a>(kind: RunKind, mut seats: impl ExactSizeIterator<Item = &'a AgentSettings>) -> Result<(), Problem> {
    let minimum = if kind == RunKind::Chat { 1 } else { MIN_COLUMNS };
    if !(minimum..=MAX_COLUMNS).contains(&seats.len()) {
        return Err(Problem::ColumnCount { minimum, maximum: MAX_COLUMNS });
    }
    seats.try_for_each(|settings| text_size(settings.system_prompt.len()))
}

pub fn columns(kind: RunKind, columns: &[Column]) -> Result<(), Problem> {
    seats(kind, columns.iter().map(|column| &column.settings))?;
    let ids: HashSet<_> = columns.iter().map(|column| column.id).collect();
    (ids.len() == columns.len()).then_some(()).ok_or_else(|| Problem::bad_request("two columns share an id"))
}

/// A prompt that is files alone goes by the first one's name.
pub fn title_of_prompt<'a>(text: &str, files: impl IntoIterator<Item = &'a Attachment>) -> String {
    title_of(files.into_iter().next().filter(|_| text.trim().is_empty()).map_or(text, |file| &file.name))
}

/// The start of a prompt, on one line.
pub fn title_of(prompt: &str) -> String {
    let words =
        prompt.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let mut letters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let title: String = letters.by_ref().take(TITLE_CHARACTERS).collect();
    if letters.next().is_some() { format!("{}…", title.trim_end()) } else { title }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_short_line() {
        assert_eq!(title_of("  Why\n\tis\u{1b}it  so?\n"), "Why is it so?");
        assert_eq!(title_of(&"猫".repeat(80)), "猫".repeat(80));
        assert_eq!(title_of(&"猫".repeat(81)), "猫".repeat(80) + "…");
    }
}
