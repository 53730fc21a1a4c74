//! How a question reads in a chat, and the buttons that answer it.

use plenum_channels::{Button, Posting};
use plenum_protocol::{
    Choice, Field, FieldKind, FileChange, Form, InboxId, InboxItem, Need, Stance, address::is_invisible,
};
use serde_json::Value;

use crate::channels::Chat;

const MAX_MESSAGES: usize = 5;
const PREVIEW_CHARACTERS: usize = 1000;
const TOO_LONG: &str = "It is too long to review in a chat, so here it can only be turned down. Open Plenum's inbox.";
/// A gateway's key may set up a channel, and must not get by one what it is refused otherwise.
const WEAKENS_SANDBOX: &str = "It would weaken the sandbox, so here it can only be turned down. Open Plenum's inbox.";

pub struct Offered {
    pub label: String,
    pub answer: Value,
    pub denies: bool,
}

/// The end of the id, which is random, and short enough to type.
pub fn code(id: InboxId) -> String {
    format!("{:08x}", id.0.as_u128() as u32)
}

/// The question, and why it may not be granted here. All of the asker's text is fenced, so that it hides nothing.
pub fn body(chat: &Chat, InboxItem { asker, question, .. }: &InboxItem) -> (String, Option<&'static str>) {
    let needs = Vec::from_iter(question.needs.iter().map(|need| format!(" to {need}"))).join(", and");
    let form = match &question.form {
        Form::Text => Vec::new(),
        Form::Choices(choices) => Vec::from_iter(choices.iter().filter(|one| !one.label.is_empty()).map(choice_line)),
        Form::Fields(fields) => Vec::from_iter(fields.iter().map(field_line)),
    };
    let said = [format!("{asker} asks{needs}:"), question.text.clone(), question.detail.clone()];
    let parts = said.into_iter().chain(question.changes.iter().map(FileChange::diff)).chain([form.join("\n")]);
    let said = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n");
    let said = said
        .replace(|letter: char| is_invisible(letter) || letter.is_control() && !"\n\t".contains(letter), "\u{FFFD}");
    // Most platforms end a block at any three backticks.
    let fenced = |said: &str| format!("```\n{}\n```", said.replace("``", "`\u{2060}`\u{2060}"));
    let whole = fenced(&said);
    if !Posting::fits(&*chat.line.transport, &chat.id, &whole, MAX_MESSAGES) {
        return (fenced(&said.chars().take(PREVIEW_CHARACTERS).chain(['…']).collect::<String>()), Some(TOO_LONG));
    }
    (whole, question.needs.iter().any(Need::weakens_sandbox).then_some(WEAKENS_SANDBOX))
}

fn choice_line(choice: &Choice) -> String {
    format!("{}: {}", choice.id, choice.label)
}

fn field_line(field: &Field) -> String {
    let kind = if field.choices.is_empty() { field.kind.to_string() } else { field.choices.join(" | ") };
    format!("{} ({kind}) {}", field.name, field.label)
}

/// The text beside the buttons.
pub fn call(chat: &Chat, item: &InboxItem, obstacle: Option<&str>) -> String {
    let (code, count) = (code(item.id), options(&item.question.form).len());
    let answer = chat.typed(&format!("answer {code}"));
    let advice = match &item.question.form {
        _ if let Some(obstacle) = obstacle => obstacle.to_owned(),
        _ if (1..Button::MAX_COUNT).contains(&count) => format!("Press a button, or send {answer} and what it says."),
        Form::Fields(fields) if fields.len() != 1 => format!("Send {answer} and a JSON object."),
        _ => format!("Send {answer} and your answer."),
    };
    format!("Question {code} waits. {advice}")
}

/// The one button that says `text`. Where the answer is free text, none is meant.
pub fn button_saying(item: &InboxItem, text: &str) -> Option<Button> {
    let mut saying = buttons(item, None);
    saying.retain(|button| button.label.to_lowercase() == text.to_lowercase());
    saying.pop().filter(|_| saying.is_empty() && !options(&item.question.form).is_empty())
}

pub fn closed(id: InboxId) -> String {
    format!("Question {} is closed.", code(id))
}

pub fn buttons(item: &InboxItem, obstacle: Option<&str>) -> Vec<Button> {
    let (code, options) = (code(item.id), options(&item.question.form));
    let dismissal = Button { label: "Dismiss".into(), command: format!("/dismiss {code}") };
    let dismissal = (!options.iter().take(Button::MAX_COUNT - 1).any(|option| option.denies)).then_some(dismissal);
    let shown = (1..Button::MAX_COUNT).zip(options).filter(|(_, option)| option.denies || obstacle.is_none());
    let button =
        |(number, option): (_, Offered)| Button { label: option.label, command: format!("/choose {code} {number}") };
    shown.map(button).chain(dismissal).collect()
}

/// The answers that a button can give.
pub fn options(form: &Form) -> Vec<Offered> {
    let offered = |label: &str, answer: Value, denies| {
        let label =
            label.trim().replace(char::is_control, " ").chars().take(Button::MAX_LABEL_CHARACTERS).collect::<String>();
        Offered { label: if label.is_empty() { "(blank)".into() } else { label }, answer, denies }
    };
    let of_choice = |choice: &Choice| {
        offered(label_of(choice), choice.id.as_str().into(), matches!(choice.stance, Stance::Deny | Stance::DenyAlways))
    };
    match form {
        Form::Choices(choices) => choices.iter().map(of_choice).collect(),
        Form::Fields(fields) if let [field] = fields.as_slice() => {
            let words =
                if field.kind == FieldKind::Boolean { vec!["Yes".into(), "No".into()] } else { field.choices.clone() };
            words.iter().filter_map(|word| Some(offered(word, form.check(word.as_str().into()).ok()?, false))).collect()
        }
        _ => Vec::new(),
    }
}

/// What allows or denies is in Plenum's words, so that an asker cannot label it as the opposite.
fn label_of(choice: &Choice) -> &str {
    match choice.stance {
        Stance::Neutral if choice.label.is_empty() => &choice.id,
        Stance::Neutral => &choice.label,
        Stance::Allow => "Allow",
        Stance::AllowSession => "Allow in this conversation",
        Stance::AllowAlways => "Always allow",
        Stance::Deny => "Deny",
        Stance::DenyAlways => "Always deny",
    }
}
