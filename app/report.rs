//! Answers and runs, in JSON and in words.

use plenum_protocol::{Answer, Channel, Cost, Message, Run, Spending, Status};
use serde_json::{Value, json};

use crate::{
    columns,
    output::{Output, one_line, printable},
};

/// An agent's message, with how it came about.
#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub message: &'a Message,
    pub answer: &'a Answer,
}

/// The answers among `messages`.
pub fn answers<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<Said<'a>> {
    messages.into_iter().filter_map(|message| Some(Said { message, answer: message.answer()? })).collect()
}

impl Said<'_> {
    pub fn json(&self) -> Value {
        self.message.report()
    }

    pub fn heading(&self, number: usize) -> String {
        one_line(&format!("{number}. {}", plenum_archive::answer_name(self.answer)))
    }

    /// Its state and figures, in one line.
    pub fn summary(&self) -> String {
        let Answer { status, wait, figures, .. } = self.answer;
        let mut facts = vec![match (status, wait) {
            (Status::Running, Some(wait)) => wait.to_string(),
            (Status::Running, None) if self.message.len(Channel::Text) > 0 => "writing".to_owned(),
            (Status::Running, None) if self.message.len(Channel::Reasoning) > 0 => "thinking".to_owned(),
            _ => status.to_string(),
        }];
        if figures.has_begun() {
            let about = if figures.usage.output_tokens.is_some() { "" } else { "~" };
            facts.push(format!("{about}{} tokens", figures.output_tokens()));
            facts.extend(figures.tokens_per_second().map(|speed| format!("{speed:.0} tokens/s")));
            facts.extend(figures.first_token_ms.map(|ms| format!("first token {:.2} s", ms as f64 / 1000.0)));
            facts.push(match figures.cost {
                Cost::Unknown => {
                    figures.estimated_dollars.map_or("cost unknown".to_owned(), |guess| format!("~${guess:.4}"))
                }
                Cost::Free => "free".to_owned(),
                Cost::Dollars(dollars) => format!("${dollars:.4}"),
            });
        }
        one_line(&facts.join(" · "))
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        let (remarks, others): (Vec<_>, Vec<_>) = self.answer.notices.iter().partition(|notice| notice.is_remark());
        let remarks = Vec::from_iter(remarks.iter().map(ToString::to_string)).join(" · ");
        let others = others.into_iter().map(|notice| format!("note: {notice}"));
        let files =
            self.message.files().next().map(|_| format!("Save its files with: plenum run save {}", self.answer.run));
        Some(remarks).filter(|line| !line.is_empty()).into_iter().chain(others).chain(files)
    }

    /// Its work and its text, then its notices and its error.
    pub fn body(&self) -> String {
        let text = Some(self.message.text().trim_end().to_owned()).filter(|text| !text.is_empty());
        let error = self.answer.problem.as_ref().map(|problem| format!("error: {problem}"));
        let work = Some(self.message.work_report()).filter(|work| !work.is_empty());
        printable(&work.into_iter().chain(text).chain(self.notices()).chain(error).collect::<Vec<_>>().join("\n\n"))
    }
}

pub fn answers_json(answers: &[Said]) -> Value {
    answers.iter().map(Said::json).collect()
}

/// Columns in a terminal, and else one section after another.
pub fn answers_text(answers: &[Said], output: &Output) -> String {
    if let Some((_, width)) = output.screen() {
        return columns::whole(answers, width);
    }
    let section =
        |(number, said): (_, &Said)| format!("## {}\n{}\n\n{}\n", said.heading(number), said.summary(), said.body());
    (1..).zip(answers).map(section).collect::<Vec<_>>().join("\n")
}

/// A prompt, quoted, above its answers.
pub fn round_text(prompt: &str, answers: &[Said], output: &Output) -> String {
    let quoted: String = printable(prompt).lines().map(|line| format!("> {line}\n")).collect();
    format!("{quoted}\n{}", answers_text(answers, output))
}

pub fn run_json(run: &Run) -> Value {
    json!({
        "id": run.id,
        "kind": run.kind,
        "status": run.status,
        "title": run.title,
        "conversation": run.conversation,
        "started_at": run.started_at,
        "ended_at": run.ended_at,
    })
}

pub fn spending_text(spending: &Spending) -> String {
    let spent = format!("${:.4} spent today", spending.today_dollars);
    match spending.limit_dollars {
        None => format!("{spent}, with no daily limit"),
        Some(limit) if spending.reached_limit().is_some() => {
            format!("{spent}: the daily limit of ${limit} is reached, and paid models are not asked")
        }
        Some(limit) => {
            format!("{spent}, {:.0} % of the daily limit of ${limit}", (100.0 * spending.today_dollars / limit).floor())
        }
    }
}
