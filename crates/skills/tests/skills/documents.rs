use plenum_protocol::{Skill, SkillContent, SkillFields};
use plenum_skills::{Document, check, compose, decode, encode, fix, set_body, set_fields};
use proptest::prelude::*;

use crate::{LOGS, awkward_fields, awkward_text, brief, seeded};

const BY_HAND: &str = "---
# Kept by Ann
name: logs  # short
description: >-
  one # of
  two

# Ours
x-own: {a: [1, 2]}
allowed-tools:
- Read # safe
- Bash(git add:*)
metadata:
    own: '1.0'
    deep:
      - kept
---
Body
";

fn with_head(head: &str) -> String {
    format!("---\nname: logs\n{head}\n---\nBody\n")
}

fn findings(text: &str) -> Vec<String> {
    brief(&check(&Skill::new(text), Some("logs")))
}

fn edited(text: &str, edit: impl FnOnce(&mut SkillFields)) -> String {
    let mut fields = Document::read(text).fields;
    edit(&mut fields);
    set_fields(text, &fields).unwrap()
}

#[test]
fn descriptions_are_read_as_they_were_meant() {
    for (head, description, expected) in [
        ("description: Use for: logs", "Use for: logs", &["warning 3 skill-needs-quotes"][..]),
        ("description: Reads logs.\n  Use for: them", "Reads logs. Use for: them", &["warning 4 skill-needs-quotes"]),
        ("description:\n  Use for: logs", "Use for: logs", &["warning 4 skill-needs-quotes"]),
        ("description: \"Logs\" and more", "\"Logs\" and more", &["warning 3 skill-needs-quotes"]),
        ("description: `grep` logs", "`grep` logs", &["warning 3 skill-needs-quotes"]),
        ("description: a\nmetadata:\n  b: c: d", "a", &["warning 5 skill-needs-quotes"]),
        ("description: |\n  a: b\n  ---\n  c", "a: b\n---\nc", &[]),
        ("description: 'It''s: fine'", "It's: fine", &[]),
        ("description: !urgent logs", "!urgent logs", &["warning 3 skill-needs-quotes"]),
        ("description: {app} logs", "{app} logs", &["warning 3 skill-needs-quotes"]),
        ("description:\u{a0}Reads logs", "Reads logs", &["warning 3 skill-needs-quotes"]),
        ("description: 1.10", "1.10", &[]),
        ("description: Fixes issue #12", "Fixes issue", &["warning 3 skill-cut-by-comment"]),
        ("description: a\ndescription: b", "b", &["warning 4 skill-key-repeated"]),
        ("license: &it MIT\ndescription: *it", "MIT", &[]),
        ("description:", "", &["error 3 skill-field-missing"]),
        ("description: [a, b]", "", &["error 3 skill-field-missing", "warning 3 skill-not-one-text"]),
        ("description: \"never closed", "", &["error 3 skill-bad-yaml"]),
        ("description: a\njust words", "", &["error 4 skill-bad-yaml"]),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = with_head(head).replace('\n', end);
            assert_eq!(Document::read(&text).fields.description, description, "{text:?}");
            assert_eq!(findings(&text), expected, "{text:?}");
        }
    }
}

#[test]
fn checks_name_their_line() {
    assert!(findings(LOGS).is_empty());
    assert_eq!(findings(""), ["error 1 skill-head-missing"]);
    assert_eq!(findings("---\nname: logs\n"), ["error 1 skill-head-unclosed"]);
    assert_eq!(findings(&format!("\n{LOGS}")), ["warning 1 skill-head-late"]);
    assert_eq!(findings(&LOGS.replace(": logs", ": My--Logs")), ["warning 2 skill-bad-name"]);
    assert_eq!(findings(&LOGS.replace(": logs", ": other")), ["warning 2 skill-name-not-folder"]);
    assert!(findings(&with_head(&format!("description: {}", "ж".repeat(1024)))).is_empty());
    assert_eq!(findings(&with_head(&format!("description: {}", "ж".repeat(1025)))), ["warning 3 skill-field-too-long"]);
    let links =
        "See [a](https://example.org), [b](#b) and [c](a%20b.md).\nRun `scripts/x.py`.\n```\nscripts/y.py\n```\n";
    assert_eq!(findings(&set_body(LOGS, links)), ["warning 5 skill-link-broken", "warning 6 skill-link-broken"]);
    assert_eq!(findings(&with_head(&format!("description: {}", "[".repeat(5000)))), ["error 3 skill-bad-yaml"]);
}

#[test]
fn fixes_remove_their_diagnostics() {
    let mut skill =
        Skill::new("---\r\nname: Logs\r\ndescription: Use\r\n  for: logs\r\n---\r\nSee references/a.md.\r\n");
    for diagnostic in check(&skill, Some("logs")) {
        fix(&mut skill, &diagnostic.fix.unwrap()).unwrap();
    }
    assert_eq!(check(&skill, Some("logs")), []);
    assert_eq!(skill.main(), "---\r\nname: logs\r\ndescription: \"Use for: logs\"\r\n---\r\nSee references/a.md.\r\n");
}

