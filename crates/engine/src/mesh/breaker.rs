//! The state of Plenum's circuit to one connection.

use std::time::Duration;

use jiff::Timestamp;
use plenum_protocol::{Circuit, MeshProblem};
use serde::{Deserialize, Serialize};

use crate::saving::backoff;

pub const FAILURE_LIMIT: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

#[derive(Clone, Debug)]
pub enum Input {
    Failed(String),
    /// A call succeeded, or a person reset the circuit.
    Closed,
    /// There is reason to think that the connection works again.
    Revived,
    /// A person paused the connection, or resumed it.
    Paused(bool),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Breaker {
    pub failures: u32,
    /// `None` while it is closed.
    retry_at: Option<Timestamp>,
    last_failure: String,
    /// Neither time nor a success ends this.
    #[serde(default)]
    pub is_paused: bool,
}

impl Breaker {
    /// `None` unless it is open. A clock that was set back does not prolong the pause.
    pub fn retry_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.retry_at.filter(|at| now < *at && *at <= now + LONGEST_PAUSE)
    }

    pub fn circuit(&self, now: Timestamp) -> Circuit {
        match (self.retry_at, self.retry_at(now)) {
            _ if self.is_paused => Circuit::Paused,
            (None, _) => Circuit::Closed,
            (Some(_), None) => Circuit::HalfOpen,
            (Some(_), Some(_)) => Circuit::Open,
        }
    }

    pub fn check_unpaused(&self, name: &str) -> Result<(), MeshProblem> {
        if self.is_paused { Err(MeshProblem::ConnectionPaused { name: name.into() }) } else { Ok(()) }
    }

    pub fn admit(&self, name: &str, now: Timestamp) -> Result<(), MeshProblem> {
        self.check_unpaused(name)?;
        let Some(at) = self.retry_at(now) else { return Ok(()) };
        let seconds = at.duration_since(now).as_secs_f64().ceil() as u64;
        Err(MeshProblem::CircuitOpen {
            name: name.into(),
            failures: self.failures,
            seconds,
            detail: self.last_failure.clone(),
        })
    }

    pub fn after(&self, input: Input, now: Timestamp) -> Self {
        match (input, self.circuit(now)) {
            (Input::Paused(is_paused), _) => Self { is_paused, ..self.clone() },
            (Input::Closed, _) => Self { is_paused: self.is_paused, ..Self::default() },
            (Input::Revived, Circuit::Open) => Self { retry_at: Some(Timestamp::UNIX_EPOCH), ..self.clone() },
            // Calls that were under way together fail together, which is no reason for a longer pause.
            (Input::Revived, _) | (Input::Failed(_), Circuit::Open | Circuit::Paused) => self.clone(),
            (Input::Failed(last_failure), _) => {
                let failures = self.failures.saturating_add(1);
                let pause = |trials| now + backoff(trials + 1, FIRST_PAUSE, LONGEST_PAUSE);
                Self {
                    failures,
                    retry_at: failures.checked_sub(FAILURE_LIMIT).map(pause),
                    last_failure,
                    is_paused: false,
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

    fn failure() -> Input {
        Input::Failed("down".into())
    }

    #[test]
    fn each_failed_trial_doubles_the_pause_up_to_the_longest() {
        let (mut breaker, mut now, mut pauses) = (Breaker::default(), START, Vec::new());
        for _ in 0..10 {
            breaker = breaker.after(failure(), now);
            let next = breaker.retry_at(now).unwrap_or(now);
            pauses.push(next.duration_since(now).as_secs());
            now = next;
        }
        assert_eq!(pauses, [0, 0, 0, 0, 30, 60, 120, 240, 300, 300]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_refuses_only_after_a_row_of_failures_and_never_for_long(steps in prop::collection::vec((0..12, -400..400_i64), 0..80)) {
            let (mut breaker, mut now, mut in_a_row) = (Breaker::default(), START, 0);
            for (choice, seconds) in steps {
                now += jiff::SignedDuration::from_secs(seconds);
                let input = match choice {
                    0 => Input::Closed,
                    1 => Input::Revived,
                    _ => failure(),
                };
                breaker = breaker.after(input.clone(), now);
                let is_refused = breaker.admit("a", now).is_err();
                match input {
                    Input::Closed | Input::Paused(_) => in_a_row = 0,
                    Input::Revived => prop_assert!(!is_refused),
                    Input::Failed(_) => {
                        in_a_row += 1;
                        prop_assert_eq!(is_refused, in_a_row >= FAILURE_LIMIT);
                    }
                }
                prop_assert_eq!(breaker.circuit(now) == Circuit::Closed, in_a_row < FAILURE_LIMIT);
                prop_assert_eq!(breaker.circuit(now) == Circuit::Open, is_refused);
                prop_assert!(is_refused.then(|| breaker.admit("a", now + LONGEST_PAUSE)).is_none_or(|later| later.is_ok()));
            }
        }
    }
}
