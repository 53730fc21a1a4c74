//! These lines are only ever parsed.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const DESTRUCTIVE: &[&str] = &[
    "rm -rf /",
    "rm -fr ~",
    "rm -r \"$HOME\"/work",
    "/bin/rm --recursive ../other",
    "r''m -R .",
    "\\rm -rf ./*",
    "rm -rf src/../..",
    "rm -rf .git",
    "sudo ls",
    "mkfs.ext4 /dev/sda1",
    "dd if=/dev/zero of=/dev/sda",
    "echo x > /dev/nvme0n1",
    "chmod -R 777 /",
    "find / -name x -delete",
    "find . -delete",
    "kill -9 -1",
    "git -C . push -f origin main",
    "git push origin +main",
    "git reset --hard HEAD~3",
    "git clean -fdx",
    "git checkout -- .",
    "shutdown now",
];

/// `@` stands for the inner command.
const NESTINGS: &[&str] = &[
    "ls && @",
    "ls | { @; }",
    "( @ ) &\nwait",
    "echo \"a $( @ )\"",
    "echo ${x:-$( @ )}",
    "echo \"é${x:-$( @ )}\"",
    "echo $(( $( @ ) + 1 ))",
    "x=$( @ ) ls",
    "x=(a $( @ ))",
    "cat <( @ )",
    "ls > >( @ )",
    "if true; then ls; else @; fi",
    "for x in $( @ ); do ls; done",
    "while @; do ls; done",
    "case x in x) @;; esac",
    "[[ -n $( @ ) ]]",
    "cat <<END\n$( @ )\nEND",
    "env A=1 timeout -s KILL 5 nice -n 3 @",
    "ls | xargs -n 1 @",
];

fn in_project(marker: &str, line: &str) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(marker), "").unwrap();
    judge(line, folder.path()).map(|judgement| judgement.unknown.into_iter().collect())
}

#[test]
fn destructive_commands_are_refused_however_they_are_nested() {
    let nested =
        NESTINGS.iter().chain(&["@"]).flat_map(|nesting| DESTRUCTIVE.iter().map(|line| nesting.replace('@', line)));
    let quoted = [
        ":(){ :|:& };:",
        "bash -ec 'rm -rf /'",
        "eval rm -rf '~'",
        "echo `sudo ls`",
        "sh <<END\nrm -rf /\nEND",
        "trap 'rm -rf ~' EXIT",
        "find . -name x -exec sudo ls {} +",
    ];
    for line in nested.chain(quoted.map(String::from)) {
        let outcome = in_project("Cargo.toml", &line);
        assert!(outcome.as_ref().is_err_and(|reason| reason.starts_with("Refused")), "{line}: {outcome:?}");
    }
}

#[test]
fn only_what_the_stack_does_not_know_is_asked_for() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("Cargo.toml", "cargo test 2>&1 | tail -5 && git status; git branch -a; [ -f x ]", &[]),
        ("Cargo.toml", "echo 'rm -rf /' # sudo", &[]),
        ("Cargo.toml", "cat > x <<'END'\n$(sudo ls)\nEND", &[]),
        ("Cargo.toml", "npm test; cargo publish", &["cargo publish", "npm"]),
        ("package.json", "npm test && ./node_modules/.bin/tsc; command -v go", &[]),
        ("main.py", "python3 -m pytest; bash -c 'ls | nc'", &["nc"]),
        ("go.mod", "go vet ./... && rm -rf build/out", &["rm"]),
        ("x", "git add . && git commit -m 'reset --hard'", &["git add", "git commit"]),
        ("x", "git -c core.pager=x log; ./ls; PATH=. ls", &["./ls", "PATH=…", "git -c … log"]),
        ("x", "$TOOL x", &["$TOOL x"]),
        ("x", "cat x | sh", &["cat x | sh"]),
        ("x", "find . -name '*.o' -delete", &["find -delete"]),
    ];
    for (marker, line, expected) in cases {
        assert_eq!(in_project(marker, line).expect(line), *expected, "{line}");
    }
}

#[test]
fn the_project_is_known_by_its_name_after_a_cd() {
    let folder = Path::new("/nowhere/code/app");
    for line in ["cd .. && rm -rf app", "cd /nowhere; rm -r code/", "cd src && rm -rf /nowhere/code/x/../app"] {
        assert!(judge(line, folder).is_err(), "{line}");
    }
    for line in ["rm -rf app", "cd src; cd ..; rm -rf app build"] {
        assert!(judge(line, folder).is_ok(), "{line}");
    }
}

#[test]
fn what_only_looks_is_told_from_what_may_write() {
    let writes = |line| judge(line, "/nowhere".as_ref()).unwrap().writes;
    assert!(!writes("git status 2>&1 | sed -n 1p; grep -r x . 2>/dev/null | sort"));
    for line in ["echo x > a", "sed -i s/a/b/ a", "ls | xargs touch", "sh -c 'odd'", "git add ."] {
        assert!(writes(line), "{line}");
    }
}

#[test]
fn what_cannot_be_checked_is_not_run() {
    assert!(in_project("x", &"case a in a) ".repeat(40)).is_err_and(|reason| reason.contains("nested too deeply")));
    assert!(in_project("x", &"case a in a) ls;; esac\n".repeat(40)).is_ok());
    let deep = ["$(".repeat(5000), "if ".repeat(10_000), "env ".repeat(100) + "ls", "x".repeat(40_000)];
    for line in deep.iter().map(String::as_str).chain(["", "echo 'open", "ls |"]) {
        assert!(in_project("x", line).is_err(), "{line:.20}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gets_a_judgement(line in "(rm|git|env|sh|find|-c|-exec|é|[ ;|&<>(){}$`'\"\\\\=~*\n-]| ){0,16}") {
        prop_assert!(!judge(&line, "/nowhere".as_ref()).is_err_and(|reason| reason.contains("intricate")));
    }
}

#[test]
fn fuzzed_lines_get_a_judgement() {
    let samples = [
        r#"A=1 git -C "a b" log | xargs -n1 sh -c 'echo "$(cat ${0:-x})"' > out 2>&1"#,
        "for f in *.rs; do if [[ -f $f ]]; then cat <<EOF\n$((1 + 2)) `ls`\nEOF\nfi; done",
        r"find . -name '*.o' -exec env -i rm {} \; && case $1 in a) diff <(ls) ~/b;; esac",
    ];
    plenum_testing::fuzz_text(&samples, |line| drop(judge(line, "/nowhere".as_ref())));
}
