//! Proof that a process lives: it holds a lock, which the system drops however the process ends.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
};

use tempfile::{NamedTempFile, TempPath};

use crate::files::{create_private_folder, if_present, remove_if_present};

const EXTENSION: &str = "lock";

/// This process's lock file, in a folder that holds one for each process. Dropping it removes the file.
#[derive(Debug)]
pub struct Presence {
    folder: PathBuf,
    _lock: Option<NamedTempFile>,
}

impl Presence {
    /// Also clears away the files of processes that died.
    pub fn announce(folder: &Path, name: &str) -> io::Result<Self> {
        create_private_folder(folder)?;
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == EXTENSION) && !is_held(&path)? {
                remove_if_present(&path)?;
            }
        }
        // It gets its name only once it is locked, or another process could take it for a dead one's.
        let unnamed = NamedTempFile::new_in(folder)?;
        unnamed.as_file().lock()?;
        let path = lock_path(folder, name);
        let file = unnamed.persist(&path)?;
        let lock = NamedTempFile::from_parts(file, TempPath::try_from_path(path)?);
        Ok(Self { folder: folder.to_owned(), _lock: Some(lock) })
    }

    /// Sees the others without being seen, where the folder cannot be written.
    pub fn unannounced(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), _lock: None }
    }

    pub fn is_alive(&self, name: &str) -> io::Result<bool> {
        is_held(&lock_path(&self.folder, name))
    }

    /// Calls `then` from a thread of its own once that process has ended. The thread sleeps until then.
    pub fn when_ended(&self, name: &str, then: impl FnOnce(io::Result<()>) + Send + 'static) {
        let path = lock_path(&self.folder, name);
        thread::spawn(move || then(if_present(File::open(path).and_then(|file| file.lock_shared())).map(drop)));
    }
}

fn lock_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(name).with_extension(EXTENSION)
}

fn is_held(path: &Path) -> io::Result<bool> {
    // A shared lock, so that two who ask at once do not take each other for the holder.
    match if_present(File::open(path))?.map(|file| file.try_lock_shared()) {
        None | Some(Ok(())) => Ok(false),
        Some(Err(TryLockError::WouldBlock)) => Ok(true),
        Some(Err(TryLockError::Error(error))) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_lives_for_as_long_as_it_holds_its_lock() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("crashed.lock"), "").unwrap();
        let first = Presence::announce(folder.path(), "first").unwrap();
        let second = Presence::announce(folder.path(), "second").unwrap();
        assert!(first.is_alive("second").unwrap());
        assert!(!first.is_alive("crashed").unwrap());

        let (sender, ended) = std::sync::mpsc::channel();
        first.when_ended("second", move |result| sender.send(result).unwrap());
        drop(second);
        ended.recv().unwrap().unwrap();
        assert!(!first.is_alive("second").unwrap());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
