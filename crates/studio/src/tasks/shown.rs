//! The cards that pass a tab's filter, in its order. A card that changes is placed anew, and the others are not read.

use std::cmp::Ordering;

use plenum_protocol::{TaskCard, TaskColumn, TaskId};

use super::{Tasks, face::Face, filter::Filter};

/// It is small, so that going through many does not wait for memory.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub id: TaskId,
    pub column: TaskColumn,
    pub height_without_title: f32,
    key: (u8, f64),
}

impl Entry {
    fn order(&self, other: &Self) -> Ordering {
        self.key.0.cmp(&other.key.0).then(self.key.1.total_cmp(&other.key.1)).then(self.id.cmp(&other.id))
    }
}

#[derive(Default)]
pub struct Shown {
    pub entries: Vec<Entry>,
    made_from: Option<(u64, Filter)>,
}

impl Shown {
    pub fn was_of_other(&self, filter: &Filter) -> bool {
        self.made_from.as_ref().is_some_and(|(_, before)| before != filter)
    }

    /// Returns whether anything may have changed.
    pub fn follow(&mut self, tasks: &Tasks, filter: &Filter) -> bool {
        let before = self.made_from.replace((tasks.revision, filter.clone())).filter(|(_, before)| before == filter);
        let entry = |card: &TaskCard| {
            let (height_without_title, key) = (Face::height_without_title(card), filter.order.key(card));
            Entry { id: card.id, column: card.column, height_without_title, key }
        };
        let Some(changed) = before.and_then(|(revision, _)| tasks.changed_since(revision)) else {
            self.entries = tasks.cards.values().filter(filter.test()).map(entry).collect();
            self.entries.sort_unstable_by(Entry::order);
            return true;
        };
        for id in changed {
            self.entries.retain(|entry| entry.id != *id);
            if let Some(new) = tasks.cards.get(id).filter(filter.test()).map(entry) {
                self.entries.insert(self.entries.partition_point(|entry| entry.order(&new).is_lt()), new);
            }
        }
        !changed.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use plenum_protocol::{ProjectId, RunId, TaskReason};
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use serde_json::json;
    use strum::VariantArray;

    use super::{super::filter::*, *};

    fn card(project: ProjectId, id: TaskId, (column, rank, flags): (TaskColumn, u8, [bool; 4])) -> TaskCard {
        let [is_running, is_archived, asks, has_agent] = flags;
        let at = jiff::Timestamp::from_second(rank.into()).unwrap();
        let card = json!({"id": id, "project": project, "title": format!("Part {rank}"), "column": column, "rank": rank,
            "subtasks_done": 0, "subtasks": 0, "round": 1, "agent": has_agent.then_some("a/m"), "dollars": rank,
            "is_running": is_running, "reason": asks.then_some(TaskReason::NeedsAnswer), "depends_on": [],
            "run": RunId::generate(), "is_archived": is_archived, "created_at": at, "changed_at": at});
        serde_json::from_value(card).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 64, ..Default::default() })]

        #[test]
        fn what_is_kept_up_equals_what_is_worked_out_afresh(
            changes in prop::collection::vec(
                (0..20_u32, prop::option::weighted(0.8, (select(TaskColumn::VARIANTS), 0..4_u8, any::<[bool; 4]>()))),
                0..200,
            ),
            looks_every in select(&[1_usize, 3, 64, 65][..]),
            order in 0..4_usize,
            search in select(&["", "part 1"][..]),
        ) {
            let (project, mut tasks, mut shown) = (ProjectId::generate(), Tasks::default(), Shown::default());
            let order = [Order::Priority, Order::Newest, Order::Changed, Order::Cost][order];
            let filter = Filter { scope: Scope::Project(project), order, search: search.into(), agent: None };
            for (step, (id, state)) in changes.into_iter().enumerate() {
                tasks.put(TaskId(id), state.map(|state| card(project, TaskId(id), state)));
                if step == 150 {
                    tasks.keep_only(|card| card.id.0 < 10);
                }
                if step % looks_every == 0 {
                    let mut fresh = Shown::default();
                    fresh.follow(&tasks, &filter);
                    shown.follow(&tasks, &filter);
                    prop_assert_eq!(&shown.entries, &fresh.entries);
                }
            }
            let cards = tasks.cards.values();
            for scope in Scope::ACROSS_PROJECTS {
                prop_assert_eq!(tasks.tally.of(scope), cards.clone().filter(|card| scope.holds(card)).count());
            }
            let open = cards.clone().filter(|card| !card.is_archived && card.column != TaskColumn::Done);
            prop_assert_eq!(tasks.tally.of(filter.scope), open.clone().count());
            let assigned: usize = tasks.tally.agents(Some(project)).map(|(_, count)| count).sum();
            prop_assert_eq!(assigned, open.filter(|card| card.agent.is_some()).count());
            prop_assert!(cards.clone().all(|card| tasks.of_run(card.run.unwrap()) == Some(card)));
        }
    }
}
