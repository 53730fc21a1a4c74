//! Writing skills' folders. Whatever a write replaces or removes is kept as a version first.

use std::{
    fs::{self, File},
    path::Path,
};

use jiff::Timestamp;
use plenum_platform::files;
use plenum_protocol::{
    OpenedSkill, Problem, Skill, SkillDraft, SkillEvent, SkillKey, SkillLosses, SkillProblem, SkillShelf, SkillStamp,
};
use plenum_skills::{
    Document, folder,
    landing::Note,
    removed::{self, Removal},
    slug, stamp,
};
use tokio::sync::OwnedMutexGuard;

use super::{
    editing::{keep_draft_as_version, load, open, set_draft},
    shelves::{Shelves, text},
};
use crate::{
    core::{Core, Handle},
    network::blocking,
};

const LOCK_FILE: &str = "skills.lock";

/// While it is held, no other Plenum writes a skill's folder.
struct Turn {
    _here: OwnedMutexGuard<()>,
    _elsewhere: File,
    note: Note,
}

/// Finishes a save that a crash cut short. One whose writer lives is left to it.
pub fn recover(data_folder: &Path) {
    let note = Note::of(data_folder);
    if note.exists()
        && let Ok(lock) = files::open_private(&data_folder.join(LOCK_FILE))
        && lock.try_lock().is_ok()
    {
        note.finish();
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Problem {
    SkillProblem::SkillUnwritable { path: text(path), detail: error.to_string() }.into()
}

async fn take_turn(handle: &Handle) -> Result<(Turn, Shelves), Problem> {
    let prepare =
        |core: &mut Core| Ok((core.skills.writing.clone(), core.store.folder().to_owned(), Shelves::of(core)?));
    let (queue, data_folder, shelves) = handle.call(prepare).await?;
    let here = queue.lock_owned().await;
    let take = move || {
        let (lock, note) = (data_folder.join(LOCK_FILE), Note::of(&data_folder));
        let elsewhere = files::lock(&lock).map_err(|error| unwritable(&lock, &error))?;
        note.finish();
        Ok((Turn { _here: here, _elsewhere: elsewhere, note }, shelves))
    };
    blocking(take).await
}

fn folder_of(key: &SkillKey) -> Result<String, Problem> {
    match key {
        SkillKey::Folder(path) => Ok(path.clone()),
        SkillKey::Agent { .. } => Err(SkillProblem::SkillNotInFolder.into()),
    }
}

fn announce(core: &Core, key: &SkillKey) {
    core.clients.emit(SkillEvent::Changed(key.clone()));
    core.clients.emit(SkillEvent::LibraryChanged);
}

/// The folder that `skill` would get on `shelf`.
async fn place_for(handle: &Handle, shelf: SkillShelf, skill: &Skill) -> Result<String, Problem> {
    let name = slug(&Document::read(skill.main()).fields.name);
    handle.call(move |core| Ok(text(&Shelves::of(core)?.root_of(&shelf)?.join(name)))).await
}

/// Makes a folder named as the skill is.
pub async fn create(handle: &Handle, shelf: SkillShelf, skill: Skill) -> Result<OpenedSkill, Problem> {
    let path = place_for(handle, shelf, &skill).await?;
    let (key, (turn, _)) = (SkillKey::Folder(path.clone()), take_turn(handle).await?);
    let (skill, stamp, _turn) =
        blocking(move || Ok(turn.note.create(Path::new(&path), &skill).map(|stamp| (skill, stamp, turn))?)).await?;
    let made = key.clone();
    let record = move |core: &mut Core| {
        announce(core, &made);
        // Another skill may have had this folder.
        keep_draft_as_version(core, &made)?;
        set_draft(core, made.clone(), None)?;
        core.store.forget_skill_ties(&made)?;
        core.store.keep_skill_version(&made, &skill, &stamp)
    };
    handle.call(record).await?;
    open(handle, key).await
}

/// Refused if the folder is no longer `base`. The draft stays. It gives the new stamp.
pub async fn write(
    handle: &Handle,
    key: &SkillKey,
    skill: &Skill,
    base: Option<SkillStamp>,
) -> Result<SkillStamp, Problem> {
    let (path, (turn, shelves)) = (folder_of(key)?, take_turn(handle).await?);
    let (skill, read) = (skill.clone(), path.clone());
    let (old, old_stamp) = blocking(move || shelves.holding(&read).and_then(|_| load(&read))).await?;
    if old != skill && base.is_some_and(|base| base != old_stamp) {
        return Err(SkillProblem::SkillChangedOnDisk { path }.into());
    }
    if !old.files.is_empty() {
        let (key, old_stamp) = (key.clone(), old_stamp.clone());
        let keep = move |core: &mut Core| match core.store.skill_version_stamped(&key, &old_stamp)? {
            Some(_) => Ok(()),
            None => core.store.keep_skill_version(&key, &old, &old_stamp),
        };
        handle.call(keep).await?;
    }
    let saving = move || Ok(turn.note.save(Path::new(&path), &skill, &old_stamp).map(|stamp| (skill, stamp, turn))?);
    let ((skill, stamp, _turn), key) = (blocking(saving).await?, key.clone());
    let record = move |core: &mut Core| {
        announce(core, &key);
        core.store.keep_skill_version(&key, &skill, &stamp).map(|()| stamp)
    };
    handle.call(record).await
}

/// Typing goes on while the folder is written, so a draft that is newer than the request stays.
pub fn save(
    core: &mut Core,
    key: SkillKey,
    skill: Skill,
    base: Option<SkillStamp>,
) -> Result<impl Future<Output = Result<OpenedSkill, Problem>> + use<>, Problem> {
    folder_of(&key)?;
    let earlier = core.store.skill_draft(&key)?;
    if earlier.as_ref().is_some_and(|draft| draft.skill != skill) {
        keep_draft_as_version(core, &key)?;
    }
    let handle = core.handle.clone();
    Ok(async move {
        let (base, saved) = (write(&handle, &key, &skill, base).await?, key.clone());
        let settle = move |core: &mut Core| {
            let newer = core.store.skill_draft(&saved)?.filter(|draft| Some(draft) != earlier.as_ref());
            let kept = newer.filter(|draft| draft.skill != skill).map(|draft| SkillDraft { base, ..draft });
            set_draft(core, saved, kept)
        };
        handle.call(settle).await?;
        open(&handle, key).await
    })
}

/// [`bring_back`] undoes it.
pub async fn remove(handle: Handle, key: SkillKey) -> Result<(), Problem> {
    let (path, (_turn, shelves)) = (folder_of(&key)?, take_turn(&handle).await?);
    let read = path.clone();
    let look = move || {
        shelves.holding(&read)?;
        let is_link = Path::new(&read).is_symlink();
        Ok(match folder::read(Path::new(&read)) {
            Ok(skill) => (true, Some((stamp(&skill), skill))),
            // Such a folder is no skill, and may be anything.
            Err(SkillProblem::SkillFileMissing { .. }) => (is_link, None),
            Err(_) => (true, None),
        })
    };
    let ((is_there, saved), kept, missing) = (blocking(look).await?, key.clone(), path.clone());
    let keep = move |core: &mut Core| {
        if !is_there && !core.store.has_skill_draft(&kept)? {
            return Err(SkillProblem::SkillFileMissing { path: missing }.into());
        }
        keep_draft_as_version(core, &kept)?;
        saved.map_or(Ok(()), |(stamp, skill)| core.store.keep_skill_version(&kept, &skill, &stamp))?;
        Ok(core.store.folder().to_owned())
    };
    let removal = Removal::new(&handle.call(keep).await?, path.into(), Timestamp::now());
    let take_away = move || {
        let noted = files::create_private_folder(&removal.place).and_then(|()| removal.write_note());
        let moved = noted.and_then(|()| files::move_whole(&removal.origin, &removal.kept()));
        moved.map_err(|error| unwritable(&removal.origin, &error))
    };
    if is_there {
        blocking(take_away).await?;
    }
    handle.call(move |core| set_draft(core, key.clone(), None).map(|()| announce(core, &key))).await
}

/// Undoes the latest removal of that folder. Returns whether there was one.
pub async fn bring_back(handle: &Handle, key: &SkillKey) -> Result<bool, Problem> {
    let (path, _turn) = (folder_of(key)?, take_turn(handle).await?);
    let data_folder = handle.call(|core| Ok(core.store.folder().to_owned())).await?;
    let move_back = move || -> Result<bool, Problem> {
        let folder = Path::new(&path);
        let Some(removal) = removed::list(&data_folder).into_iter().find(|removal| removal.origin == folder) else {
            return Ok(false);
        };
        if folder.symlink_metadata().is_ok() {
            return Err(SkillProblem::SkillExists { path }.into());
        }
        let shelf = folder.parent().map_or(Ok(()), fs::create_dir_all);
        shelf.and_then(|()| files::move_whole(&removal.kept(), folder)).map_err(|error| unwritable(folder, &error))?;
        removal.forget();
        Ok(true)
    };
    let (is_back, key) = (blocking(move_back).await?, key.clone());
    handle.call(move |core| Ok(is_back.then(|| announce(core, &key)).is_some())).await
}

/// It replaces only an earlier package.
pub fn pack(skill: &Skill, output: &Path) -> Result<SkillLosses, Problem> {
    if output.exists() && output.extension().is_none_or(|extension| extension != "skillpkg") {
        return Err(unwritable(output, &std::io::Error::other("it is there already, and is no .skillpkg")));
    }
    Ok(SkillLosses(folder::write_package(skill, output, Timestamp::now())?))
}
