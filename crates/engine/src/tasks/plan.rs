//! A task's plan: reading it from a reply, and its file.

use std::{collections::BTreeSet, fs};

use plenum_protocol::{PlanPhase, Subtask, TaskPlan, WorkStatus};
use plenum_store::StoredTask;
use serde_json::{Value, json};

use crate::core::Core;

const MAX_SUBTASKS: usize = 100;

/// Models write a number, a text or a list where another of these was asked for.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}

pub fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(if value.is_null() { &[] } else { std::slice::from_ref(value) }, Vec::as_slice)
}

/// The plan in an order that keeps to its dependencies, or what is wrong with it.
pub fn read(reply: &str) -> Result<TaskPlan, String> {
    let plan =
        plenum_consensus::read_json_object(reply, "phases", &[]).ok_or("it holds no JSON object with “phases”")?;
    let texts = |value: &Value| Vec::from_iter(items_of(value).iter().map(text_of).filter(|text| !text.is_empty()));
    let mut phases = Vec::new();
    for (number, given) in (1..).zip(items_of(&plan["phases"])) {
        let phase = text_of(&given["phase"]).parse().unwrap_or(number);
        let subtask = |(number, given): (u32, &Value)| Subtask {
            id: Some(text_of(&given["id"])).filter(|id| !id.is_empty()).unwrap_or_else(|| format!("{phase}.{number}")),
            description: text_of(if given.is_string() { given } else { &given["description"] }),
            depends_on: texts(&given["depends_on"]),
            files: texts(&given["files"]),
            verification: text_of(&given["verification"]),
            ..Subtask::default()
        };
        let needed = texts(&given["depends_on"])
            .into_iter()
            .map(|text| text.parse().map_err(|_| format!("“{text}” is not a phase's number")));
        let subtasks = (1..).zip(items_of(&given["subtasks"])).map(subtask).collect();
        phases.push(PlanPhase {
            phase,
            name: text_of(&given["name"]),
            depends_on: needed.collect::<Result<_, _>>()?,
            subtasks,
        });
    }
    let mut plan = TaskPlan { phases };
    if !(1..=MAX_SUBTASKS).contains(&plan.subtasks().count()) || plan.phases.len() > MAX_SUBTASKS {
        return Err(format!("a plan needs 1 to {MAX_SUBTASKS} subtasks"));
    }
    if let Some(blank) = plan.subtasks().find(|subtask| subtask.description.is_empty()) {
        return Err(format!("subtask {} has no description", blank.id));
    }
    let names = |phase: &PlanPhase| (phase.phase.to_string(), phase.depends_on.iter().map(u32::to_string).collect());
    order(&mut plan.phases, names, &mut BTreeSet::new()).map_err(|flaw| format!("phase {flaw}"))?;
    let mut earlier = BTreeSet::new();
    for phase in &mut plan.phases {
        let names = |subtask: &Subtask| (subtask.id.clone(), subtask.depends_on.clone());
        order(&mut phase.subtasks, names, &mut earlier).map_err(|flaw| format!("subtask {flaw}"))?;
    }
    Ok(plan)
}

/// Moves each item behind those that it needs. `names` gives its own name and theirs.
fn order<T>(
    items: &mut [T],
    names: fn(&T) -> (String, Vec<String>),
    placed: &mut BTreeSet<String>,
) -> Result<(), String> {
    for at in 0..items.len() {
        let ready = items[at..].iter().position(|item| names(item).1.iter().all(|needed| placed.contains(needed)));
        let ready =
            ready.ok_or_else(|| format!("{} depends on one that cannot come before it", names(&items[at]).0))?;
        items[at..=at + ready].rotate_right(1);
        if let Some(name) = placed.replace(names(&items[at]).0) {
            return Err(format!("{name} is given twice"));
        }
    }
    Ok(())
}

/// For a task that is too small to be planned.
pub fn whole(title: &str) -> TaskPlan {
    let subtasks = vec![Subtask { id: "1.1".into(), description: title.to_owned(), ..Subtask::default() }];
    TaskPlan { phases: vec![PlanPhase { phase: 1, subtasks, ..PlanPhase::default() }] }
}

/// Brings the card's figures up to date.
pub fn count(StoredTask { card, detail, .. }: &mut StoredTask) {
    card.subtasks = detail.plan.subtasks().count() as u32;
    card.subtasks_done = detail.plan.subtasks().filter(|subtask| subtask.status == WorkStatus::Done).count() as u32;
}

/// A copy for people and their tools. Plenum never reads it, so nothing depends on its being written.
pub fn write_file(core: &Core, task: &StoredTask) {
    let (folder, plan) =
        (super::folder_of(core, task.card.id), json!({"feature": task.card.title, "phases": task.detail.plan.phases}));
    let written = fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("implementation_plan.json"), format!("{plan:#}\n")));
    if let Err(error) = written {
        tracing::warn!("the plan of {} could not be written: {error}", task.card.id);
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn what_cannot_be_carried_out_is_named() {
        let flaw = |phases: Value| read(&json!({"phases": phases}).to_string()).unwrap_err();
        assert_eq!(flaw(json!([])), "a plan needs 1 to 100 subtasks");
        assert_eq!(flaw(json!([{"subtasks": [{"id": "a"}]}])), "subtask a has no description");
        assert_eq!(flaw(json!([{"phase": 1, "subtasks": "x"}, {"phase": "1"}])), "phase 1 is given twice");
        let circle = flaw(json!([{"depends_on": 2, "subtasks": ["x"]}, {"depends_on": [1]}]));
        assert_eq!(circle, "phase 1 depends on one that cannot come before it");
        assert!(read("{\"phases\": [").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..ProptestConfig::default() })]

        #[test]
        fn a_plan_is_refused_or_keeps_to_its_dependencies(needs in prop::collection::vec(prop::option::of(0..6usize), 1..6)) {
            let subtask = |(id, needed)| json!({"id": id, "description": "x", "depends_on": needed});
            let subtasks = Vec::from_iter(needs.iter().enumerate().map(subtask));
            let is_sound = |id: usize| std::iter::successors(Some(id), |id| *needs.get(*id).unwrap_or(&Some(*id))).nth(7).is_none();
            let plan = read(&format!("Here:\n```json\n{}\n```", json!({"phases": [{"subtasks": subtasks}]})));
            prop_assert_eq!(plan.is_ok(), (0..needs.len()).all(is_sound));
            let mut done = Vec::new();
            for subtask in plan.iter().flat_map(TaskPlan::subtasks) {
                prop_assert!(subtask.depends_on.iter().all(|needed| done.contains(&needed)));
                done.push(&subtask.id);
            }
        }
    }

    #[test]
    fn fuzzed_plans_are_read_or_sent_back() {
        let plan = r#"{"phases": [{"phase": 1, "subtasks": [{"id": "a", "description": "x"}, {"description": "y", "depends_on": ["a"]}]}, {"depends_on": 1, "subtasks": "z"}]}"#;
        plenum_testing::fuzz_text(&[plan], |reply| drop(read(reply)));
    }
}
