//! A leaderboard of 100,000 votes and 50 agents, read from the store, and how long other requests wait meanwhile.
//! Each vote has a tagged conversation of its own, which is the slowest case.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/client.rs"]
mod client;
#[allow(dead_code, clippy::unwrap_used, reason = "the client needs it, and only tests join a cluster")]
#[path = "../tests/engine/cluster.rs"]
mod cluster;
#[path = "shared/measuring.rs"]
mod measuring;

use std::error::Error;

use client::Client;
use measuring::measure;
use plenum_protocol::*;
use plenum_testing::bench::scaled;

const FILL: &str = "
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < VOTES)
    INSERT INTO conversations (id, number, kind, title, updated_at, columns, pinned, archived)
    SELECT unhex(printf('%032x', n)), n, 'compare', 'Question ' || n, unixepoch() * 1000000000, '[]', 0, 1 FROM numbers;
    INSERT INTO tags SELECT id, 'topic ' || (number % 3) FROM conversations;
    INSERT INTO votes
    SELECT id, id, NULL, 'bench/model-' || one, 'bench/model-' || other,
           iif(number * 48271 % 9973 / 9973.0 < 0.5 + (one - other) / 110.0, 'first', 'second'), 0, updated_at,
           150 - 2 * one - one * 7 % 40, one * (one % 7) / 1e4, 150 - 2 * other - other * 7 % 40, other * (other % 7) / 1e4
    FROM (SELECT *, number % 50 AS one, (number + 1 + number / 50 % 49) % 50 AS other FROM conversations);";

fn main() -> Result<(), Box<dyn Error>> {
    let mut client = Client::new();
    client.history();
    let fill = FILL.replace("VOTES", &scaled(100_000).to_string());
    rusqlite::Connection::open(client.home().join(plenum_store::DATABASE_FILE))?.execute_batch(&fill)?;
    for (scene, tag) in [("100,000 votes", None), ("again", None), ("by a tag", Some("topic 1".parse()?))] {
        let command =
            LeaderboardCommand::Rate { voters: Voters::People, filter: VoteFilter { tag, ..Default::default() } };
        assert!(measure::<Leaderboard>(scene, &mut client, command)?.duels > 0);
    }
    Ok(())
}
