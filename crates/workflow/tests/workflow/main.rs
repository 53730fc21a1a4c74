#![allow(clippy::unwrap_used, reason = "helpers of tests fail by panicking too")]

mod definitions;
mod driver;
mod fuzzing;
mod properties;
mod renaming;
mod running;
mod schedules;
mod values;
