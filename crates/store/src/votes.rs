//! People's and judges' votes. Reading them needs no [`Store`], so a leaderboard never holds up its thread.

use std::{collections::BTreeMap, ops::Range, path::Path};

use jiff::Timestamp;
use plenum_protocol::{
    AgentName, Answer, ConversationId, Duel, DuelOutcome, Effort, Message, MessageId, Origin, Problem, Status, Tag,
    Vote,
};
use rusqlite::{Connection as Database, Row};

use crate::{
    Change, DATABASE_FILE, Outcome, Store, changes, open,
    sql::{Time, Word, execute, exists, json, rows},
};

impl Store {
    /// Puts `duels` in the place of all that this voter has said about the prompt. A person is no `judge`.
    pub fn replace_votes(
        &mut self,
        conversation: ConversationId,
        prompt: MessageId,
        judge: Option<&AgentName>,
        duels: &[Duel],
    ) -> Result<(), Problem> {
        self.write(|_, database| replace(database, conversation, prompt, judge, duels, Timestamp::now()))
    }
}

fn replace(
    database: &Database,
    conversation: ConversationId,
    prompt: MessageId,
    judge: Option<&AgentName>,
    duels: &[Duel],
    voted_at: Timestamp,
) -> Outcome<()> {
    let judge = judge.map(AgentName::as_str);
    let sql = "DELETE FROM votes WHERE conversation = ? AND prompt = ? AND judge IS ?";
    if execute(database, sql, (conversation.0, prompt.0, judge))? + duels.len() == 0 {
        return Ok(());
    }
    let answers = answers_to(database, conversation, prompt)?;
    if answers.iter().any(|(_, answer)| answer.skill.is_some()) {
        return changes::record_for_all(database, Change::Votes);
    }
    let effort = |agent: &AgentName| {
        let found = answers.iter().rfind(|(_, answer)| answer.agent == *agent && answer.status == Status::Done);
        found.map_or((None, None), |(_, Answer { figures, .. })| (figures.tokens_per_second(), figures.dollars()))
    };
    for Duel { first, second, outcome, flipped } in duels {
        let ((first_speed, first_dollars), (second_speed, second_dollars)) = (effort(first), effort(second));
        let values = (
            conversation.0,
            prompt.0,
            judge,
            first.as_str(),
            second.as_str(),
            outcome.to_string(),
            flipped,
            Time(voted_at),
            first_speed,
            first_dollars,
            second_speed,
            second_dollars,
        );
        execute(database, "INSERT INTO votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
    }
    changes::record_for_all(database, Change::Votes)
}

/// A pick beats every other column's latest answer, where that is done. No pick takes the votes back.
/// A pick that moves to a merge says nothing new of the agents, so it leaves their votes.
pub(crate) fn follow_pick(
    database: &Database,
    conversation: ConversationId,
    prompt: MessageId,
    pick: Option<MessageId>,
    picked_at: Timestamp,
) -> Outcome<()> {
    let answers = answers_to(database, conversation, prompt)?;
    let latest: BTreeMap<_, _> = answers.iter().map(|(_, answer)| (answer.column, answer)).collect();
    let mut duels = Vec::new();
    if let Some(pick) = pick {
        let Some((_, best)) = answers.iter().find(|(id, _)| *id == pick) else { return Ok(()) };
        for other in latest.values().filter(|other| other.column != best.column && other.status == Status::Done) {
            let (first, second) = (best.agent.clone(), other.agent.clone());
            duels.push(Duel { first, second, outcome: DuelOutcome::First, flipped: false });
        }
    }
    replace(database, conversation, prompt, None, &duels, picked_at)
}

/// For an imported message: if it is a verdict, its judges' votes count from its time.
pub(crate) fn follow_verdict(database: &Database, message: &Message) -> Outcome<()> {
    let Some((verdict, prompt)) = message.verdict().zip(message.parent) else { return Ok(()) };
    let answers = answers_to(database, message.conversation, prompt)?;
    let agent_of = |wanted| answers.iter().find(|(id, _)| *id == wanted).map(|(_, answer)| answer.agent.clone());
    for opinion in verdict.opinions.iter().filter(|opinion| !opinion.bouts.is_empty()) {
        let duels = opinion.duels(agent_of);
        replace(database, message.conversation, prompt, Some(&opinion.judge), &duels, message.created_at)?;
    }
    Ok(())
}

/// Oldest first.
fn answers_to(
    database: &Database,
    conversation: ConversationId,
    prompt: MessageId,
) -> Outcome<Vec<(MessageId, Answer)>> {
    let sql = "SELECT id, origin FROM messages WHERE conversation = ? AND parent = ? ORDER BY position";
    let children = rows(database, sql, (conversation.0, prompt.0), |row| Ok((row.get(0)?, json(row, "origin")?)))?;
    let answer = |(id, origin)| if let Origin::Agent(answer) = origin { Some((MessageId(id), *answer)) } else { None };
    // A verdict or a merge is no contestant.
    Ok(children.into_iter().filter_map(answer).filter(|(_, answer)| answer.verdict.is_none()).collect())
}

/// For a change that decides whether the conversation's votes count, such as to its tags.
pub(crate) fn reconsider(database: &Database, conversation: ConversationId) -> Outcome<()> {
    if exists(database, "SELECT 1 FROM votes WHERE conversation = ?", [conversation.0])? {
        changes::record_for_all(database, Change::Votes)?;
    }
    Ok(())
}

pub(crate) fn follow_rename(database: &Database, old: &str, new: &str) -> Outcome<()> {
    let of_arenas = ["first", "second"].map(|column| ("arena_votes", column));
    for (table, column) in ["judge", "first", "second"].map(|column| ("votes", column)).into_iter().chain(of_arenas) {
        let sql = format!(
            "UPDATE {table} SET {column} = ?2 || substr({column}, length(?1) + 1)
             WHERE instr({column} || '/', ?1 || '/') = 1"
        );
        if execute(database, &sql, (old, new))? > 0 {
            changes::record_for_all(database, Change::Votes)?;
        }
    }
    Ok(())
}

/// Hands `take` the votes of the `period` from one moment of the store in `folder`, while others go on writing.
/// Returns every tag of a conversation with votes.
pub fn read(
    folder: &Path,
    tag: Option<&Tag>,
    period: Range<Timestamp>,
    mut take: impl FnMut(Vote) -> Result<(), Problem>,
) -> Result<Vec<Tag>, Problem> {
    let path = folder.join(DATABASE_FILE);
    let mut read = || -> Outcome<_> {
        let reader = open::read_as_current(&path)?;
        let snapshot = reader.database.unchecked_transaction()?;
        let mut votes = snapshot.prepare(
            "SELECT prompt, judge, first, second, outcome, flipped,
                    first_tokens_per_second, first_dollars, second_tokens_per_second, second_dollars
             FROM votes WHERE voted_at >= ?1 AND voted_at < ?2 AND conversation NOT IN (SELECT conversation FROM hidden)
                 AND (?3 IS NULL OR conversation IN (SELECT conversation FROM tags WHERE tag = ?3))
             UNION ALL
             SELECT ballot, NULL, first, second, 'first', 0, NULL, first_dollars, NULL, second_dollars
             FROM arena_votes WHERE voted_at >= ?1 AND voted_at < ?2 AND ?3 IS NULL",
        )?;
        for vote in votes.query_map((Time(period.start), Time(period.end), tag.map(Tag::as_str)), from_row)? {
            take(vote?)?;
        }
        let sql = "SELECT DISTINCT tag FROM tags WHERE conversation NOT IN (SELECT conversation FROM hidden)
                   AND EXISTS (SELECT 1 FROM votes WHERE votes.conversation = tags.conversation) ORDER BY tag";
        reader.vouch_for(rows(&snapshot, sql, [], |row| Ok(row.get::<_, Word<_>>(0)?.0)))
    };
    read().map_err(|failure| failure.into_problem(&path))
}

/// By position, since looking columns up by name would take most of the time.
fn from_row(row: &Row) -> rusqlite::Result<Vote> {
    let agent = |column: usize| -> rusqlite::Result<_> { Ok(AgentName::from(row.get_ref(column)?.as_str()?)) };
    let effort = |column: usize| -> rusqlite::Result<_> {
        Ok(Effort { tokens_per_second: row.get(column)?, dollars: row.get(column + 1)? })
    };
    Ok(Vote {
        prompt: MessageId(row.get(0)?),
        judge: row.get_ref(1)?.as_str_or_null()?.map(AgentName::from),
        duel: Duel { first: agent(2)?, second: agent(3)?, outcome: row.get::<_, Word<_>>(4)?.0, flipped: row.get(5)? },
        efforts: [effort(6)?, effort(8)?],
    })
}
