//! Finding files by name and by content. What git ignores is skipped, and no link is followed.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use globset::{GlobBuilder, GlobMatcher};
use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks::Lossy};
use ignore::{WalkBuilder, WalkState};
use parking_lot::Mutex;
use plenum_protocol::{ToolPlan, WorkKind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    builtin::{Builtin, Interest, MAX_OUTPUT_BYTES, clipped, fitting, listing, looking, parse},
    workspace::{Workspace, relative_name},
};

const MAX_MATCH_BYTES: usize = 300;
/// A file with a longer line is searched only up to it.
const MAX_LINE_BYTES: usize = 16 << 20;
/// Once compiled. A search's time and memory grow with it.
const MAX_PATTERN_BYTES: usize = 10 << 20;
const MAX_FILES_FOUND: usize = 100_000;

pub const GLOB: Builtin = Builtin {
    name: "glob",
    description: "Find the project's files by a pattern, such as *.rs or src/**/test_*.py.",
    properties: || json!({"pattern": {"type": "string"}, "path": {"type": "string", "description": "The folder to search"}}),
    required: &["pattern"],
    plan: glob,
};

pub const GREP: Builtin = Builtin {
    name: "grep",
    description: "Search the project's text files for a regular expression.",
    properties: || {
        json!({
            "pattern": {"type": "string"},
            "path": {"type": "string", "description": "The file or folder to search"},
            "glob": {"type": "string", "description": "Only such files, as in *.rs"},
            "ignore_case": {"type": "boolean"},
        })
    },
    required: &["pattern"],
    plan: grep,
};

#[derive(Deserialize)]
struct Arguments {
    pattern: String,
    #[serde(default)]
    path: String,
    glob: Option<String>,
    #[serde(default)]
    ignore_case: bool,
}

/// The files of a project: hidden ones too, but nothing of git's own or that it ignores.
pub fn walker(workspace: &Workspace, start: &Path) -> WalkBuilder {
    let (mut builder, workspace) = (WalkBuilder::new(start), workspace.clone());
    builder.hidden(false).require_git(false);
    builder.filter_entry(move |entry| entry.file_name() != ".git" && !workspace.hides(entry.path()));
    builder
}

struct Search {
    workspace: Workspace,
    start: PathBuf,
    names: Option<GlobMatcher>,
}

impl Search {
    fn new(workspace: Workspace, path: &str, pattern: Option<&str>) -> Result<Self, String> {
        let start = workspace.resolve(path)?;
        if !start.exists() {
            return Err(format!("{path} does not exist"));
        }
        let names = pattern.filter(|pattern| !pattern.is_empty()).map(|pattern| {
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = anywhere.to_owned() + relative_name(&start, pattern.as_ref()).trim_start_matches("./");
            GlobBuilder::new(&pattern).literal_separator(true).build().map(|glob| glob.compile_matcher())
        });
        Ok(Self { names: names.transpose().map_err(|error| error.to_string())?, workspace, start })
    }

    /// Each thread makes a visitor of its own, which says whether to go on.
    fn run<V: FnMut(&Path) -> bool + Send>(&self, interest: &Interest, visitor: impl Fn() -> V) {
        let is_named = |path: &Path| {
            let is_match = |names: &GlobMatcher| names.is_match(path.strip_prefix(&self.start).unwrap_or(path));
            path == self.start || self.names.as_ref().is_none_or(is_match)
        };
        walker(&self.workspace, &self.start).build_parallel().run(|| {
            let mut visit = visitor();
            Box::new(move |entry| {
                let file = entry.ok().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
                let goes_on = file.is_none_or(|file| !is_named(file.path()) || visit(file.path()));
                if goes_on && !interest.is_lost() { WalkState::Continue } else { WalkState::Quit }
            })
        });
    }
}

fn glob(arguments: Value, workspace: Workspace) -> Result<ToolPlan, String> {
    let Arguments { pattern, path, .. } = parse(arguments)?;
    let search = Search::new(workspace, &path, Some(&pattern))?;
    Ok(looking(WorkKind::Search, pattern, move |interest| {
        let found = Mutex::new(Vec::new());
        search.run(&interest, || {
            |path: &Path| {
                let mut found = found.lock();
                found.push(search.workspace.name(path));
                found.len() < MAX_FILES_FOUND
            }
        });
        Ok(listing(found.into_inner(), "No file matches."))
    }))
}

fn grep(arguments: Value, workspace: Workspace) -> Result<ToolPlan, String> {
    let Arguments { pattern, path, glob, ignore_case } = parse(arguments)?;
    let search = Search::new(workspace, &path, glob.as_deref())?;
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(ignore_case).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
    builder.size_limit(MAX_PATTERN_BYTES);
    let matcher = builder.build(&pattern).map_err(|error| format!("The pattern is not valid: {error}"))?;
    Ok(looking(WorkKind::Search, pattern, move |interest| {
        let (found, bytes) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
        let has_room = || bytes.load(Ordering::Relaxed) <= MAX_OUTPUT_BYTES;
        search.run(&interest, || {
            let (matcher, found, bytes, workspace) = (matcher.clone(), &found, &bytes, &search.workspace);
            let mut builder = SearcherBuilder::new();
            let mut searcher =
                builder.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MAX_LINE_BYTES)).build();
            move |path: &Path| {
                let keep = Lossy(|number, line: &str| {
                    let (name, line) = (workspace.name(path), clipped(line.trim_end(), MAX_MATCH_BYTES));
                    bytes.fetch_add(name.len() + line.len(), Ordering::Relaxed);
                    found.lock().push((name, number, line));
                    Ok(has_room())
                });
                // Opening strictly is slower, so only a file with a match is, and searched again.
                let mut has_match = false;
                let note = Lossy(|_, _: &str| {
                    has_match = true;
                    Ok(false)
                });
                // A file that cannot be read has no matches.
                searcher.search_path(&matcher, path, note).ok();
                if has_match && let Ok(file) = workspace.folder.open_real(path) {
                    searcher.search_file(&matcher, &file, keep).ok();
                }
                has_room()
            }
        });
        let mut found = found.into_inner();
        found.sort_unstable();
        Ok(match fitting(found.iter().map(|(name, number, line)| format!("{name}:{number}: {line}"))) {
            (_, 0) => "No matches.".into(),
            (text, count) if count < found.len() => text + "[There are more matches. Narrow the search.]",
            (text, _) => text,
        })
    }))
}
