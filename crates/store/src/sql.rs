//! How the protocol's types go into columns and come back.

use jiff::Timestamp;
use plenum_protocol::{Page, Problem};
use rusqlite::{
    Connection as Database, Params, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use crate::Outcome;

const MAX_PAGE_ITEMS: u32 = 10_000;

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        text.map(ToSqlOutput::from).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        // As text, like a gateway's events: each kind of input compiles its own reader of every type.
        let text = str::from_utf8(value.as_bytes()?).map_err(FromSqlError::other)?;
        serde_json::from_str(text).map(Self).map_err(FromSqlError::other)
    }
}

pub fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get::<_, Json<T>>(column).map(|json| json.0)
}

/// An enum that is stored as its name.
pub struct Word<T>(pub T);

impl<T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static>> FromSql for Word<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

pub struct Time(pub Timestamp);

impl Time {
    /// Saturates outside the years 1678 to 2261, which keeps comparisons right.
    fn nanoseconds(&self) -> i64 {
        self.0.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }
}

impl ToSql for Time {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.nanoseconds().into())
    }
}

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_nanosecond(value.as_i64()?.into()).map(Self).map_err(FromSqlError::other)
    }
}

pub fn execute(database: &Database, sql: &str, parameters: impl Params) -> Outcome<usize> {
    Ok(database.prepare_cached(sql)?.execute(parameters)?)
}

pub fn rows<T>(
    database: &Database,
    sql: &str,
    parameters: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Outcome<Vec<T>> {
    Ok(database.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
}

pub fn exists(database: &Database, sql: &str, parameters: impl Params) -> Outcome<bool> {
    Ok(database.prepare_cached(sql)?.exists(parameters)?)
}

/// A place in a list that is sorted by time and id, newest first. It stays valid while the list changes.
pub struct Window {
    pub before_time: i64,
    pub before_id: Uuid,
    /// One more than a page, which tells whether another follows.
    pub rows: u32,
}

impl Window {
    pub fn new(after: Option<&str>, limit: u32) -> Result<Self, Problem> {
        let parse = |text: &str| text.split_once(':').and_then(|(time, id)| time.parse().ok().zip(id.parse().ok()));
        let start = after.map_or(Some((i64::MAX, Uuid::max())), parse);
        let (before_time, before_id) = start.ok_or_else(|| Problem::bad_request("`after` is not from a page"))?;
        Ok(Self { before_time, before_id, rows: limit.clamp(1, MAX_PAGE_ITEMS) + 1 })
    }

    pub fn page<T>(&self, mut items: Vec<T>, key: impl Fn(&T) -> (Timestamp, Uuid)) -> Page<T> {
        let has_more = items.len() == self.rows as usize;
        items.truncate(self.rows as usize - 1);
        let last = items.last().filter(|_| has_more).map(key);
        Page { next: last.map(|(time, id)| format!("{}:{id}", Time(time).nanoseconds())), items }
    }
}
