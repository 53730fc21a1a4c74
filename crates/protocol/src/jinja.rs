//! The one limit on Jinja that its engine lacks. It compiles chains by recursion, so a long one overflows the stack.

/// Of operators in one expression, and of `elif` in one template.
const MAX_LINKS: usize = 300;
const WORDS: [&str; 6] = ["and", "if", "in", "is", "not", "or"];

/// Every opening counts as one, also in a string or a raw block, so that no real one can be hidden from this.
pub fn is_template_too_long(source: &str) -> bool {
    let openings = source.match_indices('{').filter_map(|(at, _)| source[at + 1..].strip_prefix(['{', '%']));
    let mut branches = 0;
    for code in openings {
        branches += usize::from(code.trim_start_matches(['-', '+']).trim_start().starts_with("elif"));
        if branches > MAX_LINKS || is_chain_too_long(code, true) {
            return true;
        }
    }
    false
}

pub fn is_expression_too_long(source: &str) -> bool {
    is_chain_too_long(source, false)
}

fn is_chain_too_long(code: &str, is_in_tag: bool) -> bool {
    let (mut rest, mut links, mut depth, mut quote) = (code.as_bytes(), 0, 0_usize, None);
    while let [byte, after @ ..] = rest
        && links <= MAX_LINKS
    {
        let mut length = 1;
        match (byte, quote) {
            (b'\\', Some(_)) => length = rest.len().min(2),
            // Also in a string, which bounds how often any byte is passed.
            (b'{', Some(_)) => links += usize::from(matches!(after, [b'{' | b'%', ..])),
            (_, Some(open)) => quote = (byte != open).then_some(open),
            (b'"' | b'\'', None) => quote = Some(byte),
            (b'}' | b'%', None) if is_in_tag && depth == 0 && after.starts_with(b"}") => return false,
            (b'{' | b'(' | b'[', None) => (links, depth) = (links + 1, depth + 1),
            (b'}' | b')' | b']', None) => depth = depth.saturating_sub(1),
            (b'+' | b'-' | b'*' | b'/' | b'%' | b'~' | b'|' | b'.', None) => links += 1,
            (b'a'..=b'z', None) => {
                length = rest.iter().take_while(|letter| letter.is_ascii_lowercase()).count();
                links += usize::from(WORDS.iter().any(|word| word.as_bytes() == &rest[..length]));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    links > MAX_LINKS
}
