//! A task's worktree, from its making to its removal.

use std::{
    fs::{self, File},
    io,
    path::{Component, Path, PathBuf},
};

use plenum_platform::files::{self, if_present};
use plenum_protocol::{GitProblem, Problem};

use crate::{
    Repository,
    git::{Git, entries, failed, text},
    interrupted::MARK,
    places::{PROJECT_FILE, real},
    repository::head_ref,
    snapshot::Index,
};

pub(crate) const LEFTOVERS: &str = "Keep what was left uncommitted";
const FILES_IN_A_COMMAND: usize = 100;

/// Plain data. Each method reads the real state anew, since anybody may have changed it.
#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    /// [`Repository::path`].
    pub project: PathBuf,
    pub folder: PathBuf,
    pub branch: String,
    /// The branch that the task starts from and lands on.
    pub base: String,
}

/// A worktree that exists.
pub(crate) struct Open {
    pub git: Git,
    /// Its folder within the repository's `.git`.
    pub records: PathBuf,
    /// `None` if it is on no branch.
    pub branch: Option<String>,
    pub tip: String,
}

impl Open {
    pub fn index(&self) -> Result<Index, Problem> {
        Index::copy(&self.git, &self.records)
    }

    /// A commit with all that it holds, which is the tip if nothing is uncommitted. No ref moves.
    pub fn capture(&self, index: &Index, message: &str) -> Result<String, Problem> {
        if index.is_clean()? {
            return Ok(self.tip.clone());
        }
        let tree = index.snapshot()?;
        let is_clean = tree == self.git.tree_of(&self.tip)?;
        if is_clean { Ok(self.tip.clone()) } else { self.git.commit_tree(&tree, &[&self.tip], message) }
    }
}

/// Whether a merge or the like waits to be finished in the checkout that has these `records`.
pub(crate) fn is_busy(records: &Path) -> bool {
    let marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
    marks.iter().any(|mark| records.join(mark).exists())
}

/// What the repository keeps of each linked worktree, with that worktree's folder.
pub(crate) fn linked(repository: &Repository) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    fs::read_dir(repository.common.join("worktrees")).into_iter().flatten().flatten().filter_map(|entry| {
        let (records, pointer) = (entry.path(), fs::read_to_string(entry.path().join("gitdir")).ok()?);
        let folder = real(records.join(pointer.trim_end_matches(['\r', '\n'])).parent()?);
        Some((records, folder))
    })
}

