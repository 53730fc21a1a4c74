//! JSON that a person is to approve, laid out to be read. Parsing and printing it would round numbers and drop twin keys.

use serde_json::Value;

/// Indenting multiplies the size.
const MAX_BYTES: usize = 100_000;

/// `None` unless it is a JSON object or list.
pub fn legible(json: &str) -> Option<String> {
    let is_nested = |value: Value| value.is_object() || value.is_array();
    if json.len() > MAX_BYTES || !serde_json::from_str(json).is_ok_and(is_nested) {
        return None;
    }
    let (mut shown, mut letters, mut depth, mut is_quoted) = (String::new(), json.chars(), 0, false);
    let new_line = |depth| format!("\n{}", "  ".repeat(depth));
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match escaped(letters.as_str()) {
                Some(plain) => shown.extend(letters.nth("XXXX".len()).map(|_| plain)),
                None => shown.extend([letter, letters.next()?]),
            },
            _ if is_quoted || letter == '"' => {
                is_quoted ^= letter == '"';
                shown.push(letter);
            }
            '{' | '[' => {
                depth += 1;
                shown += &format!("{letter}{}", new_line(depth));
            }
            '}' | ']' => {
                depth -= 1;
                shown.truncate(shown.trim_end().len());
                let gap = if shown.ends_with(['{', '[']) { String::new() } else { new_line(depth) };
                shown += &format!("{gap}{letter}");
            }
            ',' => shown += &format!(",{}", new_line(depth)),
            ':' => shown += ": ",
            _ => shown.extend(Some(letter).filter(|letter| !letter.is_whitespace())),
        }
    }
    Some(shown)
}

/// .NET escapes every letter beyond ASCII, and much punctuation. What is invisible stays escaped.
fn escaped(rest: &str) -> Option<char> {
    let letter = char::from_u32(u32::from_str_radix(rest.strip_prefix('u')?.get(..4)?, 16).ok()?)?;
    (letter.is_alphanumeric() || letter.is_ascii_graphic() && !matches!(letter, '"' | '\\')).then_some(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_layout_changes() {
        let json = r#"{"a":"\u0434\u0430 \u0026 {\"x\\u0041,\u202E","a": [1.10000000000000000001, { }]}"#;
        let lines = [
            "{",
            r#"  "a": "да & {\"x\\u0041,\u202E","#,
            r#"  "a": ["#,
            "    1.10000000000000000001,",
            "    {}",
            "  ]",
            "}",
        ];
        assert_eq!(legible(json), Some(lines.join("\n")));
        assert_eq!(["12", "{", "}{", "rm -r"].map(legible), [None, None, None, None]);
    }

    #[test]
    fn fuzzed_json_keeps_its_meaning() {
        plenum_testing::fuzz_text(&[r#"{"a": [1, {}, "\u0072m \"\\ \u202e"], "b": {"c": null}}"#], |json| {
            let read = |text: &str| serde_json::from_str::<Value>(text).ok();
            assert!(legible(json).is_none_or(|shown| read(&shown) == read(json)));
        });
    }
}
