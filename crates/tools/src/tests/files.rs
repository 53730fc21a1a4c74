use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;
use crate::anchors::Lines;

impl Scratch {
    fn anchors(&self, path: &str) -> Vec<String> {
        let shown = self.call("read", json!({"path": path})).unwrap();
        shown.lines().map(|line| line.split('|').next().unwrap().into()).collect()
    }

    fn edit(&self, edits: Value) -> Result<String, String> {
        self.call("edit", json!({"path": "notes.txt", "edits": edits}))
    }

    fn refuses_to_write(&self, path: &str) -> bool {
        self.plan("write", json!({"path": path, "content": "x"})).is_err_and(|reason| reason.starts_with("Denied"))
    }
}

#[test]
fn edits_replace_insert_and_delete_together() {
    let scratch = Scratch::new();
    let at = scratch.anchors("notes.txt");
    let report = scratch.edit(json!([
        {"op": "insert_after", "anchor": at[4], "text": "six"},
        {"op": "replace", "anchor": at[1], "end": at[2], "text": "2\n2.5\n3\n"},
        {"op": "delete", "anchor": at[3]},
        {"op": "insert_before", "anchor": at[0], "text": "zero"},
    ]));
    assert_eq!(scratch.text("notes.txt"), "zero\none\n2\n2.5\n3\nfive\nsix\n");
    assert!(report.unwrap().contains(&scratch.anchors("notes.txt")[6]));
}

#[test]
fn one_stale_line_stops_every_edit() {
    let scratch = Scratch::new();
    let (at, changed) = (scratch.anchors("notes.txt"), "one\ntwo\nTHREE\nfour\nfive\n");
    let planned = scratch.plan("write", json!({"path": "notes.txt", "content": "x"})).unwrap();
    scratch.put("notes.txt", changed);
    assert!(finish(planned.work).unwrap_err().contains("changed meanwhile"));
    let delete = |first: &str, last: &str| json!({"op": "delete", "anchor": first, "end": last});
    for bad in
        [delete(&at[2], ""), delete(&at[1], &at[3]), delete(&at[0], &at[1]), delete("9:000000", ""), delete("2", "")]
    {
        assert!(scratch.edit(json!([delete(&at[0], ""), bad])).unwrap_err().starts_with("Nothing was edited"), "{bad}");
        assert_eq!(scratch.text("notes.txt"), changed);
    }
    scratch.edit(json!([delete(&at[3], &at[4])])).expect("a change above the range does not matter");
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        let scratch = Scratch::new();
        scratch.put("notes.txt", form("猫\nb\n"));
        let at = scratch.anchors("notes.txt");
        assert_eq!(
            scratch.call("read", json!({"path": "notes.txt", "limit": 1})).unwrap().lines().next(),
            Some(&*Lines::of("猫").show(0))
        );
        assert!(scratch.call("grep", json!({"pattern": "猫"})).unwrap().starts_with("notes.txt:1: 猫"));
        scratch.edit(json!([{"op": "insert_after", "anchor": at[1], "text": "c\nd"}])).unwrap();
        assert_eq!(fs::read(scratch.at("notes.txt")).unwrap(), form("猫\nb\nc\nd\n"));
    }
}

#[test]
fn odd_and_huge_files_give_clear_results() {
    let scratch = Scratch::new();
    scratch.put("image.png", b"\x89PNG\0\0line");
    scratch.put("long.txt", "line\n".repeat(50_000));
    let read = |path: &str| scratch.call("read", json!({"path": path}));
    assert!(read("image.png").unwrap_err().contains("binary"));
    assert!(read("missing").unwrap_err().contains("does not exist"));
    assert!(read(".").unwrap_err().contains("is a folder"));
    assert!(read("long.txt").unwrap().contains("[50000 lines in all. Go on with offset"));
    assert!(scratch.call("grep", json!({"pattern": "line"})).unwrap().ends_with("Narrow the search.]"));
    for pattern in ["(", "(a{1000}){1000}"] {
        assert!(scratch.call("grep", json!({"pattern": pattern})).unwrap_err().contains("not valid"));
    }
    assert!(scratch.call("write", json!({"path": "image.png", "content": ""})).unwrap_err().contains("binary"));
}

