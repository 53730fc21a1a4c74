//! Use, spending and the daily limit.
//!
//! The limit is checked against the ledger, which all processes share, and by the clock at that moment.

use std::{ops::Range, time::Duration};

use jiff::{Timestamp, ToSpan, ZonedDateTime};
use plenum_protocol::{
    ActivityCommand, ActivityEvent, ActivityProblem, DayUsage, MAX_USAGE_DAYS, MessageId, Problem, Spending,
};
use plenum_store::{Booking, Section, Store};

use crate::{
    core::{Core, Response, Timer, now},
    runs, saving,
};

const DAILY_LIMIT: &str = "daily_dollars";

/// Timers stand still while the machine sleeps, so one set for midnight could be hours late.
pub const LONGEST_TIMER: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub struct State {
    /// What clients know.
    told: Spending,
}

pub fn serve(core: &mut Core, command: ActivityCommand) -> Result<Response, Problem> {
    match command {
        ActivityCommand::Spending => now(tell(core)?),
        ActivityCommand::SetLimit { dollars } => {
            if dollars.is_some_and(|dollars| !(0.0..f64::INFINITY).contains(&dollars)) {
                return Err(ActivityProblem::BadLimit.into());
            }
            core.store.set(Section::Limits, DAILY_LIMIT, dollars.map(f64::abs).as_ref())?;
            announce(core)?;
            now(core.activity.told)
        }
        ActivityCommand::Runs { after, limit } => now(core.store.run_summaries(after.as_deref(), limit)?),
        ActivityCommand::Usage { days } => now(usage(&core.store, &ZonedDateTime::now(), days)?),
    }
}

/// Refuses paid work once the limit is reached.
pub fn check_limit(core: &Core) -> Result<(), Problem> {
    check_room(&core.store, None, 0.0)
}

/// Books what a call costs by being sent, unless that would pass the limit. So calls made at once cannot all slip in.
pub fn admit(core: &mut Core, booking: Booking) -> Result<(), Problem> {
    check_room(&core.store, Some(booking.answer), booking.tally.dollars)?;
    core.store.hold_booking(booking);
    Ok(())
}

fn check_room(store: &Store, answer: Option<MessageId>, dollars: f64) -> Result<(), Problem> {
    let Some(limit_dollars) = limit(store)? else { return Ok(()) };
    Ok(fits(store.spent(&day_of(&ZonedDateTime::now())?, answer)?, dollars, limit_dollars)?)
}

pub fn fits(spent: f64, dollars: f64, limit_dollars: f64) -> Result<(), ActivityProblem> {
    match spent {
        spent if spent >= limit_dollars => Err(ActivityProblem::LimitReached { limit_dollars }),
        spent if spent + dollars >= limit_dollars => Err(ActivityProblem::PromptOverLimit { limit_dollars }),
        _ => Ok(()),
    }
}

/// The day may have turned.
pub fn tick(core: &mut Core) {
    let announced = announce(core);
    saving::report(core, announced);
}

/// Tells clients of a change in spending or in the limit, and stops paid answers once the limit is reached.
pub fn announce(core: &mut Core) -> Result<(), Problem> {
    warn(core).map(|spending| enforce(core, spending))
}

/// Tells clients of a change, with a warning if it calls for one.
pub fn warn(core: &mut Core) -> Result<Spending, Problem> {
    let warned_percent = core.activity.told.warning_percent();
    let spending = tell(core)?;
    if spending.warning_percent() > warned_percent {
        core.clients.emit(ActivityEvent::Warning(spending));
    }
    Ok(spending)
}

pub fn enforce(core: &mut Core, spending: Spending) {
    if let Some(limit_dollars) = spending.reached_limit() {
        runs::stop_paid(core, ActivityProblem::LimitReached { limit_dollars }.into());
    }
}

