//! A tool call's words as a person must see them to allow it.

use plenum_protocol::address::is_invisible;
use serde_json::{Map, Value};

/// With a sign in place of each character that would not be drawn.
pub fn spelled_out(text: &str) -> String {
    let is_hidden =
        |character: char| !matches!(character, '\n' | '\t') && (character.is_control() || is_invisible(character));
    let spell = |character| {
        if is_hidden(character) { format!("‹U+{:04X}›", u32::from(character)) } else { character.into() }
    };
    text.chars().map(spell).collect()
}

/// Each argument under its name, so that a script reads as it runs and not as escaped JSON.
pub fn arguments(json: &str) -> String {
    let Ok(Value::Object(arguments)) = serde_json::from_str(json) else { return spelled_out(json) };
    listed(&arguments)
}

/// The shell tool's command as at a prompt, and its other arguments.
pub fn command(json: &str) -> Option<(String, String)> {
    let mut arguments: Map<String, Value> = serde_json::from_str(json).ok()?;
    let command = arguments.remove("command")?;
    // The card says this in words, by what the call needs.
    arguments.retain(|name, value| name != "network" || !value.is_boolean());
    Some((format!("$ {}", spelled_out(command.as_str()?).replace('\n', "\n  ")), listed(&arguments)))
}

fn listed(arguments: &Map<String, Value>) -> String {
    let lines = arguments.iter().map(|(name, value)| {
        let value = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        // Indented, no line of a value can pass for another argument.
        let gap = if value.contains('\n') { "\n" } else { " " };
        format!("{name}:{gap}{value}").replace('\n', "\n    ")
    });
    spelled_out(&Vec::from_iter(lines).join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_lines_and_hides_nothing() {
        let shown = arguments(r#"{"command": "echo \"a\"\nls\u202e", "seconds": 5}"#);
        assert_eq!(shown, "command:\n    echo \"a\"\n    ls‹U+202E›\nseconds: 5");
        let parted = command(r#"{"command": "ls\nrm\u202e", "network": true, "seconds": 5}"#);
        assert_eq!(parted, Some(("$ ls\n  rm‹U+202E›".into(), "seconds: 5".into())));
        assert_eq!(arguments("not\rJSON"), "not‹U+000D›JSON");
    }
}
