//! Drafts, versions, and what differs between them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use plenum_protocol::{
    AgentName, OpenedSkill, RunId, Skill, SkillAssistCommand, SkillCommand, SkillDraft, SkillKey, SkillRevision,
    SkillVersion,
};
use serde_json::json;

use super::{
    library,
    naming::{self, Destination},
    text,
};
use crate::{
    client::Client,
    commands::agent::connections,
    download, input,
    output::{Output, local_time, notice},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Show what differs between two skills, or between two versions of one
    ///
    /// With one skill and no flag, it shows the draft's changes, or else the latest saved change.
    Diff {
        skill: String,
        /// A SKILL or a .skillpkg
        #[arg(conflicts_with_all = ["from", "to"])]
        other: Option<String>,
        /// `saved`, `draft`, or one from `versions`
        #[arg(long, value_name = "VERSION")]
        from: Option<String>,
        /// By default the draft, or else what is saved
        #[arg(long, value_name = "VERSION")]
        to: Option<String>,
    },
    /// List a skill's versions, newest first
    Versions { skill: String },
    /// Go back to an earlier version. What it replaces stays as one
    Restore {
        skill: String,
        /// It can be left out for a skill that was removed
        version: Option<String>,
    },
    /// Have an agent write a new skill
    Draft {
        agent: String,
        /// What the skill should do. `-` reads it from standard input
        wish: String,
        #[command(flatten)]
        destination: Destination,
    },
    /// Have an agent propose a change. It is shown, and kept as the draft
    Improve {
        skill: String,
        agent: String,
        /// What to change. `-` reads it from standard input
        wish: Option<String>,
    },
    /// Write a skill's draft to its folder
    Save {
        skill: String,
        /// Even though the folder has changed since the draft began. That stays as a version
        #[arg(long)]
        force: bool,
    },
    /// Drop a skill's draft
    Discard { skill: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Diff { skill, other: Some(other), .. } => {
            report_changes(&naming::saved(&skill, client)?, &naming::saved(&other, client)?, output)
        }
        Action::Diff { skill, from, to, .. } => {
            let opened = naming::open(&skill, client)?;
            let new = naming::read(&opened.key, naming::revision(to.as_deref().unwrap_or("draft"), client)?, client)?;
            let old = match from {
                Some(from) => naming::read(&opened.key, naming::revision(&from, client)?, client)?,
                None if opened.draft.is_some() || to.is_some() => opened.saved,
                None => latest_other(&opened, client)?.unwrap_or(opened.saved),
            };
            report_changes(&old, &new, output)
        }
        Action::Versions { skill } => {
            let (versions, agents) =
                (versions(&naming::find_even_if_removed(&skill, client)?, client)?, connections(client)?);
            let name = |version: &SkillVersion| match version.revision {
                SkillRevision::Local(number) => number.to_string(),
                SkillRevision::Agent { connection, version } => {
                    format!("{}:{version}", text::agent_name(connection, &agents))
                }
                SkillRevision::Draft => "draft".to_owned(),
                SkillRevision::Saved => "saved".to_owned(),
            };
            let value = |version: &SkillVersion| json!({"version": name(version), "made": version.made, "author": version.author});
            let row = |version: &SkillVersion| {
                [
                    name(version),
                    version.made.map(local_time).unwrap_or_default(),
                    version.author.clone().unwrap_or_default(),
                ]
            };
            output.list(&versions, value, (["VERSION", "MADE", "AUTHOR"], row), "No versions yet. Each save keeps one")
        }
        Action::Restore { skill, version } => {
            let key = naming::find_even_if_removed(&skill, client)?;
            let is_whole = version.is_none();
            let revision = match version {
                Some(version) => naming::revision(&version, client)?,
                None => {
                    let advice = "say which version to restore. `plenum skill versions` lists them";
                    ensure!(
                        text::folder(&key).is_some_and(|folder| !Path::new(folder).exists()),
                        input::WrongUsage::error(advice)
                    );
                    let opened = client.request::<OpenedSkill>(SkillCommand::Open { key: key.clone() });
                    // All that is left of it may be a draft.
                    if opened.is_ok() { SkillRevision::Draft } else { SkillRevision::Saved }
                }
            };
            let restored: OpenedSkill = client.request(SkillCommand::Restore { key, revision })?;
            match (&restored.key, restored.draft.clone()) {
                (SkillKey::Folder(_), Some(draft)) => save(restored.key, draft, false, client, output),
                (_, Some(_)) => output.confirm(
                    &text::opened_json(&restored),
                    "That version is the draft now. Push it to change the agent's copy",
                ),
                (_, None) if is_whole => {
                    output.confirm(&text::opened_json(&restored), format_args!("Brought back {skill}"))
                }
                (_, None) => output.confirm(&text::opened_json(&restored), "The skill is the same as that version"),
            }
        }
        Action::Draft { agent, wish, destination } => {
            let (wish, agent) = (input::prompt(wish)?, ready(&agent, client)?);
            let skill = client.request(SkillAssistCommand::Draft { run: RunId::generate(), agent, wish })?;
            library::create(skill, destination, client, output)
        }
        Action::Improve { skill: name, agent, wish } => {
            let OpenedSkill { key, saved, stamp, draft, .. } = naming::open(&name, client)?;
            let (old, base) = draft.map_or((saved, stamp), |draft| (draft.skill, draft.base));
            let (wish, agent) = (wish.map(input::prompt).transpose()?.unwrap_or_default(), ready(&agent, client)?);
            let improve = SkillAssistCommand::Improve {
                run: RunId::generate(),
                key: key.clone(),
                skill: old.clone(),
                agent,
                wish,
            };
            let skill: Skill = client.request(improve)?;
            if skill != old {
                set_draft_aside(key.clone(), client)?;
                client.request::<()>(SkillCommand::KeepDraft { key, skill: skill.clone(), base })?;
                notice("It is the draft now. Go on with `plenum skill save` or `discard`");
            }
            report_changes(&old, &skill, output)
        }
        Action::Save { skill, force } => {
            let OpenedSkill { key, draft, .. } = naming::open(&skill, client)?;
            save(key, draft.with_context(|| format!("{skill} has no draft"))?, force, client, output)
        }
        Action::Discard { skill } => {
            let opened = naming::open(&skill, client)?;
            ensure!(opened.draft.is_some(), "{skill} has no draft");
            set_draft_aside(opened.key.clone(), client)?;
            output.confirm(&text::opened_json(&opened), "The draft is dropped, and stays as a version")
        }
    }
}

