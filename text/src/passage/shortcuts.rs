//! Removes what tells a text's outlet rather than its quality: agency tags, outlet names, links,
//! picture credits, page furniture and kinds of quotation mark. A model that saw these would learn
//! them, and fail on the next outlet.

use std::sync::LazyLock;

use regex::Regex;

use crate::traced::Traced;

/// One name for every outlet: it fits wherever a name did, and says nothing.
const ANY_OUTLET: &str = "Newsdesk";

/// A word of a place's name, such as `WASHINGTON`, `Va.` or `Morocco/CHICAGO`.
const PLACE_WORD: &str = r"(?:<A>[<Aa>.'/-]*|de|del|da|la|am|upon|[0-9]{1,4}),?";
const AGENCY: &str = r"(?:\(<Aa>[^()\n]{0,40}\)|\[<Aa>[^\[\]\n]{0,40}\])";

/// `<A>` is a capital, `<a>` a small letter and `<Aa>` either. They are Latin only, and word
/// boundaries ASCII, since patterns over all of Unicode take longer to compile than a text to score.
fn compile(pattern: &str) -> Regex {
    let pattern = (pattern.replace("<A>", "[A-ZÀ-Þ]").replace("<a>", "[a-zß-ÿ]"))
        .replace("<Aa>", "[A-Za-zÀ-ſ]")
        .replace(r"\b", r"(?-u:\b)");
    Regex::new(&pattern).expect("the built-in patterns are valid")
}

/// Shouted openings look like datelines, and are the very thing that the agents look for.
const ALARM: &str = r"\b(?:BREAKING|URGENT|SHOCK[A-Z]*|EXCLUSIVE|ALERT|WARNING|WATCH|WOW|BOMBSHELL|EXPOSED|REVEALED|CONFIRMED|MUST|JUST|BOOM|BUSTED|LEAKED)\b";

const FURNITURE: [(&str, &str); 8] = [
    (r"(?:https?://|www\.|pic\.twitter\.com/)[!-~]+", " "),
    (
        r"(?i)[(\[][^()\[\]\n]{0,60}(?:\b(?:photo|image|picture)s?(?: (?:credit|source))?(?::|/| by | via | courtesy)|getty|shutterstock|\bap photo)[^()\[\]\n]{0,80}[)\]]",
        " ",
    ),
    (
        r"(?i)\b(?:featured image|photo credit|image credit|image source|photo by|image via|photo via)\b[^.\n]{0,80}\.?",
        " ",
    ),
    (r"(?im)^ *(?:photo|image|picture|credit)s?: [^\n]{0,80}$", ""),
    (
        r"\| (?:AP Photo|Getty)(?: Images)?|(?:<A><Aa>+ ?){0,3}/(?:AFP/)?Getty Images|Getty Images",
        " ",
    ),
    (r"(?m)^ *[0-9][0-9.,]*[kK]? (?:SHARES|Shares)\b[^\n]{0,40}$", ""),
    (
        r"(?im)^ *(?:advertisement|story continued below|share this(?: story| article)?|read more|sponsored|loading\.*|(?:(?:facebook|twitter|tweet|share|email|print|pinterest|linkedin|reddit) *)+) *$",
        "",
    ),
    (r"(?m)^Story highlights ", ""),
];

/// Run on text whose white space is single spaces.
const TYPOGRAPHY: [(&str, &str); 8] = [
    (r"[“”„‟«»″]|``|''", "\""),
    (r"[‘’‚‛`´′]", "'"),
    (r"(?:^|[ (])(')<Aa>(?:[^']|<Aa>'<Aa>)*?(')(?:[ .,;:!?)]|$)", "\""),
    // Some corpora lost their apostrophes, and the spaces between their paragraphs.
    (r"<Aa>( )(?:s|t|re|ve|ll|d|m)[ .,;:!?]", "'"),
    (r"<a><a>[.!?]()<A>[<a> ]", " "),
    (r" ?(?:—|--+) ?| – ", " - "),
    (r"…", "..."),
    (r"<Aa>( )[.,;:](?: |$)", ""),
];

#[derive(Debug)]
struct Patterns {
    dateline: Regex,
    alarm: Regex,
    outlet_after_headline: Regex,
    furniture: [(Regex, &'static str); FURNITURE.len()],
    typography: [(Regex, &'static str); TYPOGRAPHY.len()],
}

static CASED: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(false));
static CASELESS: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(true));

impl Patterns {
    fn new(ignores_case: bool) -> Self {
        let compile = |pattern: &str| compile(&format!("{}{pattern}", flag(ignores_case)));
        let with_agency = format!(r"(?:{PLACE_WORD} +){{0,6}}{AGENCY} *(?:[-–—]+|:)");
        let shouted_place = r"<A>[<A>.']{2,}(?:[ /-]<A>[<A>.']+){0,2}";
        let place_alone =
            format!(r"{shouted_place}(?:, (?:{PLACE_WORD} ?){{1,4}})? *(?:[–—]|--| - )");
        let without_dash =
            format!(r"(?:{shouted_place}(?:, {PLACE_WORD})? +)?\(<A>[<Aa> .&]{{1,30}}\)");
        // Without capitals to go by, the first words of any paragraph could pass for a place.
        let start = if ignores_case { r"^\s*" } else { r"(?m)^[ \t]*" };
        Self {
            dateline: compile(&format!(
                r"{start}(?:{with_agency}|{place_alone}|{without_dash})[ \t]*"
            )),
            alarm: compile(ALARM),
            outlet_after_headline: compile(
                r" +[|⋆•»] .{1,50}$|\S(?: \S+){3}( +[-–—] (?:<A>[<Aa>.]* ?){1,4})$",
            ),
            furniture: FURNITURE.map(|(pattern, with)| (compile(pattern), with)),
            typography: TYPOGRAPHY.map(|(pattern, with)| (compile(pattern), with)),
        }
    }
}

fn flag(ignores_case: bool) -> &'static str {
    if ignores_case { "(?i)" } else { "" }
}

static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| compile(r"[\r\u{ad}\u{200b}\u{feff}]"));

