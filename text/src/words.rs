//! Words as hashes of their lower-cased letters, made in one pass and without allocating.
//!
//! Stored sketches are made with the same hashes, so those must never change.

pub(crate) const EMPTY_KEY: u64 = 0xcbf2_9ce4_8422_2325;
/// Shorter words in capitals are mostly abbreviations.
const MIN_LONG_LETTERS: usize = 4;

/// One word of a text.
pub struct Word<'a> {
    pub text: &'a str,
    /// The byte at which it starts.
    pub start: usize,
    /// Equal for equal words in any letter case.
    pub key: u64,
    /// What follows an apostrophe, as in "we're", is looked up apart but is no further word.
    pub is_suffix: bool,
    capitals: usize,
    characters: usize,
}

impl Word<'_> {
    /// The byte after its last.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it has two letters or more, all capitals.
    pub fn is_capitals(&self) -> bool {
        self.capitals > 1 && self.capitals == self.characters && !self.is_suffix
    }

    /// The same, and too long for most abbreviations.
    pub fn is_long_capitals(&self) -> bool {
        self.is_capitals() && self.capitals >= MIN_LONG_LETTERS
    }
}

/// The key of a phrase with one more word.
pub fn phrase_key(phrase: u64, word: u64) -> u64 {
    let product = u128::from(phrase.rotate_left(23) ^ word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// FNV-1a over characters.
#[inline]
pub(crate) fn with_letter(key: u64, letter: char) -> u64 {
    (key ^ u64::from(letter)).wrapping_mul(0x0100_0000_01b3)
}

/// Runs of letters and digits. A lone letter stays joined to what follows a full stop or a hyphen,
/// so that "i.e." and the Filipino "i-post" hold no "I".
pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut rest = text.char_indices();
    let mut after_apostrophe = None;
    std::iter::from_fn(move || {
        let (start, mut character) = rest.find(|(_, character)| character.is_alphanumeric())?;
        let is_suffix = after_apostrophe == Some(start);
        let mut word =
            Word { text: "", start, key: EMPTY_KEY, is_suffix, capitals: 0, characters: 0 };
        let end = loop {
            word.characters += 1;
            word.capitals += usize::from(character.is_uppercase());
            word.key = if character.is_ascii() {
                with_letter(word.key, character.to_ascii_lowercase())
            } else {
                character.to_lowercase().fold(word.key, with_letter)
            };
            let Some((position, next)) = rest.next() else { break text.len() };
            character = next;
            let joins_letter = || {
                matches!(next, '.' | '-')
                    && (word.characters == 1 && !is_suffix)
                    && rest.as_str().starts_with(char::is_alphanumeric)
            };
            let is_accent = matches!(next, '\u{300}'..='\u{36f}');
            if !next.is_alphanumeric() && !is_accent && !joins_letter() {
                after_apostrophe = matches!(next, '\'' | '’').then(|| rest.offset());
                break position;
            }
        };
        word.text = &text[start..end];
        Some(word)
    })
}
