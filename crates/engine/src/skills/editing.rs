//! Opening a skill, its draft and its versions.

use std::path::Path;

use jiff::Timestamp;
use plenum_protocol::{
    OpenedSkill, Problem, Skill, SkillDraft, SkillEvent, SkillKey, SkillProblem, SkillRevision, SkillShelf, SkillStamp,
    SkillVersion,
};
use plenum_skills::{folder, stamp};

use super::{agents, drafts, renames, shelves::Shelves, writing};
use crate::{
    core::{Core, Handle},
    network::blocking,
    saving,
};

/// A folder that is gone has no files.
pub fn load(path: &str) -> Result<(Skill, SkillStamp), Problem> {
    let skill = match folder::read(Path::new(path)) {
        Err(SkillProblem::SkillFileMissing { .. }) => Skill::default(),
        read => read?,
    };
    let stamp = stamp(&skill);
    Ok((skill, stamp))
}

/// One whose folder is gone opens with no saved files, for as long as it has a draft.
pub async fn open(handle: &Handle, key: SkillKey) -> Result<OpenedSkill, Problem> {
    match open_even_if_gone(handle, key).await? {
        OpenedSkill { key: SkillKey::Folder(path), saved, draft: None, .. } if saved.files.is_empty() => {
            Err(SkillProblem::SkillFileMissing { path }.into())
        }
        opened => Ok(opened),
    }
}

/// A draft opens even while its agent is away.
pub async fn open_to_edit(handle: Handle, key: SkillKey) -> Result<OpenedSkill, Problem> {
    match open(&handle, key.clone()).await {
        Err(problem) => handle.call(move |core| drafts::without_agent(core, key, problem)).await,
        opened => opened,
    }
}

async fn open_even_if_gone(handle: &Handle, key: SkillKey) -> Result<OpenedSkill, Problem> {
    let (saved, stamp, shelf, is_trusted, on_agent) = match key.clone() {
        SkillKey::Agent { connection, id } => {
            let (skill, standing) = agents::read(handle, connection, id).await?;
            let stamp = stamp(&skill);
            (skill, stamp, SkillShelf::Agent(connection), true, Some(standing))
        }
        SkillKey::Folder(folder) => {
            let (shelves, data_folder) =
                handle.call(|core| Ok((Shelves::of(core)?, core.store.folder().to_owned()))).await?;
            let look = move || {
                writing::recover(&data_folder);
                let shelf = shelves.holding(&folder)?;
                let ((skill, stamp), is_trusted) = (load(&folder)?, shelves.trusts(&shelf));
                Ok((skill, stamp, shelf, is_trusted, None))
            };
            blocking(look).await?
        }
    };
    renames::follow(handle, &key).await;
    let complete = move |core: &mut Core| {
        let (source, pushes) = (core.store.skill_source(&key)?, core.store.skill_pushes(&key)?);
        let draft = core.store.skill_draft(&key)?;
        let opened = OpenedSkill { key, shelf, saved, stamp, draft, is_trusted, on_agent, source, pushes };
        core.skills.opened.note(&opened);
        Ok(opened)
    };
    handle.call(complete).await
}

/// Refused for a skill of a project that is not trusted.
pub async fn open_for_agents(handle: &Handle, key: SkillKey) -> Result<OpenedSkill, Problem> {
    match open(handle, key).await? {
        OpenedSkill { is_trusted: false, shelf: SkillShelf::Project(path), .. } => {
            Err(SkillProblem::SkillUntrusted { path }.into())
        }
        opened => Ok(opened),
    }
}