#[test]
fn an_edit_changes_only_its_own_lines() {
    for end in ["\n", "\r\n"] {
        let text = BY_HAND.replace('\n', end);
        let replaced = |old: &str, new: &str| BY_HAND.replace(old, new).replace('\n', end);
        assert_eq!(edited(&text, |_| {}), text);
        assert_eq!(edited(&text, |it| it.name = "new".into()), replaced("logs  #", "new  #"));
        assert_eq!(edited(&text, |it| it.description = "a: b".into()), replaced(">-\n  one # of\n  two", "\"a: b\""));
        assert_eq!(
            edited(&text, |it| drop(it.tools.remove(0))),
            replaced("\n- Read # safe\n- Bash(git add:*)", " Bash(git add:*)\n# safe")
        );
        assert_eq!(
            edited(&text, |it| it.triggers = vec!["a".into()]),
            replaced("- kept\n", "- kept\n    triggers: a\n")
        );
        assert_eq!(edited(&text, |it| it.metadata.clear()), replaced("    own: '1.0'\n", ""));
    }
}

#[test]
fn a_file_without_fields_gets_them_and_a_broken_one_is_left_alone() {
    assert_eq!(edited("Body\r\n", |it| it.name = "a".into()), "---\r\nname: a\r\n---\r\nBody\r\n");
    let fields = SkillFields { name: "a".into(), ..Default::default() };
    assert!(set_fields(&with_head("description: [open"), &fields).is_err());
}

#[test]
fn marked_files_read_as_clean_ones() {
    let units = || "\u{feff}".encode_utf16().chain(LOGS.encode_utf16());
    let (little, big) = (units().flat_map(u16::to_le_bytes).collect(), units().flat_map(u16::to_be_bytes).collect());
    for bytes in [format!("\u{feff}{LOGS}").into_bytes(), little, big] {
        let content = decode(bytes.clone());
        assert!(matches!(&content, SkillContent::Text { text, .. } if text == LOGS));
        assert_eq!(encode(&content), bytes);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_bytes_come_back(mark in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]), rest: Vec<u8>) {
        let bytes = [mark, &rest].concat();
        prop_assert_eq!(encode(&decode(bytes.clone())).into_owned(), bytes);
    }

    #[test]
    fn fields_read_back_as_they_were_set(first in awkward_fields(), second in awkward_fields()) {
        let flowing = with_head("description: Use for: logs\nmetadata: {own: a}");
        for mut text in [compose(&first, "Body\n"), BY_HAND.replace('\n', "\r\n"), flowing] {
            let kept = ["# Kept by Ann", "# short", "# Ours", "x-own: {a: [1, 2]}", "# safe", "- kept"];
            let before = kept.map(|piece| text.contains(piece));
            for fields in [&first, &second] {
                text = set_fields(&text, fields).unwrap();
                prop_assert_eq!(&Document::read(&text).fields, fields, "{}", text);
                prop_assert_eq!(Document::read(&text).body.trim(), "Body");
            }
            prop_assert_eq!(kept.map(|piece| text.contains(piece)), before);
            prop_assert_eq!(text.matches("\r\n").count(), if before[0] { text.lines().count() } else { 0 });
        }
    }

    #[test]
    fn a_mangled_file_is_read_and_edited_or_refused(at in 0..BY_HAND.len(), cut in 0..12_usize, noise in awkward_text(), fields in awkward_fields()) {
        let text = [&BY_HAND[..at], &noise, &BY_HAND[(at + cut).min(BY_HAND.len())..]].concat();
        let document = Document::read(&text);
        prop_assert_eq!(&set_fields(&text, &document.fields).unwrap(), &text);
        prop_assert_eq!(&set_body(&text, document.body), &text);
        prop_assert!(check(&Skill::new(&text), None).iter().all(|it| it.line >= 1));
        if let Ok(edited) = set_fields(&text, &fields) {
            prop_assert!(edited.ends_with(document.body));
            prop_assert_eq!(Document::read(&edited).fields, fields);
        }
    }
}

#[test]
fn fuzzed_skills_are_checked_mended_converted_and_edited() {
    let careless = "---\r\nname: Logs\r\ndescription: Use for: logs\r\n  # why\r\n  and: more\r\nmetadata:\r\n  a: &x b: c\r\n  triggers: [*x]\r\n---\r\nSee [a](b.md) and `scripts/c.py`.";
    plenum_testing::fuzz_text(&[BY_HAND, careless], |text| {
        let mut skill = Skill::new(text);
        drop((
            plenum_skills::apply(&skill),
            plenum_skills::to_hercules(&skill),
            plenum_skills::scan_text("a.py", text),
        ));
        for remedy in check(&skill, Some("logs")).into_iter().filter_map(|it| it.fix).take(3) {
            fix(&mut skill, &remedy).ok();
        }
        let metadata = [("own".into(), "1".into())].into();
        let fields = SkillFields { name: "new".into(), description: "a: b".into(), metadata, ..SkillFields::default() };
        if let Ok(edited) = set_fields(text, &fields) {
            assert_eq!(Document::read(&edited).fields.description, fields.description);
        }
        set_body(text, "Body");
    });
}

#[test]
fn a_huge_head_is_refused() {
    assert_eq!(findings(&with_head(&"a: b: c\n".repeat(10_000))), ["error 2 skill-bad-yaml"]);
}
