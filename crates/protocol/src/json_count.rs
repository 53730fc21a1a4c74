//! Counts JSON's values without parsing it. Parsed, tiny values take up to a hundred times their size.

/// Of the array or object that a text begins with. Whatever else it begins with has none.
#[derive(Default)]
pub struct JsonCount {
    values: usize,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    has_ended: bool,
}

impl JsonCount {
    pub fn of(text: &[u8]) -> usize {
        Self::default().add(text)
    }

    /// Takes the text's next piece, and returns the count so far. An empty array or object counts twice.
    pub fn add(&mut self, piece: &[u8]) -> usize {
        let mut bytes = piece.iter();
        while !self.has_ended {
            let next = match self.is_in_string && !self.is_escaped {
                true => bytes.find(|byte| matches!(byte, b'"' | b'\\')),
                false => bytes.next(),
            };
            let Some(byte) = next else { break };
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'[' | b'{' => (self.values, self.depth) = (self.values + 1, self.depth + 1),
                _ if self.depth == 0 => {
                    self.has_ended = !byte.is_ascii_whitespace() && !"\u{FEFF}".as_bytes().contains(byte);
                }
                b'\\' => self.is_escaped = self.is_in_string,
                b'"' => self.is_in_string = !self.is_in_string,
                b']' | b'}' => (self.depth, self.has_ended) = (self.depth - 1, self.depth == 1),
                b',' => self.values += 1,
                _ => {}
            }
        }
        self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_counted_outside_strings_however_the_text_is_cut() {
        let cases = [
            ("[1, 2, 3]", 3),
            ("\u{FEFF}\r\n {\"a\": [0, 0], \"b\": {\"c\": null}} [1, 2]", 5),
            (r#"["a,[\",{", "\\", "é,"]"#, 3),
            ("name,list\na,[1,2]", 0),
            (r#""[1,2]""#, 0),
        ];
        for (text, values) in cases {
            for size in 1..=text.len() {
                let mut count = JsonCount::default();
                let counts = Vec::from_iter(text.as_bytes().chunks(size).map(|piece| count.add(piece)));
                assert_eq!(counts.last(), Some(&values), "{text} in pieces of {size}");
            }
        }
    }
}