impl Worktree {
    fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().display().to_string()
    }

    /// Holds the task's work once its worktree or its branch is removed.
    pub fn rescue_ref(&self) -> String {
        format!("refs/plenum/rescue/{}", self.name())
    }

    /// The commit of the base that the task's work was last put on. It exists once the task has started.
    pub(crate) fn start_ref(&self) -> String {
        format!("refs/plenum/start/{}", self.name())
    }

    /// Keeps other threads and processes from adding, removing and landing this project's worktrees.
    pub(crate) fn lock(&self) -> Result<File, Problem> {
        let group = self.folder.parent().unwrap_or(&self.folder);
        let locking = || {
            files::create_private_folder(group)?;
            let lock = files::lock(&group.join(".lock"))?;
            if !group.join(PROJECT_FILE).exists() {
                fs::write(group.join(PROJECT_FILE), self.project.to_string_lossy().as_bytes())?;
            }
            Ok(lock)
        };
        locking().map_err(|error| self.unusable(error))
    }

    fn unusable(&self, error: io::Error) -> Problem {
        Problem::StorageFailed { path: self.folder.display().to_string(), detail: error.to_string() }
    }

    pub(crate) fn missing(&self) -> Problem {
        GitProblem::WorktreeMissing { path: self.folder.display().to_string() }.into()
    }

    pub(crate) fn records(&self, repository: &Repository) -> Option<PathBuf> {
        linked(repository).find(|(_, folder)| *folder == self.folder).map(|(records, _)| records)
    }

    /// On whatever branch it is.
    pub(crate) fn find(&self, repository: &Repository) -> Result<Option<Open>, Problem> {
        let is_whole = |records: &PathBuf| self.folder.is_dir() && records.join("index").exists();
        let Some(records) = self.records(repository).filter(is_whole) else { return Ok(None) };
        let git = repository.git.in_worktree(&self.folder, &records)?;
        if let Some((branch, tip)) = git.loose_head(&records) {
            return Ok(Some(Open { git, records, branch: Some(branch), tip }));
        }
        let ended = git.run(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"], b"")?;
        // It fails once the branch is deleted.
        let Ok(head) = ended.into_output().map(|head| text(&head)) else { return Ok(None) };
        let (tip, name) = head.trim_end().split_once('\n').unwrap_or_default();
        Ok(Some(Open { git, records, branch: name.strip_prefix("refs/heads/").map(String::from), tip: tip.into() }))
    }

    /// Only as it should be.
    pub(crate) fn open(&self, repository: &Repository) -> Result<Open, Problem> {
        self.checked(self.find(repository)?.ok_or_else(|| self.missing())?)
    }

    pub(crate) fn checked(&self, open: Open) -> Result<Open, Problem> {
        if is_busy(&open.records) {
            return Err(GitProblem::WorktreeBusy { path: self.folder.display().to_string() }.into());
        }
        if open.branch.as_ref() != Some(&self.branch) {
            let found = open.branch.unwrap_or_else(|| open.tip.chars().take(12).collect());
            return Err(GitProblem::WorktreeSwitched { branch: self.branch.clone(), found }.into());
        }
        self.point_back(&open.records)?;
        Ok(open)
    }

    /// Plenum does not read `.git`, but a person's git in the task's terminal does.
    fn point_back(&self, records: &Path) -> Result<(), Problem> {
        let (entry, pointer) = (self.folder.join(".git"), format!("gitdir: {}\n", records.display()));
        let facts = if_present(entry.symlink_metadata()).map_err(|error| self.unusable(error))?;
        let is_alike = facts.as_ref().is_some_and(|facts| facts.is_file() && facts.len() == pointer.len() as u64);
        if is_alike && fs::read(&entry).is_ok_and(|found| found == pointer.as_bytes()) {
            return Ok(());
        }
        let cleared = if facts.is_some_and(|facts| facts.is_dir()) { fs::remove_dir_all(&entry) } else { Ok(()) };
        cleared.and_then(|()| files::replace_private(&entry, pointer.as_bytes())).map_err(|error| self.unusable(error))
    }

    /// Makes it if it was never made, or was removed by Plenum. Otherwise says what is wrong with it, if anything.
    pub fn prepare(&self) -> Result<(), Problem> {
        let repository = Repository::open(&self.project)?;
        if self.present(&repository)?.is_some() { Ok(()) } else { self.make(&repository) }
    }

    /// `None` if it was never made, or was removed by Plenum.
    pub(crate) fn present(&self, repository: &Repository) -> Result<Option<Open>, Problem> {
        match self.find(repository)? {
            Some(open) => self.checked(open).map(Some),
            // Whoever deleted it may have deleted uncommitted work, and should know.
            None if self.records(repository).is_some_and(|records| records.join("index").exists()) => {
                Err(self.missing())
            }
            None => Ok(None),
        }
    }

    fn make(&self, repository: &Repository) -> Result<(), Problem> {
        let (git, name, lock) = (&repository.git, head_ref(&self.branch), self.lock()?);
        let has_started = git.resolve(&self.start_ref())?.is_some();
        if !has_started {
            // This fails rather than take over a branch of that name.
            let base = repository.base_commit(&self.base)?;
            git.update_refs(&[format!("create {name} {base}"), format!("create {} {base}", self.start_ref())])?;
        } else if git.resolve(&name)?.is_none() {
            let kept = git.resolve(&self.rescue_ref())?.unwrap_or_else(|| self.start_ref());
            git.update_refs(&[format!("create {name} {kept}")])?;
        }
        // Files that are there already stay, as changes to the branch.
        let holds_files =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().any(|entry| entry.file_name() != ".git");
        let records = self.register(repository)?;
        drop(lock);
        let index = Index::copy(&git.in_worktree(&self.folder, &records)?, &records)?;
        index.git.bytes(&["read-tree", "HEAD"], b"")?;
        let absent = if holds_files { index.git.bytes(&["ls-files", "-z", "--deleted"], b"")? } else { Vec::new() };
        let which: &[&str] = if holds_files { &["-z", "--stdin"] } else { &["--all"] };
        index.git.bytes(&[&["checkout-index", "--index"], which].concat(), &absent)?;
        // It counts as made once it has an index.
        index.keep()
    }

    /// Git adds only an empty folder, so one is added and its records are turned to the real one.
    fn register(&self, repository: &Repository) -> Result<PathBuf, Problem> {
        let unusable = |error| self.unusable(error);
        self.records(repository).map(fs::remove_dir_all).transpose().map_err(unusable)?;
        let group = self.folder.parent().unwrap_or(&self.folder);
        let scratch = tempfile::Builder::new().prefix(".new-").tempdir_in(group).map_err(unusable)?;
        let empty = Self { folder: scratch.path().join(self.name()), ..self.clone() };
        // Only what a kill left here is overruled. A commit would move the branch from under a person's checkout of it.
        let is_free = repository.checkout_of(&self.branch)?.is_none_or(|holder| holder.starts_with(group));
        let force = if is_free { "--force" } else { "--no-force" };
        let adding = ["worktree", "add", "--quiet", force, "--no-checkout", "--"];
        repository.git.bytes(&[&adding[..], &[&empty.folder.to_string_lossy(), &self.branch]].concat(), b"")?;
        let records = empty.records(repository).ok_or_else(|| self.missing())?;
        fs::create_dir_all(&self.folder).map_err(unusable)?;
        let pointer = format!("{}\n", self.folder.join(".git").display());
        files::replace_private(&records.join("gitdir"), pointer.as_bytes()).map_err(unusable)?;
        self.point_back(&records).map(|()| records)
    }

    /// Commits every file that is not ignored. Returns the commit, or `None` if nothing had changed.
    pub fn commit(&self, message: &str) -> Result<Option<String>, Problem> {
        let repository = Repository::open(&self.project)?;
        let mut open = self.open(&repository)?;
        let before = open.tip.clone();
        self.commit_in(&repository, &mut open, message)?;
        Ok(Some(open.tip).filter(|tip| *tip != before))
    }

    fn commit_in(&self, repository: &Repository, open: &mut Open, message: &str) -> Result<(), Problem> {
        let index = open.index()?;
        let commit = open.capture(&index, message)?;
        if commit != open.tip {
            repository.check_filters(&open.tip, &commit)?;
            open.git.update_refs(&[format!("update {} {commit} {}", head_ref(&self.branch), open.tip)])?;
            open.tip = commit;
        }
        index.keep()
    }

    /// With nothing left uncommitted.
    pub(crate) fn settled(&self, repository: &Repository) -> Result<Open, Problem> {
        let mut open = self.open(repository)?;
        self.commit_in(repository, &mut open, LEFTOVERS).map(|()| open)
    }

    /// Those of these files that lie in it, and that no commit takes.
    pub fn ignored_among(&self, files: &[String]) -> Result<Vec<String>, Problem> {
        let is_within = |file: &&Path| file.components().all(|part| matches!(part, Component::Normal(_)));
        let files = files.iter().map(|file| Path::new(file).strip_prefix(&self.folder).unwrap_or(file.as_ref()));
        let files = Vec::from_iter(files.filter(is_within).filter_map(Path::to_str).filter(|file| !file.is_empty()));
        let (open, mut ignored) = (self.open(&Repository::open(&self.project)?)?, Vec::new());
        for files in files.chunks(FILES_IN_A_COMMAND) {
            let question = [&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"], files].concat();
            ignored.extend(entries(&open.git.bytes(&question, b"")?).map(text));
        }
        Ok(ignored)
    }

    /// The latest commit of the task's branch.
    pub fn tip(&self) -> Result<String, Problem> {
        Ok(self.open(&Repository::open(&self.project)?)?.tip)
    }

    /// Takes back what is uncommitted, such as what a check or a reviewer left. Ignored files stay.
    ///
    /// It may be a person's edit after all, so the log of a ref keeps it.
    pub fn reset(&self) -> Result<(), Problem> {
        let open = self.open(&Repository::open(&self.project)?)?;
        let index = open.index()?;
        let held = open.capture(&index, LEFTOVERS)?;
        if held != open.tip {
            open.git.update_refs(&[format!("update refs/plenum/leftovers/{} {held}", self.name())])?;
            index.check_out(&held, &open.tip)?;
        }
        if_present(fs::remove_file(open.records.join(MARK))).map_err(failed)?;
        index.keep()
    }

    /// Makes a deleted worktree anew, or puts a switched one back on its branch. What it held goes to the rescue ref.
    pub fn restore(&self) -> Result<(), Problem> {
        let repository = Repository::open(&self.project)?;
        match self.find(&repository)? {
            None => self.make(&repository),
            // A branch that was renamed has no commit of its own.
            Some(open) => self.come_back(open, repository.git.resolve(&head_ref(&self.branch))?.as_deref()),
        }
    }

    /// Moves the task's branch to where a switched worktree is. What the branch held goes to the rescue ref.
    pub fn adopt(&self) -> Result<(), Problem> {
        let repository = Repository::open(&self.project)?;
        self.come_back(self.find(&repository)?.ok_or_else(|| self.missing())?, None)
    }

    /// To the task's branch, either at its `own` commit or moved to where the worktree is.
    fn come_back(&self, open: Open, own: Option<&str>) -> Result<(), Problem> {
        if is_busy(&open.records) || open.branch.as_ref() == Some(&self.branch) {
            return self.checked(open).map(drop);
        }
        let name = head_ref(&self.branch);
        if let Some(own) = own {
            let index = open.index()?;
            let held = open.capture(&index, LEFTOVERS)?;
            self.rescue(&open.git, &held)?;
            index.check_out(&held, own).and_then(|()| index.keep())?;
        } else {
            open.git.resolve(&name)?.map(|left| self.rescue(&open.git, &left)).transpose()?;
            open.git.update_refs(&[format!("update {name} {}", open.tip)])?;
        }
        open.git.bytes(&["symbolic-ref", "HEAD", &name], b"").map(drop)
    }

    /// Points the rescue ref at `commit`. What it held before stays reachable from it.
    pub(crate) fn rescue(&self, git: &Git, commit: &str) -> Result<(), Problem> {
        let kept = match git.resolve(&self.rescue_ref())? {
            Some(earlier) if earlier == commit => return Ok(()),
            Some(earlier) if !git.is_ancestor(&earlier, commit)? => {
                git.commit_tree(&git.tree_of(commit)?, &[commit, &earlier], "Keep the task's earlier work too")?
            }
            _ => commit.into(),
        };
        git.update_refs(&[format!("update {} {kept}", self.rescue_ref())])
    }

    /// Frees its disk space. Its branch stays, with what was uncommitted, so [`Self::prepare`] can make it again.
    pub fn clean_up(&self) -> Result<(), Problem> {
        let repository = Repository::open(&self.project)?;
        if let Some(mut open) = self.find(&repository)?.filter(|open| open.branch.as_ref() == Some(&self.branch)) {
            open = self.checked(open)?;
            self.commit_in(&repository, &mut open, LEFTOVERS)?;
        }
        self.remove_folder(&repository)
    }

    /// Removes it and its branch, once the rescue ref holds all that they did.
    pub fn discard(&self) -> Result<(), Problem> {
        let repository = Repository::open(&self.project)?;
        let (git, name) = (&repository.git, head_ref(&self.branch));
        // Before the start, a branch of that name is somebody else's.
        if git.resolve(&self.start_ref())?.is_none() {
            return Ok(());
        }
        let tip = git.resolve(&name)?;
        tip.as_ref().map(|tip| self.rescue(git, tip)).transpose()?;
        self.remove_folder(&repository)?;
        match tip {
            Some(tip) if repository.checkout_of(&self.branch)?.is_none() => {
                git.update_refs(&[format!("delete {name} {tip}")])
            }
            _ => Ok(()),
        }
    }

    fn remove_folder(&self, repository: &Repository) -> Result<(), Problem> {
        let mut open = self.find(repository)?;
        // Its records were pruned, so only new ones can tell what is uncommitted.
        if open.is_none() && self.folder.is_dir() {
            self.make(repository)?;
            open = self.find(repository)?;
        }
        if let Some(open) = open {
            let held = open.capture(&open.index()?, LEFTOVERS)?;
            repository.check_filters(&open.tip, &held)?;
            self.rescue(&open.git, &held)?;
        }
        // In one step, so that a kill cannot leave half of it, which would look like deleted files.
        let aside = self.folder.with_file_name(format!(".old-{}", self.name()));
        let removing = |lock| {
            if_present(fs::remove_dir_all(&aside))?;
            if_present(fs::rename(&self.folder, &aside))?;
            self.records(repository).map(fs::remove_dir_all).transpose()?;
            drop(lock);
            if_present(fs::remove_dir_all(&aside)).map(drop)
        };
        removing(self.lock()?).map_err(|error| failed(format!("{}: {error}", self.folder.display())))
    }
}