fn tell(core: &mut Core) -> Result<Spending, Problem> {
    crate::calls::recount(core)?;
    let now = ZonedDateTime::now();
    let today = day_of(&now)?;
    let spending = Spending { today_dollars: core.store.spent(&today, None)?, limit_dollars: limit(&core.store)? };
    if spending.today_dollars > 0.0 {
        let until_midnight = now.timestamp().duration_until(today.end).unsigned_abs();
        core.timers.set(Timer::Activity, until_midnight.min(LONGEST_TIMER));
    }
    if core.activity.told.limit_dollars != spending.limit_dollars {
        core.handle.post(crate::tasks::look_around);
    }
    if std::mem::replace(&mut core.activity.told, spending) != spending {
        core.clients.emit(ActivityEvent::Spending(spending));
    }
    Ok(spending)
}

pub fn limit(store: &Store) -> Result<Option<f64>, Problem> {
    Ok(store.values(Section::Limits)?.pop())
}

fn usage(store: &Store, now: &ZonedDateTime, days: u16) -> Result<Vec<DayUsage>, Problem> {
    if !(1..=MAX_USAGE_DAYS).contains(&days) {
        return Err(Problem::bad_request(format!("`days` must be 1 to {MAX_USAGE_DAYS}")));
    }
    let mut usage = Vec::new();
    for days_ago in (0..i32::from(days)).rev() {
        let then = now.saturating_sub(days_ago.days());
        let tallies = store.usage(&day_of(&then)?)?;
        usage.extend(tallies.into_iter().map(|(agent, tally)| DayUsage { day: then.date(), agent, tally }));
    }
    Ok(usage)
}

/// From local midnight to the next, which is not always 24 hours.
pub fn day_of(time: &ZonedDateTime) -> Result<Range<Timestamp>, Problem> {
    let day = || Ok(time.start_of_day()?.timestamp()..time.tomorrow()?.start_of_day()?.timestamp());
    day().map_err(|error: jiff::Error| Problem::bad_request(error))
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use plenum_protocol::Tally;

    use super::*;

    fn book(store: &mut Store, answer: MessageId, at: &str, dollars: f64) {
        let tally = Tally { answers: 1, dollars, ..Tally::default() };
        store.hold_booking(Booking { answer, agent: "a/m".into(), at: at.parse().unwrap(), tally });
    }

    #[test]
    fn the_day_turns_at_local_midnight_and_a_later_booking_replaces_the_earlier() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path()).unwrap();
        // Nepal's midnight is at 18:15 in UTC.
        let now =
            "2027-03-02T06:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::posix("NPT-5:45").unwrap());
        let (today, [yesterdays, todays, running]) = (day_of(&now).unwrap(), [(); 3].map(|()| MessageId::generate()));
        book(&mut store, yesterdays, "2027-03-01T18:14:59Z", 1.0);
        book(&mut store, todays, "2027-03-01T18:15:00Z", 0.1);
        book(&mut store, running, "2027-03-01T18:14:00Z", 0.05);
        for (at, dollars, expected) in [("2027-03-01T18:16Z", 0.4, 0.5), ("2027-03-01T19:00Z", 0.2, 0.3)] {
            store.save().unwrap();
            book(&mut store, running, at, dollars);
            assert_eq!(store.spent(&today, None), Ok(expected), "while it is held");
            store.save().unwrap();
            assert_eq!(store.spent(&today, None), Ok(expected));
        }
        assert_eq!(store.spent(&today, Some(running)), Ok(0.1));
        let days = usage(&store, &now, 7).unwrap();
        let days: Vec<_> = days.iter().map(|used| (used.day.day(), used.tally.answers, used.tally.dollars)).collect();
        assert_eq!(days, [(1, 1, 1.0), (2, 2, 0.3)]);
    }

    #[test]
    fn a_day_on_which_clocks_change_is_as_long_as_it_really_is() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let hours = |at: &str| {
            let day = day_of(&at.parse::<Timestamp>().unwrap().to_zoned_datetime(berlin.clone())).unwrap();
            day.start.duration_until(day.end).as_hours()
        };
        assert_eq!(["2027-03-28T12:00Z", "2027-10-31T12:00Z"].map(hours), [23, 25]);
    }
}
