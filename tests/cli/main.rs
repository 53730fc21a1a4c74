//! The binary, tested from outside. Each test has its own data folder and reaches only servers that it started.

// Only on Linux can the environment keep a process away from the user's keyring.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail by panicking, as the tests do")]

mod a2a;
mod a2a_with_peers;
mod acp;
mod activity;
mod asking;
mod assistants;
mod bad_servers;
mod channels;
mod chatting;
mod clocks;
mod comparing;
mod connecting;
mod contract;
mod deciding;
mod desktop;
mod disks;
mod doctor;
mod evaluating;
mod harness;
mod hercules;
mod history;
mod inbox;
mod kills;
mod leaderboard;
mod mcp;
mod mcp_with_peers;
mod memory;
mod mesh;
mod models;
mod models_with_peers;
mod network;
mod old_stores;
mod peers;
mod pools;
mod remote;
mod runs;
mod safety;
mod secrets;
mod serving;
mod skill_push;
mod skills;
mod speaking;
mod specialists;
mod store_copy;
mod task_crashes;
mod task_faults;
mod task_team;
mod tasks;
#[cfg(feature = "temporal")]
mod temporal_with_peers;
mod tools_with_peers;
mod trackers;
mod workflow_templates;
mod workflows;