#[derive(Clone, Debug)]
pub(super) struct Shortcuts {
    patterns: &'static LazyLock<Patterns>,
    outlets: Option<Regex>,
    any_outlet: String,
}

impl Shortcuts {
    pub fn new(outlets: &[String], ignores_case: bool) -> Result<Self, regex::Error> {
        let mut names: Vec<_> = outlets
            .iter()
            .filter(|name| !name.trim().is_empty())
            .map(|name| regex::escape(name))
            .collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = format!(r"{}(?-u:\b)(?:{})(?-u:\b)", flag(ignores_case), names.join("|"));
        let outlets = (!names.is_empty()).then(|| Regex::new(&pattern)).transpose()?;
        Ok(match ignores_case {
            true => Self { patterns: &CASELESS, outlets, any_outlet: ANY_OUTLET.to_lowercase() },
            false => Self { patterns: &CASED, outlets, any_outlet: ANY_OUTLET.into() },
        })
    }

    pub fn remove_from_headline(&self, headline: &mut Traced) {
        headline.even_spacing();
        // The first alternative has no group, so it is spliced whole.
        if let Some(found) = self.patterns.outlet_after_headline.captures(headline.as_str()) {
            let outlet = found.get(1).or(found.get(0)).map(|outlet| outlet.range());
            headline.splice(outlet.as_slice(), "");
        }
        self.remove(headline);
    }

    pub fn remove(&self, text: &mut Traced) {
        let Patterns { dateline, alarm, furniture, typography, .. } = &**self.patterns;
        text.replace(&INVISIBLE, "");
        // Twice, since a tag can be put before a text that has one.
        for _ in 0..2 {
            text.replace_if(dateline, "", |found| !alarm.is_match(&found[0]));
        }
        for (pattern, with) in furniture {
            text.replace(pattern, with);
        }
        text.even_spacing();
        for (pattern, with) in typography {
            text.replace(pattern, with);
        }
        if let Some(outlets) = &self.outlets {
            text.replace(outlets, &self.any_outlet);
        }
        text.even_spacing();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(text: &str) -> String {
        let mut traced = Traced::new(text);
        Shortcuts::new(&["Reuters".into()], false).unwrap().remove(&mut traced);
        traced.as_str().to_owned()
    }

    #[test]
    fn datelines_of_any_agency_go() {
        for tag in [
            "WASHINGTON (Reuters) - ",
            "MARRAKESH, Morocco/CHICAGO (Reuters) - ",
            "Port Ellin, Ore. (Northgate Wire) — ",
            "LONDON, March 3 (GNA) -- ",
            "RICHMOND — ",
            "(NWS) ",
            "[Globex]: ",
            "PARIS (AFP) - OSLO (NTB) - ",
        ] {
            assert_eq!(cleaned(&format!("{tag}The vote failed.")), "The vote failed.", "{tag}");
        }
    }

    #[test]
    fn what_the_agents_look_for_stays() {
        for text in [
            "BREAKING - They LIED to you!",
            "Senator Ada Vell (D-Ohio) voted no.",
            "The parents' union and the teachers' union met.",
        ] {
            assert_eq!(cleaned(text), text);
        }
    }

    #[test]
    fn every_kind_of_quotation_mark_reads_alike() {
        let plain = "She said \"it isn't over\" and left.";
        for (open, close) in [("“", "”"), ("«", "»"), ("‘", "’"), ("'", "'")] {
            assert_eq!(cleaned(&format!("She said {open}it isn’t over{close} and left.")), plain);
        }
        assert_eq!(cleaned("It isn t over.She left."), "It isn't over. She left.");
    }

    #[test]
    fn links_credits_counters_and_outlets_go() {
        let page = "5.2k SHARES Facebook Twitter\n\nHe told Reuters so (Photo: Ann Lee/Agency) \
                    https://example.org/a today.\nAdvertisement\nFeatured image via screen grab";
        assert_eq!(cleaned(page), "He told Newsdesk so today.");
    }

    #[test]
    fn an_outlet_after_a_headline_goes() {
        for headline in
            ["Bridge to close in May | The Ledger", "Bridge to close in May - The Ledger"]
        {
            let mut traced = Traced::new(headline);
            Shortcuts::new(&[], false).unwrap().remove_from_headline(&mut traced);
            assert_eq!(traced.as_str(), "Bridge to close in May");
        }
    }
}
