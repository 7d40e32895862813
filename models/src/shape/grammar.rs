//! A shape as a GBNF grammar. It leaves no white space open, so every reply has a known bound.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::Kind;

/// The characters that a text may have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alphabet {
    /// All but control characters.
    Unicode,
    /// Those that JSON writes in one byte.
    Ascii,
}

pub(crate) struct Grammar {
    pub rules: String,
    /// Of the longest reply. A token is at least one byte, so this bounds the tokens too.
    pub max_bytes: usize,
    alphabet: Alphabet,
    named: usize,
}

/// An expression of the grammar, and the bytes of the longest text that it matches.
type Bounded = (String, usize);

impl Grammar {
    pub fn new(kind: &Kind, alphabet: Alphabet) -> Self {
        let mut grammar = Self { rules: String::new(), max_bytes: 0, alphabet, named: 0 };
        let (root, max_bytes) = grammar.value(kind);
        Self { rules: format!("root ::= {root}\n{}", grammar.rules), max_bytes, ..grammar }
    }

    /// llama.cpp refuses a long repetition of anything but a single rule.
    fn name(&mut self, (expression, bytes): Bounded) -> Bounded {
        self.named += 1;
        self.rules += &format!("r{} ::= {expression}\n", self.named);
        (format!("r{}", self.named), bytes)
    }

    fn value(&mut self, kind: &Kind) -> Bounded {
        let expression = match kind {
            Kind::Object(fields) => {
                let mut parts = vec![literal("{")];
                for (index, (name, kind)) in fields.iter().enumerate() {
                    let comma = if index == 0 { "" } else { ", " };
                    parts.push(literal(&format!("{comma}{}: ", Value::from(name.as_str()))));
                    parts.push(self.value(kind));
                }
                sequence(parts.into_iter().chain([literal("}")]))
            }
            Kind::Choice(choices) => either(
                choices.iter().map(|choice| literal(&Value::from(choice.as_str()).to_string())),
            ),
            Kind::Text(length) => {
                let character = self.name(match self.alphabet {
                    Alphabet::Unicode => (r#"[^"\\\x00-\x1F\x7F-\x9F] | "\\" ["\\]"#.into(), 4),
                    Alphabet::Ascii => (r"[\x20\x21\x23-\x5B\x5D-\x7E]".into(), 1),
                });
                sequence([literal("\""), repeat(character, length), literal("\"")])
            }
            Kind::Integer(range) => integers(i64::from(*range.start()), i64::from(*range.end())),
            Kind::Boolean => either(["true", "false"].map(literal)),
            Kind::List(_, length) if *length.end() == 0 => literal("[]"),
            Kind::List(item, length) => {
                let first = self.value(item);
                let next = self.name(sequence([literal(", "), first.clone()]));
                let rest = repeat(next, &(length.start().saturating_sub(1)..=length.end() - 1));
                let filled = sequence([literal("["), first, rest, literal("]")]);
                either([filled].into_iter().chain((*length.start() == 0).then(|| literal("[]"))))
            }
        };
        self.name(expression)
    }
}

/// Any character that GBNF might read as syntax is written by its number.
fn literal(text: &str) -> Bounded {
    let spell = |c: char| match c {
        ' '..='~' if c != '"' && c != '\\' => c.to_string(),
        _ => format!("\\U{:08X}", u32::from(c)),
    };
    (format!("\"{}\"", text.chars().map(spell).collect::<String>()), text.len())
}

fn sequence(parts: impl IntoIterator<Item = Bounded>) -> Bounded {
    let (parts, bytes): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    (parts.join(" "), bytes.into_iter().fold(0, usize::saturating_add))
}

fn either(options: impl IntoIterator<Item = Bounded>) -> Bounded {
    let (options, bytes): (Vec<_>, Vec<_>) = options.into_iter().unzip();
    (options.join(" | "), bytes.into_iter().max().unwrap_or(0))
}

fn repeat((rule, bytes): Bounded, times: &RangeInclusive<usize>) -> Bounded {
    let (least, most) = (times.start(), times.end());
    (format!("{rule}{{{least},{most}}}"), bytes.saturating_mul(*most))
}

fn integers(least: i64, most: i64) -> Bounded {
    let negative = naturals((-most).max(1), -least).into_iter();
    either(
        negative.map(|digits| sequence([literal("-"), digits])).chain(naturals(least.max(0), most)),
    )
}

/// Covers the range with blocks, each some leading digits and then any k: 25 to 130 is 25, …, 29,
/// 3x, …, 12x, 130.
fn naturals(mut from: i64, to: i64) -> Vec<Bounded> {
    let mut blocks = Vec::new();
    while from <= to {
        let fits = |size: i64| from > 0 && from % size == 0 && from + size - 1 <= to;
        let free = (1..).take_while(|&free| fits(10_i64.pow(free))).last().unwrap_or(0);
        let any_digits = (0..free).map(|_| ("[0-9]".to_owned(), 1));
        let leading = literal(&(from / 10_i64.pow(free)).to_string());
        blocks.push(sequence([leading].into_iter().chain(any_digits)));
        from += 10_i64.pow(free);
    }
    blocks
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;
    use crate::shape::Shape;

    #[test]
    fn the_integers_are_those_of_the_range_and_no_others() {
        for (least, most) in [(0, 0), (0, 100), (25, 1130), (-120, 7), (-999, -10), (1, 999)] {
            let (expression, bytes) = integers(least, most);
            let pattern =
                Regex::new(&format!("^({})$", expression.replace(['"', ' '], ""))).unwrap();
            let matched: Vec<_> =
                (-1200..1200).filter(|n: &i64| pattern.is_match(&n.to_string())).collect();
            assert_eq!(matched, (least..=most).collect::<Vec<_>>());
            assert!(!pattern.is_match("-0") && !pattern.is_match("07"));
            assert_eq!(bytes, least.to_string().len().max(most.to_string().len()));
        }
    }

    #[test]
    fn the_bound_is_the_length_of_the_longest_reply() {
        let list = Shape::list(Shape::choice(["a", "é\"\n"]), 0..=2);
        let shape =
            Shape::object([("t", Shape::text(0..=2)), ("l", list), ("b", Shape::boolean())]);
        for (alphabet, text) in [(Alphabet::Unicode, "😀😀"), (Alphabet::Ascii, "ab")] {
            let longest = format!(r#"{{"t": "{text}", "l": ["é\"\n", "é\"\n"], "b": false}}"#);
            assert_eq!(Grammar::new(&shape.0, alphabet).max_bytes, longest.len());
        }
    }
}
