//! How the cargo benches are sized and print their figures. `bench/harness.py` does the same for the scripts.

use std::{env, time::Duration};

/// `usual` times `BENCH_SCALE`.
pub fn scaled(usual: usize) -> usize {
    let scale = env::var("BENCH_SCALE").map_or(1.0, |scale| scale.parse().expect("BENCH_SCALE should be a number"));
    ((usual as f64 * scale).round() as usize).max(1)
}

/// Prints a figure as `bench/all.py` reads it. The name ends in the unit, and gives sizes as they usually are.
pub fn report(name: &str, value: f64) {
    println!("{name:78}  {value:12.3}");
}

pub fn report_time(name: &str, time: Duration) {
    report(&format!("{name}, ms"), time.as_secs_f64() * 1000.0);
}

/// The median and the 99th percentile of `times`, each of which is that of one `thing`, such as a frame.
pub fn report_spread(scene: &str, thing: &str, times: impl IntoIterator<Item = Duration>) {
    let mut times = Vec::from_iter(times);
    times.sort();
    for (name, percent) in [("median", 50), ("99 %", 99)] {
        if let Some(time) = times.get(times.len() * percent / 100) {
            report_time(&format!("{scene}: {name} {thing}"), *time);
        }
    }
}
