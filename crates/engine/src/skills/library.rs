//! Listing the skills of every shelf, and the projects that add some.

use std::{collections::BTreeSet, path::Path, time::SystemTime};

use plenum_protocol::{
    Problem, SkillEvent, SkillKey, SkillLibrary, SkillProblem, SkillProject, SkillShelf, SkillSummary,
};
use plenum_skills::library::{self, Listing};

use super::{
    agents,
    shelves::{Shelves, real_folder, text},
    watching::Search,
};
use crate::{
    core::{Core, Handle},
    network::blocking,
};

pub async fn list(handle: Handle, ask_agents: bool) -> Result<SkillLibrary, Problem> {
    let (mut library, (skills, failures)) = futures::try_join!(in_folders(&handle), agents::list(&handle, ask_agents))?;
    let (drafts, pushes) =
        handle.call(|core| Ok((core.store.skills_with_drafts()?, core.store.all_skill_pushes()?))).await?;
    let complete = move || {
        library.skills.extend(skills);
        library.failures.extend(failures);
        library.skills.iter_mut().for_each(|skill| skill.has_draft = drafts.contains(&skill.key));
        agents::mark_changed(&mut library.skills, pushes);
        library.skills.sort_by_cached_key(|skill| (skill.shelf.clone(), skill.name.to_lowercase()));
        Ok(library)
    };
    blocking(complete).await
}

/// It also has them watched from now on.
pub async fn in_folders(handle: &Handle) -> Result<SkillLibrary, Problem> {
    let prepare =
        |core: &mut Core| Ok((Shelves::of(core)?, core.store.skills_with_drafts()?, core.skills.watching.clone()));
    let ((shelves, drafts, watching), handle) = (handle.call(prepare).await?, handle.clone());
    let began = SystemTime::now();
    blocking(move || {
        let mut library = search(&shelves, &drafts);
        let (skills, failure) = (library.skills.clone(), watching.failure());
        library
            .failures
            .extend(failure.map(|detail| (SkillShelf::Own, SkillProblem::SkillsUnwatched { detail }.into())));
        watching.follow_soon(Search { shelves, drafts, skills, began }, handle);
        Ok(library)
    })
    .await
}

pub fn search(shelves: &Shelves, drafts: &BTreeSet<SkillKey>) -> SkillLibrary {
    let mut library = SkillLibrary { projects: shelves.open_projects().cloned().collect(), ..Default::default() };
    let mut roots = shelves.roots();
    // An untrusted project's skill takes no other's place.
    roots.sort_by_key(|(shelf, _)| !shelves.trusts(shelf));
    let shelf_of =
        |folder: &str| roots.iter().find(|(_, root)| Path::new(folder).starts_with(root)).map(|(shelf, _)| shelf);
    // One of a pair is often a link to the other, and is then searched once.
    let is_pair = |one: &SkillShelf, other: &SkillShelf| {
        one == other || matches!((one, other), (SkillShelf::User(_), SkillShelf::User(_)))
    };
    for pair in roots.chunk_by(|(one, _), (other, _)| is_pair(one, other)) {
        let (shelf, folders) = (&pair[0].0, Vec::from_iter(pair.iter().map(|(_, root)| root.clone())));
        let Listing { skills, failures } = library::list(&folders, shelf);
        library.skills.extend(skills);
        library.failures.extend(failures.into_iter().map(|problem| (shelf.clone(), problem.into())));
    }
    for skill in &mut library.skills {
        if let (SkillKey::Folder(folder), SkillShelf::User(_)) = (&skill.key, &skill.shelf)
            && let Some(shelf) = shelf_of(folder)
        {
            skill.shelf = shelf.clone();
        }
    }
    library::mark_shadowed(&mut library.skills);
    for key in drafts {
        if let SkillKey::Folder(folder) = key
            && library.skills.iter().all(|skill| skill.key != *key)
            && let Some(shelf) = shelf_of(folder)
        {
            library.skills.push(without_folder(folder, shelf.clone()));
        }
    }
    library
}

/// A draft stays in sight when another program takes its folder away.
fn without_folder(folder: &str, shelf: SkillShelf) -> SkillSummary {
    SkillSummary {
        title: None,
        key: SkillKey::Folder(folder.to_owned()),
        shelf,
        name: text(Path::new(Path::new(folder).file_name().unwrap_or_default())),
        description: String::new(),
        unreadable: Some(SkillProblem::SkillFileMissing { path: folder.to_owned() }),
        has_draft: true,
        shadowed_by: None,
        on_agent: None,
        is_changed_on_agent: false,
    }
}

/// A folder that is gone keeps the name that it was given by, so that it can still be closed and distrusted.
async fn project_name(path: String) -> Result<String, Problem> {
    blocking(move || Ok(real_folder(Path::new(&path)).map_or(path, |real| text(&real)))).await
}

pub async fn open_project(handle: Handle, path: String) -> Result<SkillProject, Problem> {
    let path = blocking(move || Ok(text(&real_folder(Path::new(&path))?))).await?;
    let open = move |core: &mut Core| {
        core.store.open_skill_project(&path)?;
        core.clients.emit(SkillEvent::LibraryChanged);
        let mut all = core.store.skill_projects()?.into_iter().map(|(project, _)| project);
        all.find(|project| project.path == path).ok_or_else(|| Problem::not_found(&path))
    };
    handle.call(open).await
}

pub async fn trust_project(handle: Handle, path: String, is_trusted: bool) -> Result<(), Problem> {
    let path = project_name(path).await?;
    let trust = move |core: &mut Core| {
        core.store.trust_skill_project(&path, is_trusted)?;
        crate::mcp::review(core)?;
        core.clients.emit(SkillEvent::LibraryChanged);
        // Open editors show whether their skill is trusted.
        core.skills
            .watching
            .skills_under(Path::new(&path))
            .into_iter()
            .for_each(|key| core.clients.emit(SkillEvent::Changed(key)));
        Ok(())
    };
    handle.call(trust).await
}

pub async fn close_project(handle: Handle, path: String) -> Result<(), Problem> {
    let path = project_name(path).await?;
    let close = move |core: &mut Core| {
        if !core.store.close_skill_project(&path)? {
            return Err(SkillProblem::SkillProjectNotOpen { path }.into());
        }
        core.clients.emit(SkillEvent::LibraryChanged);
        Ok(())
    };
    handle.call(close).await
}
