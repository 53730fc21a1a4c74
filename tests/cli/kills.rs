//! Kills the process at seeded points of its work, and checks the store and what Plenum promises after each.
//!
//! A point is a number of steps that the work must have begun, and a delay after that. So a slow machine moves a kill
//! only within its step. No check depends on where a kill lands.

mod assistants;
mod chats;
mod evaluations;
mod migrations;
mod restores;
mod skills;
mod tasks;
mod workflows;

use std::{
    env,
    ops::RangeInclusive,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use plenum_testing::{FakeModels, Reply};
use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::Value;

use crate::{
    harness::{Finished, Plenum, files_in},
    store_copy::StoreCopy,
};

struct Killer {
    seeded: TestRunner,
    kills_left: usize,
}

impl Killer {
    /// `scenario` goes on until it has had that many kills.
    fn play(scenario: fn(&mut Self), kills: usize) {
        let seed = env::var("PLENUM_TEST_SEED").map_or(1, |seed| seed.parse().expect("the seed should be a number"));
        println!("PLENUM_TEST_SEED={seed}");
        let seeded = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
        let mut killer = Self { seeded, kills_left: kills };
        scenario(&mut killer);
        assert!(!killer.goes_on());
    }

    fn goes_on(&self) -> bool {
        self.kills_left > 0
    }

    /// Kills the command up to `within` after `progress` has reached one of the `steps`. One that ends first is not
    /// counted. Either way it returns once all that the command started has ended too.
    #[track_caller]
    fn run(
        &mut self,
        plenum: &Plenum,
        arguments: &[&str],
        (steps, within): (RangeInclusive<usize>, Duration),
        progress: impl Fn() -> usize,
    ) -> Finished {
        let (step, share) = (steps, -0.25..1.0_f64).new_tree(&mut self.seeded).unwrap().current();
        // Most writes come right after a step begins.
        let delay = within.mul_f64(share.max(0.0).powi(2));
        // Every child inherits this copy of the pipe, so reading to its end waits for them all.
        let mut running = plenum.start_in_shell(r#"exec "$@" 3>&2"#, arguments);
        if self.goes_on() && running.lives_until(|| progress() >= step) {
            let began = Instant::now();
            running.lives_until(|| began.elapsed() >= delay);
            running.child().kill().unwrap();
        }
        let ended = running.finish();
        assert!(!ended.stderr.contains("panicked"), "{}", ended.stderr);
        if ended.was_killed() {
            self.kills_left -= 1;
            println!("killed `{}` {delay:.1?} after step {step}", arguments.join(" "));
            StoreCopy::of(&plenum.home().join("plenum.db")).assert_sound();
        }
        ended
    }
}

/// The first step of any command: 1 while it has the store open, or else 0.
fn opened(plenum: &Plenum) -> usize {
    let files = files_in(&plenum.home().join("processes"));
    files.iter().any(|file| file.extension().is_some_and(|ending| ending == "lock")).into()
}

/// The model `a/m`, and a cheap way to ask how often it was called.
fn counted_model(
    plenum: &Plenum,
    reply: impl Fn(&Value) -> Reply + Send + Sync + 'static,
) -> (FakeModels, impl Fn() -> usize) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let server = plenum.model("a", move |request| {
        counter.fetch_add(1, SeqCst);
        reply(request)
    });
    (server, move || calls.load(SeqCst))
}

/// A quick test of each scenario, and one of them all at length.
macro_rules! scenarios {
    ($($name:ident: $few:literal of $many:literal,)*) => {
        $(
            #[test]
            fn $name() {
                Killer::play($name::play, $few);
            }
        )*

        #[test]
        #[ignore = "takes a minute or two"]
        fn two_hundred_kills() {
            assert_eq!([$($many),*].iter().sum::<usize>(), 200);
            $(Killer::play($name::play, $many);)*
        }
    };
}

scenarios! {
    chats: 4 of 25,
    assistants: 3 of 20,
    evaluations: 4 of 30,
    workflows: 4 of 40,
    tasks: 3 of 35,
    skills: 5 of 25,
    migrations: 3 of 15,
    restores: 3 of 10,
}
