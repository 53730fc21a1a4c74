//! Where worktrees lie, and what they and their branches are called.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use plenum_protocol::{Problem, hexadecimal};

use crate::{Repository, Worktree, repository::head_ref};

/// In each project's folder, beside its worktrees, where no sandboxed command can write.
pub(crate) const PROJECT_FILE: &str = ".project";
const BRANCH_PREFIX: &str = "task/";
const MAX_SLUG_CHARACTERS: usize = 40;

/// The folder that holds a folder for each project, and in those the worktrees.
#[derive(Clone, Debug)]
pub struct Worktrees(pub PathBuf);

impl Worktrees {
    /// `PLENUM_WORKTREES`, or else beside the data folder, which is closed to agents.
    pub fn beside(data_folder: &Path) -> Self {
        let named = env::var_os("PLENUM_WORKTREES").map(PathBuf::from).filter(|path| path.is_absolute());
        let data = real(data_folder);
        let name = format!("{}-worktrees", data.file_name().unwrap_or_default().display());
        Self(real(&named.unwrap_or_else(|| data.with_file_name(name))))
    }

    /// Names a task's worktree and its branch, such as `task/12-add-a-greeting`, and makes neither.
    ///
    /// An empty `base` is the branch that is checked out. Of the title only plain letters and digits are used.
    pub fn plan(&self, project: &Path, number: u32, title: &str, base: &str) -> Result<Worktree, Problem> {
        let repository = Repository::open(project)?;
        let base = if base.is_empty() { repository.current_branch()? } else { base.into() };
        repository.base_commit(&base)?;
        let refs = repository.git.line(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/plenum"])?;
        let is_taken = |name: String| refs.lines().any(|taken| Path::new(taken).starts_with(&name));
        // Git cannot have both `task` and `task/12`.
        let prefix = if refs.lines().any(|name| name == "refs/heads/task") { "task-" } else { BRANCH_PREFIX };
        let stem = format!("{number}-{}", slug(title));
        // Another data folder counts its tasks from 1 too.
        let mut attempt = 1;
        loop {
            let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
            let branch = format!("{prefix}{}{suffix}", stem.trim_end_matches('-'));
            let worktree = Worktree { base: base.clone(), ..self.of_branch(&repository.path, &branch) };
            if !(is_taken(head_ref(&worktree.branch)) || is_taken(worktree.start_ref()) || worktree.folder.exists()) {
                return Ok(worktree);
            }
            attempt += 1;
        }
    }

    /// The one that was planned with this branch, but for its base.
    pub fn of_branch(&self, project: &Path, branch: &str) -> Worktree {
        let label = slug(&project.file_name().unwrap_or_default().to_string_lossy());
        let mark = fingerprint(&[project.as_os_str().as_encoded_bytes()]);
        let group = self.0.join(format!("{label}-{}", &mark[..8]).trim_start_matches('-'));
        let folder = group.join(branch.get(BRANCH_PREFIX.len()..).unwrap_or(branch));
        Worktree { project: project.into(), folder, branch: branch.into(), base: String::new() }
    }

    /// One of [`Self::all`], as far as its folder tells.
    pub fn of_folder(&self, folder: &Path) -> Option<Worktree> {
        let (folder, project) = self.all().into_iter().find(|(known, _)| known == folder)?;
        let branch = format!("{BRANCH_PREFIX}{}", folder.file_name()?.display());
        Some(Worktree { project, folder, branch, base: String::new() })
    }

    fn project_of(folder: &Path) -> Option<PathBuf> {
        fs::read_to_string(folder.with_file_name(PROJECT_FILE)).ok().map(PathBuf::from)
    }

    /// Each worktree's folder, with its project.
    pub fn all(&self) -> Vec<(PathBuf, PathBuf)> {
        let is_shown = |entry: &fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let folders_in = |folder: &Path| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.filter(|entry| is_shown(entry) && entry.path().is_dir()).map(|entry| entry.path())
        };
        let folders = folders_in(&self.0).flat_map(|group| Vec::from_iter(folders_in(&group)));
        folders.filter_map(|folder| Self::project_of(&folder).map(|project| (folder, project))).collect()
    }
}

/// Canonical as far as it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    let existing = plenum_platform::folder::Folder::open(path).map(|folder| folder.path().to_owned());
    existing.unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real(parent).join(name),
        None => path.into(),
    })
}

fn slug(text: &str) -> String {
    let words = text.split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    slug.truncate(MAX_SLUG_CHARACTERS);
    slug.trim_end_matches('-').into()
}

/// Sixteen hexadecimal digits that are the same in every version.
pub(crate) fn fingerprint(parts: &[&[u8]]) -> String {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_le_bytes());
        context.update(part);
    }
    hexadecimal(&context.finish().as_ref()[..8])
}

/// Links are not followed.
pub fn size_of_folder(folder: &Path) -> u64 {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|facts| facts.len()).sum()
}
