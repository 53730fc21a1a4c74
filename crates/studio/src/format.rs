//! Numbers, times and names as the studio shows them.

use std::collections::HashMap;

use jiff::{Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
pub use plenum_protocol::address::without_scheme as address;
use plenum_protocol::{AgentName, Cost, Kind};

pub fn decimal(value: f64, places: usize) -> String {
    localised(&format!("{value:.places$}"))
}

/// With as many places as it needs, for a field.
pub fn editable(value: impl ToString) -> String {
    localised(&value.to_string())
}

fn localised(number: &str) -> String {
    number.replace('.', &t!("decimal-separator"))
}

/// Reads a fraction typed with either separator.
pub fn parse_decimal(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite())
}

/// A built-in specialist's description in the studio's language. Any other skill keeps its `own`.
pub fn specialist(name: &str, own: &str) -> String {
    t!("specialist-description", name = name, own = own)
}

pub fn seconds(milliseconds: u64) -> String {
    let seconds = milliseconds as f64 / 1000.0;
    let places = match milliseconds {
        0..100 => 2,
        100..10_000 => 1,
        _ => 0,
    };
    t!("seconds", value = decimal(seconds, places))
}

pub fn dollars(amount: f64) -> String {
    // Enough places that a small cost does not read as nothing.
    let places = if amount > 0.0 { (-amount.log10()).ceil().clamp(2.0, 6.0) as usize } else { 2 };
    t!("dollars", value = decimal(amount, places))
}

/// Without rounding that would make neighbouring ticks read alike.
pub fn fine_dollars(amount: f64) -> String {
    if amount < 0.1 { t!("dollars", value = editable((amount * 1e5).round() / 1e5)) } else { dollars(amount) }
}

pub fn bytes(count: u64) -> String {
    let scaled = |unit: f64| decimal(count as f64 / unit, usize::from(count as f64 / unit < 10.0));
    match count {
        // Anything at all is more than 0.0.
        1..100 => t!("kilobytes", value = decimal(0.1, 1)),
        ..1_000_000 => t!("kilobytes", value = scaled(1e3)),
        1_000_000..1_000_000_000 => t!("megabytes", value = scaled(1e6)),
        _ => t!("gigabytes", value = scaled(1e9)),
    }
}

pub fn cost(cost: Cost) -> String {
    match cost {
        Cost::Unknown => t!("cost-unknown"),
        Cost::Free => t!("cost-free"),
        Cost::Dollars(amount) => dollars(amount),
    }
}

pub fn local(time: Timestamp) -> ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}

pub fn clock(time: Timestamp) -> String {
    local(time).strftime("%H:%M").to_string()
}

pub fn moment(time: Timestamp) -> String {
    let day = day(local(time).date(), local(Timestamp::now()).date());
    t!("library-moment", day = day, clock = clock(time))
}

pub fn day(date: Date, today: Date) -> String {
    if date == today {
        t!("today")
    } else if date.tomorrow().is_ok_and(|next| next == today) {
        t!("yesterday")
    } else {
        date.strftime(&t!("date-pattern")).to_string()
    }
}

/// The model leads, since several usually share a connection.
pub fn agent_title(agent: &AgentName) -> &str {
    agent.model().unwrap_or(agent.connection())
}

/// The titles of agents that are shown together. A model that two connections offer goes by its whole name.
pub struct Titles<'a>(HashMap<&'a str, Option<&'a AgentName>>);

impl<'a> Titles<'a> {
    pub fn among(agents: impl IntoIterator<Item = &'a AgentName>) -> Self {
        let mut owners = HashMap::new();
        for agent in agents {
            owners.entry(agent_title(agent)).or_insert(Some(agent)).take_if(|owner| *owner != agent);
        }
        Self(owners)
    }

    pub fn of<'b>(&self, agent: &'b AgentName) -> &'b str {
        if self.0.get(agent_title(agent)) == Some(&None) { agent.as_str() } else { agent_title(agent) }
    }
}

/// As much of it as a button has room for.
pub fn end_of_path(path: &str) -> String {
    const MAX_CHARACTERS: usize = 32;
    let start = path.char_indices().nth_back(MAX_CHARACTERS).filter(|(start, _)| *start > 0);
    start.map_or_else(|| path.to_owned(), |(start, _)| format!("…{}", &path[start..]))
}

pub fn kind(kind: Kind) -> String {
    match kind {
        Kind::Openai => t!("kind-openai"),
        Kind::OpenaiResponses => t!("kind-openai-responses"),
        Kind::Ollama => t!("kind-ollama"),
        Kind::Anthropic => t!("kind-anthropic"),
        Kind::Gemini => t!("kind-gemini"),
        Kind::Plenum => t!("kind-plenum"),
        Kind::Hercules => t!("kind-hercules"),
        Kind::A2a => t!("kind-a2a"),
        Kind::Acp => t!("kind-acp"),
        Kind::Local => t!("kind-local"),
    }
}

/// The first `characters` of `text`, so that showing it costs the same however long it is.
pub fn head(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::i18n::{Language, speak};

    #[test]
    fn a_small_cost_does_not_read_as_nothing() {
        assert_eq!([0.0, 4.821, 0.0091, 0.00004].map(dollars), ["$0.00", "$4.82", "$0.009", "$0.00004"]);
    }

    #[test]
    fn one_model_on_two_connections_is_told_apart() {
        let agents = ["a/m", "b/m", "a/n", "a/n"].map(AgentName::from);
        let titles = Titles::among(&agents);
        assert_eq!(agents.each_ref().map(|agent| titles.of(agent)), ["a/m", "b/m", "n", "n"]);
    }

    #[test]
    fn fractions_follow_the_language_and_read_back() {
        speak(Language::French);
        assert_eq!(editable(0.7), "0,7");
        assert_eq!([" 0,7", "0.7", "NaN", "warm"].map(parse_decimal), [Some(0.7), Some(0.7), None, None]);
    }
}
