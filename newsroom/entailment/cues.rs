//! English words by which a writer stands back from a statement. The model misses them: to it, "a
//! post claims that it rained" entails that it rained.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy)]
pub(super) enum Cue {
    Negation,
    /// Calls something untrue.
    Denial,
    /// Says that a plan is off.
    Reversal,
    /// Marks a statement as someone's word, which may be wrong.
    Doubt,
    Hedge,
    Saying,
    /// A writer who tells of checking.
    Checking,
    /// Tells how something has spread.
    Spreading,
    Evidence,
    /// A number or a date.
    Figure,
}

/// In the order of [`Cue`]. `*` stands for the rest of a word.
const WORDS: [&str; 10] = [
    "not|no|never|none|nobody|nothing|neither|nor|nowhere|without|cannot|[a-z]+n['’]t",
    "hoax*|fake[ds]?|false(?:ly|hoods?)?|untrue|debunk*|myths?|bogus|baseless|unfounded|fabricat*|\
     no (?:evidence|truth|proof|basis|record)|(?:not|[a-z]+n['’]t) (?:true|real|accurate|correct)|\
     den(?:y|ies|ied|ying)|misleading|incorrect(?:ly)?|inaccurate|wrongly|satir*|doctored|refut*|\
     retract*|prank|phone?y|exaggerat*|misinformation|disprove[dn]",
    "(?:drop|pull|back|rul)* out|quits?|withdr[ae]w*|cancel*|call* off|shoots? down|reject*|\
     dismiss*|refus*",
    "claim(?:s|ed|ing)?|alleg*|rumou?r*|purport*|supposed(?:ly)?",
    "reportedly|reports?|reported|unconfirmed|unverified|apparently|might|may [a-z]+|could|whether|\
     suggest*|sources?|said to|believed|appears?",
    "said|says?|saying|told|tells|according to|wrote|tweet(?:s|ed)?|stated|argue[ds]?|insist*|\
     added|quot*",
    "fact.?check*|told us|we(?:['’]ve| have)? (?:found|asked|rate|looked|wondered|decided|reached|\
     contacted|checked|wanted|couldn['’]t|haven['’]t|can['’]t)",
    "memes?|viral|circulat*|posts?|posted|shared|facebook|screenshots?|instagram",
    "figures?|data|estimates?|statistics|evidence",
    "[0-9]+(?:[,.][0-9]+){0,4}|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|\
     dozen|hundred|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|\
     august|september|october|november|december",
];

impl Cue {
    pub(super) fn found_in(self, text: &str) -> impl Iterator<Item = &str> {
        static PATTERNS: LazyLock<[Regex; WORDS.len()]> = LazyLock::new(|| {
            WORDS.map(|words| {
                let words = words.replace('*', "[a-z]*");
                Regex::new(&format!(r"(?i)(?-u:\b)(?:{words})(?-u:\b)")).expect("they are valid")
            })
        });
        PATTERNS[self as usize].find_iter(text).map(|found| found.as_str())
    }

    pub(super) fn count(self, text: &str) -> usize {
        self.found_in(text).count()
    }

    pub(super) fn is_in(self, text: &str) -> bool {
        self.found_in(text).next().is_some()
    }

    /// ln(1 + its count in 300 words). A shorter text counts as it is.
    pub(super) fn density(self, text: &str) -> f64 {
        const SPAN: usize = 300;
        let words = text.split(' ').count().max(SPAN);
        ((self.count(text) * SPAN) as f64 / words as f64).ln_1p()
    }
}
