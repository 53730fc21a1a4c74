//! Whether a planned call may run: by the level, the assistant's rules, earlier grants, and last by a person.

use std::sync::atomic::Ordering::Relaxed;

use plenum_protocol::{Choice, Form, Ground, InboxProblem, Inquiry, Level, Need, Problem, Rule, Stance, Work};

use crate::session::Session;

const CHOICES: [(&str, Stance, Ground); 4] = [
    ("once", Stance::Allow, Ground::AllowedOnce),
    ("session", Stance::AllowSession, Ground::AllowedForSession),
    ("always", Stance::AllowAlways, Ground::AllowedAlways),
    ("deny", Stance::Deny, Ground::DeniedByPerson),
];

/// A call as a person is shown it.
pub struct Petition<'a> {
    pub tool: &'a str,
    pub arguments: String,
    pub work: &'a Work,
    pub needs: &'a [Need],
    pub only_reads: bool,
}

/// The ground, and for a denial what the model is told.
pub async fn decide(session: &Session<'_>, call: Petition<'_>) -> Result<(Ground, String), Problem> {
    let (assistant, allowed) = (&session.brief.assistant, |ground| Ok((ground, String::new())));
    if let Some(need) = call.needs.iter().find(|need| assistant.rule(need) == Rule::Deny) {
        return Ok((Ground::DeniedByRule, format!("Denied: this assistant may not {need}.")));
    }
    if !call.only_reads && !session.may_change.load(Relaxed) {
        let first = match session.brief.level {
            Level::Plan => "the user has approved a plan. Use the `propose_plan` tool",
            _ => "you have asked the user what is wanted. Use the `question` tool",
        };
        return Ok((Ground::DeniedByLevel, format!("Not done: nothing may be changed until {first}.")));
    }
    let mut missing = Vec::from_iter(call.needs.iter().filter(|need| assistant.rule(need) == Rule::Ask).cloned());
    if missing.is_empty() {
        return allowed(if call.needs.is_empty() { Ground::NothingNeeded } else { Ground::AllowedByRule });
    }
    missing.retain(|need| !is_granted_in_advance(session, need));
    if missing.is_empty() {
        return allowed(Ground::AllowedInAdvance);
    }
    let _floor = session.floor.lock().await;
    let granted = session.host.granted().await?;
    missing.retain(|need| !granted.contains(need));
    if missing.is_empty() {
        return allowed(Ground::AllowedByGrant);
    }
    let ground = match session.ask_person(inquiry(session, call, missing.clone())).await {
        Ok(answer) => CHOICES.iter().find(|(id, ..)| answer == *id).map_or(Ground::DeniedByPerson, |choice| choice.2),
        Err(Problem::Inbox(InboxProblem::QuestionDismissed)) => {
            return Ok((
                Ground::DeniedByPerson,
                "Denied: this needs the user's permission, and none was given.".into(),
            ));
        }
        Err(large @ Problem::Inbox(InboxProblem::QuestionTooLarge { .. })) => {
            return Ok((Ground::DeniedByPerson, format!("Denied: {large}.")));
        }
        Err(problem) => return Err(problem),
    };
    match ground {
        Ground::DeniedByPerson => return Ok((ground, "Denied by the user. It was not done.".into())),
        Ground::AllowedOnce => {}
        _ => session.host.grant(missing, ground == Ground::AllowedForSession).await?,
    }
    allowed(ground)
}

fn is_granted_in_advance(session: &Session<'_>, need: &Need) -> bool {
    session.brief.settings.assignment.grants_all && !need.weakens_sandbox()
}

/// Whether nobody would be asked for it. `granted` are the lasting grants.
pub fn is_granted(session: &Session<'_>, granted: &[Need], need: &Need) -> bool {
    match session.brief.assistant.rule(need) {
        Rule::Allow => true,
        Rule::Ask => is_granted_in_advance(session, need) || granted.contains(need),
        Rule::Deny => false,
    }
}

fn inquiry(session: &Session<'_>, call: Petition<'_>, needs: Vec<Need>) -> Inquiry {
    let choice = |(id, stance, _): (&str, _, _)| Choice { id: id.into(), label: String::new(), stance };
    let is_local =
        |need: &Need| matches!(need, Need::Write | Need::Shell | Need::Program { .. } | Need::Unconfined { .. });
    let folder = call.needs.iter().any(is_local).then(|| session.brief.place.folder.display().to_string());
    Inquiry {
        text: format!("{}: {}", call.tool, call.work.title),
        // The diff says all that an edit's arguments do.
        detail: if call.work.changes.is_empty() { call.arguments } else { String::new() },
        changes: call.work.changes.clone(),
        form: Form::Choices(CHOICES.map(choice).into()),
        granted: call.needs.iter().filter(|need| !needs.contains(need)).cloned().collect(),
        needs,
        folder: folder.unwrap_or_default(),
    }
}
