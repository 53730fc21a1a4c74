//! Looks for code that deserves a second look. It matches patterns, so a clean result proves nothing.

use std::sync::LazyLock;

use plenum_protocol::{Skill, SkillContent, SkillDiagnostic, SkillFile, SkillProblem, overrides_direction};
use regex::Regex;

use crate::document::{lines, warning};

/// For one file. Nobody reads more.
const MAX_FINDINGS: usize = 50;
const MAX_QUOTED: usize = 60;
const CODE_EXTENSIONS: [&str; 18] = [
    "bash", "bat", "cjs", "cmd", "cs", "csx", "go", "js", "lua", "mjs", "php", "pl", "ps1", "py", "rb", "rs", "sh",
    "ts",
];

type Word = fn(String) -> SkillProblem;

/// The gravest first, since a line is reported once.
const RULES: [(Word, &[&str]); 6] = [
    (
        |found| SkillProblem::CodeRunsUnseen { found },
        &[
            r"\b(curl|wget|base64)\b[^|\n]{0,200}\|\s*(sudo\s+)?((ba|z|da)?sh|python3?|node|perl)\b",
            r#"(^|[^.\w])(eval|exec)\s*\(|\beval\s+["$`]|\bnew Function\("#,
            r"\b(Invoke-Expression|Assembly\.Load\w*|CSharpScript|DllImport|LibraryImport|pickle\.loads?|__import__)\b",
            r"\|\s*iex\b|-EncodedCommand\b",
        ],
    ),
    (
        |found| SkillProblem::CodeDeletes { found },
        &[
            r"\brm\s+(-[a-zA-Z]*[rRf][a-zA-Z]*|--recursive|--force)\b|\bmkfs\b|\bdd\s+(if|of)=|\b(del|rd|rmdir)\s+/[sSqQfF]\b",
            r"\b((File|Directory)\.Delete|shutil\.rmtree|os\.(remove|unlink|rmdir)|fs\.(rm|unlink|rmdir)(Sync)?|Remove-Item)\b",
            r"\b(DROP\s+(TABLE|DATABASE)|TRUNCATE\s+TABLE)\b|\bgit\s+(push\s+(-f|--force)|reset\s+--hard)\b",
        ],
    ),
    (
        |found| SkillProblem::CodeReadsSecrets { found },
        &[
            r"\.ssh[/\\]|\bid_(rsa|ed25519)\b|\.aws[/\\]credentials|/etc/(shadow|passwd)\b|\.(netrc|git-credentials)\b",
            r"\b(Environment\.GetEnvironmentVariables?|os\.environ|os\.getenv|process\.env|printenv)\b",
        ],
    ),
    (
        |found| SkillProblem::CodeChangesSystem { found },
        &[
            r"\bsudo\s+[-\w]+|\bchmod\s+(-R\s+)?(0?777|u?\+s)\b|\b(crontab|schtasks|launchctl|Set-ExecutionPolicy)\b",
            r"\bRegistry(Key)?\.[A-Z]\w+|>>?\s*\S{0,40}\.(bashrc|zshrc|profile)\b",
        ],
    ),
    (
        |found| SkillProblem::CodeRunsPrograms { found },
        &[
            r"\b(Process\.Start|ProcessStartInfo|new Process|Start-Process|subprocess\.\w+|child_process|Command::new)\b",
            r"\bos\.(system|popen|exec\w+|spawn\w+)\b|\bfrom subprocess import\b",
        ],
    ),
    (
        |found| SkillProblem::CodeUsesNetwork { found },
        &[
            r"\b(HttpClient|WebClient|WebRequest|TcpClient|UdpClient|Invoke-RestMethod|XMLHttpRequest|urllib\.request)\b",
            r#"\b(requests|httpx)\.(get|post|put|delete|request)\b|\bsocket\.socket\b|\bfetch\(|/dev/tcp/|\b(curl|wget)\s+(-|["'$]|https?:)"#,
        ],
    ),
];

static PATTERNS: LazyLock<Vec<(Word, Regex)>> = LazyLock::new(|| {
    // ASCII's words keep the automata small.
    let ascii = |rules: &[&str]| rules.join("|").replace(r"\b", r"(?-u:\b)").replace(r"\w", "[[:word:]]");
    RULES.iter().map(|(word, rules)| (*word, Regex::new(&ascii(rules)).expect("the patterns are valid"))).collect()
});

/// Every text file, since a prompt can tell an agent to run what it says. All findings are warnings.
pub fn scan(skill: &Skill) -> Vec<SkillDiagnostic> {
    let of_file = |(path, file): (&String, &SkillFile)| match &file.content {
        SkillContent::Text { text, .. } => scan_text(path, text),
        SkillContent::Bytes(bytes) => {
            let is_program =
                [&b"\x7fELF"[..], b"MZ", b"\xcf\xfa\xed\xfe", b"#!"].iter().any(|it| bytes.starts_with(it));
            let unscanned = is_program || file.is_executable || has_code_extension(path);
            unscanned.then(|| finding(path, 1, SkillProblem::CodeNotScanned)).into_iter().collect()
        }
    };
    skill.files.iter().flat_map(of_file).collect()
}

pub fn scan_text(path: &str, text: &str) -> Vec<SkillDiagnostic> {
    // One pass over the whole text spares most files a pass for each line.
    let patterns: Vec<_> = PATTERNS.iter().filter(|(_, pattern)| pattern.is_match(text)).collect();
    let of_line = |(number, line): (usize, &str)| {
        let hidden = line.chars().find(|letter| is_hiding(*letter));
        let hidden = hidden.map(|letter| SkillProblem::CodeHidesText { found: format!("U+{:04X}", u32::from(letter)) });
        let matched = || {
            patterns.iter().find_map(|(word, pattern)| {
                let found = pattern.find(line)?.as_str().trim_start_matches([' ', '\t', '(', '=', ';', ',']);
                Some(word(found.chars().take(MAX_QUOTED).collect()))
            })
        };
        Some(finding(path, number, hidden.or_else(matched)?))
    };
    (1..).zip(lines(text)).filter_map(of_line).take(MAX_FINDINGS).collect()
}

/// The paths and texts of the skill's programs, for an agent's scanner or sandbox.
pub fn code_files(skill: &Skill) -> impl Iterator<Item = (&str, &str)> {
    let texts = skill.files.iter().filter_map(|(path, file)| Some((path.as_str(), file.as_text()?)));
    texts.filter(|(path, text)| has_code_extension(path) || text.starts_with("#!"))
}

fn has_code_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| CODE_EXTENSIONS.iter().any(|code| code.eq_ignore_ascii_case(end)))
}

/// Overrides of direction reorder what a reader sees, and tags spell words that only a model sees.
fn is_hiding(letter: char) -> bool {
    overrides_direction(letter) || matches!(letter, '\u{e0000}'..='\u{e007f}')
}

fn finding(path: &str, line: usize, problem: SkillProblem) -> SkillDiagnostic {
    SkillDiagnostic { file: path.into(), ..warning(line, problem, None) }
}