/// It stays as a version, since a shell has no undo.
fn set_draft_aside(key: SkillKey, client: &mut Client) -> Result<OpenedSkill> {
    client.request(SkillCommand::Restore { key, revision: SkillRevision::Saved })
}

fn ready(agent: &str, client: &mut Client) -> Result<AgentName> {
    let mut agent = agent.into();
    download::make_ready(&mut agent, client).map(|()| agent)
}

fn versions(key: &SkillKey, client: &mut Client) -> Result<Vec<SkillVersion>> {
    client.request(SkillCommand::Versions { key: key.clone() })
}

/// The newest version from the skill's own place that differs from what is saved.
fn latest_other(opened: &OpenedSkill, client: &mut Client) -> Result<Option<Skill>> {
    for SkillVersion { revision, .. } in versions(&opened.key, client)? {
        if matches!(revision, SkillRevision::Local(_)) == matches!(opened.key, SkillKey::Folder(_)) {
            let skill = naming::read(&opened.key, revision, client)?;
            if skill != opened.saved {
                return Ok(Some(skill));
            }
        }
    }
    Ok(None)
}

fn save(key: SkillKey, draft: SkillDraft, force: bool, client: &mut Client, output: &Output) -> Result<()> {
    let saved: OpenedSkill =
        client.request(SkillCommand::Save { key, skill: draft.skill, base: (!force).then_some(draft.base) })?;
    output.confirm(&text::opened_json(&saved), format_args!("Saved {}", text::folder(&saved.key).unwrap_or_default()))
}

fn report_changes(old: &Skill, new: &Skill, output: &Output) -> Result<()> {
    let changes = plenum_skills::diff(old, new);
    output.report(&text::changes_json(&changes), || {
        if changes.is_empty() {
            notice("Nothing differs");
        }
        text::changes_text(&changes)
    })
}
