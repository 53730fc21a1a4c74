use std::{collections::BTreeMap, sync::Arc};

use plenum_protocol::workflow::Trigger;
use plenum_testing::{fuzz, fuzz_text};
use plenum_workflow::{Schedule, Starter, Surroundings, Syntax, check, complete, import, preview, read, write};
use serde_json::json;

#[test]
fn fuzzed_files_are_refused_or_checked_and_written() {
    let files = Starter::ALL.map(|starter| write(&starter.workflow().unwrap()));
    fuzz(&files, |bytes| {
        if let Ok(workflow) = read(bytes).map(import) {
            check(&workflow, &Surroundings::default());
            plenum_workflow::to_hercules(&workflow);
            assert!(read(write(&workflow).as_bytes()).is_ok());
        }
    });
}

#[test]
fn fuzzed_templates_are_filled_or_refused() {
    let samples = [
        "{% for n in a.list %}{{ n * 2 }}{% endfor %}{% if not a %}b{% elif a %}{{ a.text | default('猫') | tojson }}{% endif %}",
        "not a.text and a.list[0] > 1 or 'x' in a.text if a is defined else {'k': secret.KEY}",
    ];
    let workflow = Starter::ALL[0].workflow().unwrap();
    let values = BTreeMap::from([("a".into(), Arc::new(json!({"text": "t", "list": [1, 2]})))]);
    fuzz_text(&samples, |source| {
        for syntax in [Syntax::Template, Syntax::Expression] {
            preview(&workflow, &values, source, syntax).ok();
            complete(&workflow, "end", &values, &Surroundings::default(), source, syntax);
        }
    });
}

#[test]
fn fuzzed_schedules_are_refused_or_move_forward() {
    let now = "2027-03-27T12:00Z".parse().unwrap();
    fuzz_text(&["*/15 2-4,7 * JAN-mar 1-5", "30 2 L * *", "0 0 29 2 5#2", "@daily"], |cron| {
        let trigger = Trigger { cron: cron.into(), time_zone: "Europe/Berlin".into(), ..Trigger::default() };
        if let Ok(schedule) = Schedule::new(&trigger) {
            assert!(Vec::from_iter(schedule.times_after(now).take(2)).is_sorted_by(|one, next| one < next));
            schedule.timetable().ok();
        }
    });
}

#[test]
fn a_chain_that_would_overflow_the_stack_is_refused() {
    let workflow = Starter::ALL[0].workflow().unwrap();
    for (before, link, after) in [
        ("{{ ", "not ", "1 }}"),
        ("{{ 1", " and 1", " }}"),
        ("{{ 1", " if 1", " }}"),
        ("{{ 1", " is odd", " }}"),
        ("{% if 0 %}", "{%- elif 0 %}", "{% endif %}"),
        (r#"{{ "\"}}" "#, "~ 1", " }}"),
        ("{% raw %}{{ '{% endraw %}{{ {1: {1: 1}} ", "or 1 ", "}}"),
    ] {
        let filled = |links| {
            let source = [before, &link.repeat(links), after].concat();
            preview(&workflow, &BTreeMap::new(), &source, Syntax::Template).err()
        };
        assert_eq!(filled(50_000), Some(plenum_protocol::WorkflowProblem::ExpressionTooCostly), "{link}");
        assert_ne!(filled(290), filled(50_000), "{link}");
    }
}

#[test]
fn a_node_that_lies_out_of_all_reach_is_placed_anew() {
    let workflow = read(br#"{"nodes": [{"id": "s", "type": "start", "position": {"x": 1e308, "y": 0}}]}"#).unwrap();
    assert_eq!(read(write(&workflow).as_bytes()).unwrap().nodes[0].position, None);
}
