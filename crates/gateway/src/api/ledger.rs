//! A key's latest request ids and what came of them, so that a request sent twice runs once.

use std::{
    collections::{HashMap, VecDeque},
    hash::{BuildHasher, Hash, RandomState},
    sync::Arc,
};

use plenum_protocol::{FromReply, Problem, RemoteProblem, Reply, RequestId};
use serde::de::DeserializeOwned;

const KEPT_IDS: usize = 50_000;
const KEPT_REPLY_BYTES: usize = 4 << 20;

pub struct Outcome {
    /// A `Result` of a reply or a problem, as JSON.
    pub result: String,
    /// In Base64.
    pub file: Option<String>,
}

impl Outcome {
    pub fn of(result: &Result<Reply, Problem>) -> Self {
        match serde_json::to_string(result) {
            Ok(result) => Self { result, file: None },
            Err(error) => Self::failed(Problem::bad_request(error)),
        }
    }

    pub fn failed(problem: impl Into<Problem>) -> Self {
        Self::of(&Err(problem.into()))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        serde_json::from_str(&self.result).map_err(Problem::bad_request)?
    }

    pub fn reply<T: FromReply>(&self) -> Result<T, Problem> {
        let reply = Reply::from_json(&self.result).map_err(Problem::bad_request)??;
        T::from_reply(reply).ok_or_else(|| Problem::bad_request("the engine gave the wrong kind of reply"))
    }

    pub fn bytes(&self) -> usize {
        self.result.len() + self.file.as_ref().map_or(0, String::len)
    }
}

#[derive(Clone)]
pub enum Standing {
    Running(RequestId),
    Done(Arc<Outcome>),
}

#[derive(Default)]
pub struct Ledger {
    hasher: RandomState,
    /// With a digest of the request. The standing is `None` once its reply is let go.
    entries: HashMap<Arc<str>, (u64, Option<Standing>)>,
    by_age: VecDeque<Arc<str>>,
    replies: VecDeque<(Arc<str>, usize)>,
    reply_bytes: usize,
}

impl Ledger {
    /// Enters a new `id` as `running`. For a known one, it gives what stands.
    pub fn enter(&mut self, id: &Arc<str>, request: impl Hash, running: RequestId) -> Option<Standing> {
        let digest = self.hasher.hash_one(request);
        let refused = |problem: RemoteProblem| Standing::Done(Arc::new(Outcome::failed(problem)));
        match self.entries.get(id) {
            Some((known, _)) if *known != digest => return Some(refused(RemoteProblem::RemoteIdReused)),
            Some((_, standing)) => {
                return Some(standing.clone().unwrap_or_else(|| refused(RemoteProblem::RemoteReplyGone)));
            }
            None => {}
        }
        self.entries.insert(id.clone(), (digest, Some(Standing::Running(running))));
        self.by_age.push_back(id.clone());
        if self.by_age.len() > KEPT_IDS
            && let Some(oldest) = self.by_age.pop_front()
        {
            self.entries.remove(&oldest);
        }
        None
    }

    pub fn settle(&mut self, id: Arc<str>, outcome: Arc<Outcome>) {
        let bytes = outcome.bytes() + id.len();
        let Some((_, standing)) = self.entries.get_mut(&id) else { return };
        *standing = (bytes <= KEPT_REPLY_BYTES).then_some(Standing::Done(outcome));
        if standing.is_some() {
            self.replies.push_back((id, bytes));
            self.reply_bytes += bytes;
        }
        while let Some((id, bytes)) = self.replies.pop_front_if(|_| self.reply_bytes > KEPT_REPLY_BYTES) {
            self.reply_bytes -= bytes;
            self.entries.entry(id).and_modify(|(_, standing)| *standing = None);
        }
    }

    /// For a request that never ran, and so may be sent again.
    pub fn forget(&mut self, id: &str) {
        self.entries.remove(id);
        if let Some(index) = self.by_age.iter().rposition(|known| **known == *id) {
            self.by_age.remove(index);
        }
    }
}
