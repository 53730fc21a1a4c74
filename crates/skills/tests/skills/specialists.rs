use plenum_protocol::findings::{FindingPriority, Horizon};
use plenum_skills::{
    check,
    report::{self, MAX_FINDINGS, Report},
    specialists::{self, Specialist},
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{brief, seeded};

const CODE: &str = "fn a() {\r\n    retry();\r\n}\r\n\r\nfn b() {\r\n\tretry();\r\n}\r\n";

fn finding(changes: Value) -> Value {
    let mut finding = json!({
        "title": "Bound the retries", "detail": "They never end.", "priority": "High", "effort": "small",
        "file": "./src/a.rs", "line": 5, "quote": "retry();", "done_when": ["It gives up after three"],
    });
    finding.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    finding
}

fn read(findings: &[Value], is_roadmap: bool) -> Report {
    let answer = format!("Here it is:\n```json\n{:#}\n```", json!({"summary": "Read it all", "findings": findings}));
    report::read(&answer, is_roadmap, &|path| (path == "src/a.rs").then(|| CODE.into())).unwrap()
}

#[test]
fn every_built_in_specialist_is_a_clean_skill_with_a_method_and_a_row_in_the_docs() {
    let docs = include_str!("../../../../docs/specialists.md");
    for skill in specialists::built_in() {
        let Specialist { name, area, fills_roadmap, instructions, .. } = Specialist::of(&skill).unwrap();
        assert_eq!(brief(&check(&skill, Some(&name))), [""; 0], "{name}");
        assert_eq!(specialists::named(&name), Some(skill));
        assert!(instructions.contains("\n4. ") && !area.is_empty(), "{name}");
        assert_eq!(instructions.contains("\"horizon\""), fills_roadmap, "{name}");
        assert!(docs.contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn a_finding_gets_the_line_where_its_quote_really_is() {
    let across_lines = json!({"title": "Other", "line": 90, "quote": "fn a() {\n  retry();"});
    let report = read(&[finding(json!({})), finding(across_lines), finding(json!({}))], false);
    assert_eq!(report.faults, [""; 0]);
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| it.line)), [Some(6), Some(1)]);
    assert_eq!(report.findings[0].priority, FindingPriority::High);
    assert_eq!(
        report.findings[0].description(),
        "They never end.\n\nIn src/a.rs:6\n\n    retry();\n\nDone when:\n- It gives up after three"
    );
}

#[test]
fn a_finding_that_does_not_hold_is_left_out_with_its_reason() {
    for (changes, reason) in [
        (json!({"file": "src/b.rs"}), "no file"),
        (json!({"file": "src/../../a.rs"}), "not a path from"),
        (json!({"file": "C:\\a.rs"}), "not a path from"),
        (json!({"quote": "give_up();"}), "is not in"),
        (json!({"priority": "urgent"}), "high, medium, low"),
        (json!({"done_when": [" "]}), "done_when"),
        (json!({"title": "long ".repeat(40)}), "longer"),
        (json!({"detail": null}), "detail"),
    ] {
        let Report { findings, faults, .. } = read(&[finding(json!({"title": "Sound"})), finding(changes)], false);
        assert_eq!((findings.len(), faults.len()), (1, 1), "{reason}");
        assert!(faults[0].starts_with("Finding 2: ") && report::correction(&faults).contains(reason), "{faults:?}");
    }
}

#[test]
fn only_an_item_of_the_roadmap_has_a_horizon_and_it_needs_one() {
    let items = [finding(json!({"horizon": "next", "file": null})), finding(json!({}))];
    let report = read(&items, true);
    assert_eq!((report.findings[0].horizon, &*report.findings[0].quote), (Some(Horizon::Next), ""));
    assert_eq!(report.faults, ["Finding 2: \"horizon\" must be one of now, next, later"]);
    assert_eq!(read(&items, false).findings[0].horizon, None);
}

#[test]
fn no_findings_is_a_report_and_prose_is_none() {
    assert_eq!(read(&[], false), Report { summary: "Read it all".into(), ..Default::default() });
    assert!(report::read("All is well.", false, &|_| None).is_err());
    let many = read(&Vec::from_iter((0..40).map(|number| finding(json!({"title": number.to_string()})))), false);
    assert_eq!((many.findings.len(), many.faults.len()), (MAX_FINDINGS, 1));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_line_of_a_file_is_found_where_it_is(lines in prop::collection::vec("[ \t]{0,2}\\PC{0,6}", 1..9), at in 0..8usize) {
        let at = at % lines.len();
        let mut lines = lines;
        lines[at] += "unique-mark";
        let answer = json!({"summary": "s", "findings": [finding(json!({"quote": lines[at]}))]}).to_string();
        let report = report::read(&answer, false, &|_| Some(lines.join("\n"))).unwrap();
        prop_assert_eq!(report.findings[0].line, Some(at + 1));
    }
}

#[test]
fn fuzzed_reports_are_read_or_sent_back() {
    let answer = json!({"summary": "s", "findings": [finding(json!({"horizon": "now"}))]}).to_string();
    plenum_testing::fuzz_text(&[&answer], |answer| drop(report::read(answer, true, &|_| Some(CODE.into()))));
}
