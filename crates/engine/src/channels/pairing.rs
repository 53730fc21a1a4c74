//! One-time codes that admit a person, and what those who are not admitted are told.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use plenum_channels::Inbound;
use plenum_protocol::{ChannelId, ChannelMember, PairingCode, Problem, Secret, address::is_invisible};

use super::Chat;
use crate::{core::Core, keys};

const CODE_LIFE: Duration = Duration::from_mins(10);
/// Without the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// Sixty bits, in three groups.
const GROUPS: usize = 3;
const GROUP_LETTERS: usize = 4;
const MAX_WRONG_CODES: u8 = 5;
const MAX_STRANGERS: usize = 1000;
const MAX_NAME_CHARACTERS: usize = 64;

/// Only in memory, so that strangers cannot make the store grow.
#[derive(Default)]
pub struct Strangers(HashMap<(ChannelId, String), Stranger>);

struct Stranger {
    since: Instant,
    was_told: bool,
    wrong_codes: u8,
}

impl Strangers {
    /// `None` while there are too many to keep track of.
    fn get(&mut self, chat: &Chat, person: &str) -> Option<&mut Stranger> {
        self.0.retain(|_, stranger| stranger.since.elapsed() < CODE_LIFE);
        let key = (chat.line.channel, person.to_owned());
        let has_room = self.0.len() < MAX_STRANGERS || self.0.contains_key(&key);
        has_room
            .then(|| self.0.entry(key).or_insert(Stranger { since: Instant::now(), was_told: false, wrong_codes: 0 }))
    }
}

pub fn offer(core: &mut Core, name: &str, as_owner: bool) -> Result<PairingCode, Problem> {
    let letters = keys::random_bytes()?.map(|byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]));
    let code = Vec::from_iter(letters.chunks(GROUP_LETTERS).take(GROUPS).map(String::from_iter)).join("-");
    let expires_at = Timestamp::now() + CODE_LIFE;
    core.store.add_pairing_code(core.store.channel_named(name)?.id, &normalised(&code), as_owner, expires_at)?;
    Ok(PairingCode { code: Secret::new(code), expires_at })
}

/// However a phone's keyboard has cased and spaced it.
fn normalised(code: &str) -> Secret {
    let letters = code.to_ascii_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
    Secret::new(letters.replace('O', "0").replace(['I', 'L'], "1"))
}

pub fn try_code(core: &mut Core, chat: &Chat, message: &Inbound, code: &str, is_owner: bool) -> Result<(), Problem> {
    let is_barred =
        core.channels.strangers.get(chat, &message.sender).is_some_and(|one| one.wrong_codes >= MAX_WRONG_CODES);
    if is_barred || core.store.was_delivered(chat.line.channel, &message.id)? {
        return Ok(());
    }
    let person = ChannelMember { id: message.sender.clone(), name: plain_name(&message.sender_name), is_owner };
    if let Some(member) = core.store.spend_pairing_code(chat.line.channel, &normalised(code), person)? {
        core.store.claim_delivery(chat.line.channel, &message.id)?;
        let role = if member.is_owner { " as an owner, so the inbox's questions come to you" } else { "" };
        chat.say(core, format_args!("You are paired{role}. Write to me, or send {}.", chat.typed("help")));
        return super::announce(core);
    }
    if let Some(stranger) = core.channels.strangers.get(chat, &message.sender) {
        stranger.wrong_codes += 1;
        let advice = if stranger.wrong_codes < MAX_WRONG_CODES { "Ask for a new one" } else { "Wait ten minutes" };
        chat.say(core, format_args!("That code is wrong, used or too old. {advice}."));
    }
    Ok(())
}

/// Once in a while, so that nobody can make the bot chatter.
pub fn turn_away(core: &mut Core, chat: &Chat, person: &str) {
    if core.channels.strangers.get(chat, person).is_some_and(|one| !std::mem::replace(&mut one.was_told, true)) {
        let advice =
            format!("Ask my owner for a code and send me {}, or have them list your id", chat.typed("pair CODE"));
        chat.say(core, format_args!("You are not admitted. {advice}: `{person}`"));
    }
}

pub fn plain_name(name: &str) -> String {
    name.trim()
        .chars()
        .filter(|letter| !letter.is_control() && !is_invisible(*letter))
        .take(MAX_NAME_CHARACTERS)
        .collect()
}