#[test]
fn searches_skip_what_is_ignored_or_hidden() {
    let scratch = Scratch::new();
    for name in ["src/a.rs", "src/deep/b.rs", ".github/c.yml", "target/d.rs", ".git/e.rs", ".data/f.rs"] {
        scratch.put(name, "x\r\nNeedle\r\n");
    }
    scratch.put(".gitignore", "target/");
    let call = |name, arguments| scratch.call(name, arguments).unwrap();
    assert_eq!(call("glob", json!({"pattern": "*.rs"})), "src/a.rs\nsrc/deep/b.rs\n");
    assert_eq!(call("glob", json!({"pattern": "./src/*.rs"})), "src/a.rs\n");
    assert_eq!(call("grep", json!({"pattern": "^Needle$"})).lines().count(), 3);
    assert_eq!(
        call("grep", json!({"pattern": "needle", "glob": "*.yml", "ignore_case": true})),
        ".github/c.yml:2: Needle\n"
    );
    assert_eq!(call("list", json!({"path": "src"})), "a.rs (11 bytes)\ndeep/\n");
}

#[cfg(unix)]
#[test]
fn nothing_outside_or_hidden_is_reached() {
    let scratch = Scratch::new();
    scratch.put(".data/secrets.json", "private");
    std::os::unix::fs::symlink(scratch.home.join("data"), scratch.at("link")).unwrap();
    let whole = scratch.home.join("data/secrets.json");
    for path in ["../data/secrets.json", "link/secrets.json", "link", ".data/secrets.json", whole.to_str().unwrap()] {
        for tool in ["read", "list", "glob", "grep"] {
            assert!(
                scratch.call(tool, json!({"path": path, "pattern": "p"})).unwrap_err().starts_with("Denied"),
                "{tool} {path}"
            );
        }
        assert!(scratch.refuses_to_write(path), "{path}");
    }
    assert_eq!(scratch.call("grep", json!({"pattern": "private"})).unwrap(), "No matches.");
}

#[cfg(unix)]
#[test]
fn nothing_that_git_would_execute_is_written() {
    let scratch = Scratch::new();
    scratch.put(".git/config", "[core]\n\thooksPath = .husky/_ # ours\n[include] path = ../shared.ini\n");
    scratch.put("shared.ini", "[filter \"x\"]\nclean = \"sh tools/clean.sh\"");
    scratch.put("module/.git", "gitdir: ../elsewhere");
    for name in
        ["tools/clean.sh", "tools/check.sh", ".git/hooks/x.sample", "elsewhere/x", "bare/objects/x", "bare/refs/x"]
    {
        scratch.put(name, "");
    }
    std::os::unix::fs::symlink("../../tools/check.sh", scratch.at(".git/hooks/pre-push")).unwrap();
    std::os::unix::fs::symlink(".git", scratch.at("alias")).unwrap();
    let closed = ".git/hooks/pre-commit .GIT/config new/.git new/.git./config alias/config .husky/pre-commit .husky/_/h \
                  shared.ini tools/clean.sh tools/check.sh bare/HEAD elsewhere/config elsewhere/hooks/pre-commit";
    closed.split_whitespace().for_each(|path| assert!(scratch.refuses_to_write(path), "{path}"));
    for path in [".gitignore", ".github/ci.yml", "tools/other.sh", "src/hooks/use.ts", "config"] {
        assert!(!scratch.refuses_to_write(path), "{path}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn every_anchor_that_is_shown_finds_its_line(text in "[a猫|:\r\n]{1,40}", junk in "[0-9a-fé:|+]{0,10}") {
        let lines = Lines::of(&text);
        for index in 0..lines.texts.len() {
            prop_assert_eq!(lines.range(&lines.show(0), &lines.show(index)), Ok(0..index + 1));
        }
        prop_assert!(lines.range(&junk, &junk).is_err());
    }
}
