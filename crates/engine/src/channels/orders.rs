//! Reading what a person wrote as one of the bot's commands, or as a prompt.

pub const HELP: [(&str, &str); 4] = [
    ("new", "starts a new conversation"),
    ("status", "says who answers, and what it is doing"),
    ("stop", "stops the answer"),
    ("compare PROMPT", "asks several agents. Alone, it takes your last prompt"),
];
/// A Chinese keyboard types the wide ones.
const SIGNS: [char; 4] = ['/', '!', '／', '！'];

#[derive(Debug, PartialEq)]
pub enum Order<'a> {
    Ask(&'a str),
    Compare(&'a str),
    Help,
    New,
    Status,
    Stop,
    Pair(&'a str),
    /// To the question whose id ends in `code`.
    Reply {
        code: &'a str,
        response: Response<'a>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Response<'a> {
    Text(&'a str),
    /// The number of a button, from 1.
    Button(&'a str),
    Dismissal,
}

impl<'a> Order<'a> {
    /// What only looks like a command, such as a path, is a prompt.
    pub fn read(text: &'a str) -> Self {
        let (word, rest) = first_word(text);
        let (code, given) = first_word(rest);
        match word.strip_prefix(SIGNS).unwrap_or_default().to_ascii_lowercase().as_str() {
            "help" | "start" if rest.is_empty() => Self::Help,
            // Telegram's link `t.me/BOT?start=CODE` sends the latter.
            "pair" | "start" => Self::Pair(rest),
            "new" => Self::New,
            "status" => Self::Status,
            "stop" => Self::Stop,
            "compare" => Self::Compare(rest),
            "answer" => Self::Reply { code, response: Response::Text(given) },
            "choose" => Self::Reply { code, response: Response::Button(given) },
            "dismiss" => Self::Reply { code, response: Response::Dismissal },
            _ => Self::Ask(text.trim()),
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_words_are_commands() {
        assert_eq!(Order::read("\u{A0}!NEW\n"), Order::New);
        assert_eq!(
            Order::read("/answer  ab\n two words"),
            Order::Reply { code: "ab", response: Response::Text("two words") }
        );
        for prompt in ["/etc/hosts", "/newer", "new", "say /stop", "!"] {
            assert_eq!(Order::read(prompt), Order::Ask(prompt));
        }
    }
}
