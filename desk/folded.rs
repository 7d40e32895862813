//! Text as a search or a name is compared: without letter case or accents.

use unicode_normalization::char::decompose_compatible;

pub(super) fn folded(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii() {
            plain.push(character.to_ascii_lowercase());
            continue;
        }
        decompose_compatible(character, |part| match part {
            // Other scripts' marks are vowels, and stay.
            '\u{300}'..='\u{36f}' => {}
            '‘' | '’' => plain.push('\''),
            '“' | '”' => plain.push('"'),
            // By way of capitals, so that ß meets SS and ς meets Σ.
            _ => plain.extend(part.to_uppercase().flat_map(char::to_lowercase)),
        });
    }
    plain
}
