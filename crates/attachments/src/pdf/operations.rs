//! Leaves out of a page's content what only draws. Parsing those operations would take most of the time.

const OF_TEXT: [&[u8]; 11] = [b"BT", b"Td", b"TD", b"Tm", b"T*", b"Tf", b"Tj", b"TJ", b"'", b"\"", b"Do"];

/// No real operation comes near it, and each operand takes over a hundred bytes once it is parsed.
const MAX_PIECES: usize = 1 << 20;

/// The operations that show or place text, or draw a form.
pub fn of_text(content: &[u8]) -> Vec<u8> {
    let (mut kept, mut start, mut at, mut pieces) = (Vec::new(), 0, 0, 0);
    let is_of_word = |byte: u8| byte.is_ascii_alphanumeric() || b"*'\"".contains(&byte);
    while let rest @ [first, ..] = &content[at..] {
        let until = |ends: &dyn Fn(u8) -> bool| 1 + rest[1..].iter().take_while(|byte| !ends(**byte)).count();
        let is_word = !first.is_ascii_digit() && is_of_word(*first);
        let length = match first {
            b'(' => string_length(rest),
            b'<' if rest.starts_with(b"<<") => 2,
            b'<' => until(&|byte| byte == b'>'),
            b'%' => until(&|byte| b"\r\n".contains(&byte)),
            b'/' => until(&|byte| byte <= b' ' || b"()<>[]/%".contains(&byte)),
            _ if is_word => until(&|byte| !is_of_word(byte)),
            _ => 1,
        };
        (at, pieces) = (at + length, pieces + 1);
        match &rest[..length] {
            _ if !is_word => {}
            // Only the parser can tell where an inline image's bytes end.
            b"BI" => return [&kept, &content[start..]].concat(),
            b"true" | b"false" | b"null" => {}
            operator => {
                if pieces <= MAX_PIECES && OF_TEXT.contains(&operator) {
                    kept.extend_from_slice(&content[start..at]);
                    kept.push(b'\n');
                }
                (start, pieces) = (at, 0);
            }
        }
    }
    kept
}

fn string_length(from_start: &[u8]) -> usize {
    let (mut depth, mut is_escaped) = (0, false);
    let is_end = |byte: &u8| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    from_start.iter().position(is_end).map_or(from_start.len(), |end| end + 1)
}
