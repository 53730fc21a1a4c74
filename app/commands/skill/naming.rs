//! From what was typed to a skill, a revision or a shelf.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use plenum_platform::folder::Folder;
use plenum_protocol::{
    ConnectionId, OpenedSkill, Problem, Skill, SkillCommand, SkillKey, SkillLibrary, SkillPreview, SkillProblem,
    SkillProject, SkillRevision, SkillShelf, SkillSummary,
};
use plenum_skills::removed::{self, Removal};

use crate::{client::Client, commands::agent::connections, input};

#[derive(Args)]
pub struct Destination {
    /// Put it in this project's .agents/skills, instead of Plenum's own folder
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, value_parser = input::folder)]
    project: Option<String>,
}

impl Destination {
    pub fn shelf(self, client: &mut Client) -> Result<SkillShelf> {
        let Some(path) = self.project else { return Ok(SkillShelf::Own) };
        Ok(SkillShelf::Project(client.request::<SkillProject>(SkillCommand::OpenProject { path })?.path))
    }
}

/// The engine may work in another folder. A link at the end stays one, since the library lists it so.
pub fn full_path(path: impl AsRef<Path>) -> Result<String> {
    let path = std::path::absolute(path)?;
    let real = |folder: &Path| {
        let opened = Folder::open(folder).with_context(|| format!("{} is no folder", folder.display()));
        opened.map(|real| real.path().to_owned())
    };
    let full = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.iter().any(|part| part == "..") => real(parent)?.join(name),
        (_, Some(_)) => PathBuf::from_iter(path.components()),
        (_, None) => real(&path)?,
    };
    full.into_os_string().into_string().ok().context("the path is not UTF-8")
}

fn agent_named(name: &str, client: &mut Client) -> Result<Option<ConnectionId>> {
    Ok(connections(client)?
        .into_iter()
        .find(|agent| agent.name.to_lowercase() == name.to_lowercase())
        .map(|agent| agent.id))
}

/// A skill's folder that exists goes before a skill of that name.
pub fn find(name: &str, client: &mut Client) -> Result<SkillKey> {
    let path = Path::new(name);
    let is_main = path.file_name().is_some_and(|file| file.eq_ignore_ascii_case(Skill::MAIN));
    if is_main || path.join(Skill::MAIN).exists() {
        return Ok(SkillKey::Folder(full_path(if is_main {
            Path::new(".").join(path).with_file_name("")
        } else {
            path.into()
        })?));
    }
    let (agent, bare) = match name.split_once('/') {
        Some((agent, bare)) if let Some(agent) = agent_named(agent, client)? => (Some(agent), bare),
        _ if name.contains(is_separator) => return Ok(SkillKey::Folder(full_path(path)?)),
        _ => (None, name),
    };
    let library: SkillLibrary = client.request(SkillCommand::List { ask_agents: agent.is_some() })?;
    let is_meant = |skill: &&SkillSummary| match &skill.key {
        SkillKey::Agent { connection, id } => agent == Some(*connection) && (id == bare || skill.name == bare),
        SkillKey::Folder(_) => agent.is_none() && skill.name == bare,
    };
    let best = library.skills.iter().filter(is_meant).min_by_key(|skill| skill.shadowed_by.is_some());
    let failure = library.failures.into_iter().find(|(shelf, _)| Some(shelf) == agent.map(SkillShelf::Agent).as_ref());
    let missing = || SkillProblem::SkillNotFound { name: name.to_owned() }.into();
    Ok(best.map(|skill| skill.key.clone()).ok_or_else(|| failure.map_or_else(missing, |(_, problem)| problem))?)
}

/// They are read from this computer's data folder, so a gateway's are not known.
pub fn removals() -> Result<Vec<Removal>> {
    if crate::remote::chosen().is_some() {
        return Err(crate::remote::only_local());
    }
    Ok(plenum_platform::data_folder().map(|folder| removed::list(&folder)).unwrap_or_default())
}

/// Like [`find`], for a removed skill's name too.
pub fn find_even_if_removed(name: &str, client: &mut Client) -> Result<SkillKey> {
    find(name, client).or_else(|missing| {
        let latest = removals().into_iter().flatten().find(|removal| removal.name() == name).ok_or(missing)?;
        Ok(SkillKey::Folder(full_path(latest.origin)?))
    })
}

pub fn open(name: &str, client: &mut Client) -> Result<OpenedSkill> {
    let key = find(name, client)?;
    client.request(SkillCommand::Open { key })
}

/// What is saved under `name`, which may be a package too.
pub fn inspect(name: &str, client: &mut Client) -> Result<SkillPreview> {
    let is_file = Path::new(name).is_file() || name.ends_with(".skillpkg");
    let path = match if is_file { Ok(SkillKey::Folder(full_path(name)?)) } else { find(name, client) } {
        Ok(SkillKey::Folder(path)) => path,
        Ok(SkillKey::Agent { .. }) => return Err(SkillProblem::SkillNotInFolder.into()),
        // The engine says best what such a folder lacks.
        Err(_) if Path::new(name).exists() => full_path(name)?,
        Err(error) => return Err(error),
    };
    client.request(SkillCommand::Inspect { path })
}

/// Like [`inspect`], for an agent's skill too.
pub fn saved(name: &str, client: &mut Client) -> Result<Skill> {
    if Path::new(name).exists() || name.ends_with(".skillpkg") {
        return Ok(inspect(name, client)?.skill);
    }
    Ok(open(name, client)?.saved)
}

/// `draft`, `saved`, a number, or AGENT:NUMBER.
pub fn revision(text: &str, client: &mut Client) -> Result<SkillRevision> {
    let number = |digits: &str| {
        let advice = format!("“{text}” is no version. Write draft, saved, or one from `plenum skill versions`");
        digits.parse().map_err(|_| input::WrongUsage::error(advice))
    };
    Ok(match (text, text.rsplit_once(':')) {
        ("draft", _) => SkillRevision::Draft,
        ("saved", _) => SkillRevision::Saved,
        (_, None) => SkillRevision::Local(number(text)?),
        (_, Some((name, digits))) => {
            let connection = agent_named(name, client)?.ok_or(Problem::NoSuchConnection { name: name.to_owned() })?;
            SkillRevision::Agent { connection, version: number(digits)? }
        }
    })
}

pub fn read(key: &SkillKey, revision: SkillRevision, client: &mut Client) -> Result<Skill> {
    client.request(SkillCommand::Read { key: key.clone(), revision })
}