pub async fn read(handle: &Handle, key: SkillKey, revision: SkillRevision) -> Result<Skill, Problem> {
    renames::follow(handle, &key).await;
    match revision {
        SkillRevision::Saved => Ok(open(handle, key).await?.saved),
        SkillRevision::Draft => {
            let drafted = key.clone();
            match handle.call(move |core| core.store.skill_draft(&drafted)).await? {
                Some(draft) => Ok(draft.skill),
                None => Ok(open(handle, key).await?.saved),
            }
        }
        SkillRevision::Local(number) => {
            let found = handle.call(move |core| core.store.skill_version(&key, number)).await?;
            found.ok_or_else(|| SkillProblem::SkillNoSuchVersion { version: number as usize }.into())
        }
        SkillRevision::Agent { connection, version } => agents::read_version(handle, key, connection, version).await,
    }
}

pub fn keep_draft(core: &mut Core, key: SkillKey, skill: Skill, base: SkillStamp) -> Result<(), Problem> {
    // The draft matters more than its base, and is held even while the disk is full.
    drafts::keep_base(core, &key, &base).ok();
    set_draft(core, key, Some(SkillDraft { skill, base, edited: Timestamp::now() }))
}

/// Another process's draft stays as a version. While the disk is full the draft is held, and clients are told.
pub fn set_draft(core: &mut Core, key: SkillKey, draft: Option<SkillDraft>) -> Result<(), Problem> {
    let earlier = core.store.skill_draft_time(&key)?;
    if earlier.is_some_and(|edited| !core.skills.opened.is_own(&key, edited)) {
        keep_draft_as_version(core, &key)?;
    }
    let changes_library = earlier.is_some() != draft.is_some();
    core.skills.opened.wrote(&key, draft.as_ref().map(|draft| draft.edited));
    core.store.hold_skill_draft(key, draft);
    saving::save(core);
    if changes_library {
        core.clients.emit(SkillEvent::LibraryChanged);
    }
    Ok(())
}

/// For a draft that is about to be replaced by something other than the user's typing.
pub fn keep_draft_as_version(core: &mut Core, key: &SkillKey) -> Result<(), Problem> {
    let Some(SkillDraft { skill, .. }) = core.store.skill_draft(key)? else { return Ok(()) };
    core.store.keep_skill_version(key, &skill, &stamp(&skill))
}

/// Makes `skill` the draft. The draft that it replaces is kept as a version.
pub async fn replace_draft(handle: &Handle, key: SkillKey, skill: Skill) -> Result<OpenedSkill, Problem> {
    let mut opened = open_even_if_gone(handle, key).await?;
    let replace = move |core: &mut Core| {
        if opened.draft.as_ref().is_some_and(|draft| draft.skill != skill) {
            keep_draft_as_version(core, &opened.key)?;
        }
        let draft = SkillDraft { skill, base: opened.stamp.clone(), edited: Timestamp::now() };
        opened.draft = Some(draft).filter(|draft| draft.skill != opened.saved);
        set_draft(core, opened.key.clone(), opened.draft.clone()).map(|()| opened)
    };
    handle.call(replace).await
}

/// What is saved of a removed skill is its folder, which comes back whole. If it had none, its last version is the draft.
pub async fn restore(handle: Handle, key: SkillKey, revision: SkillRevision) -> Result<OpenedSkill, Problem> {
    let skill = match read(&handle, key.clone(), revision).await {
        Err(missing @ Problem::Skill(SkillProblem::SkillFileMissing { .. })) if revision == SkillRevision::Saved => {
            if writing::bring_back(&handle, &key).await? {
                return open(&handle, key).await;
            }
            let local = key.clone();
            let versions = handle.call(move |core| core.store.skill_versions(&local)).await?;
            read(&handle, key.clone(), versions.first().ok_or(missing)?.revision).await?
        }
        read => read?,
    };
    replace_draft(&handle, key, skill).await
}

pub async fn versions(handle: Handle, key: SkillKey) -> Result<Vec<SkillVersion>, Problem> {
    renames::follow(&handle, &key).await;
    let local = key.clone();
    let mut versions = handle.call(move |core| core.store.skill_versions(&local)).await?;
    versions.extend(agents::versions(&handle, key).await?);
    versions.sort_by_key(|version| std::cmp::Reverse(version.made));
    Ok(versions)
}
