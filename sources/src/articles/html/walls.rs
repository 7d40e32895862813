//! Pages that stand in for the article: paywalls, consent forms and checks for robots.

use std::sync::LazyLock;

use newsjury_text::sentences;
use regex::Regex;

pub(super) const PAYWALL: &str =
    "the page is a paywall or a login, and not the whole article; save it while signed in";
pub(super) const CONSENT: &str = "the page asks for consent, a script or proof of a human, and shows no article; save it in a browser";
/// What is free before a paywall is shorter than this.
const MAX_TEASER_WORDS: usize = 250;
/// A longer text is more than a wall, whatever it quotes.
const MAX_WALL_WORDS: usize = 1500;

/// Says that the rest is withheld. A free page does not, though it may ask for subscribers.
const WITHHELD: &str = "(?:subscribe|subscription|sign in|sign up|log ?in|register|account|member)\
    [^.!?]{0,50} to (?:continue|keep reading|unlock|(?:read|view|access) (?:on|the (?:full|rest|whole)|this (?:article|story|content)))\
    |to (?:(?:continue|keep) reading|(?:read|view|access|unlock) (?:this|the (?:full|rest|whole)))[^.!?]{0,50}(?:subscri|sign (?:in|up)|log ?in|register)\
    |already (?:a subscriber|have a subscription)\\?|subscribers?[ -]only|subscription (?:is )?required|unlock this (?:article|story)\
    |(?:continue|keep) reading (?:with|by) [^.!?]{0,30}(?:subscri|trial|account)\
    |(?:article|story|content|post) is (?:only |exclusively )?(?:for|available|reserved|exclusive)[^.!?]{0,30}(?:subscribers|members)\
    |you(?:'ve|’ve| have) (?:reached|used|read) [^.!?]{0,40}(?:limit|free (?:articles|stories))\
    |weiterlesen mit|um (?:weiterzulesen|(?:den|diesen) [a-zä ]{0,15}artikel zu lesen)|nur für abonnenten\
    |réservée? aux abonnés|pour (?:lire la suite|continuer à lire)\
    |para (?:seguir leyendo|continuar leyendo|continuar lendo)|exclusiv[oa] para (?:suscriptores|assinantes)\
    |verder lezen\\?|alleen voor abonnees|riservato agli abbonati|per continuare a leggere";
/// A site speaking to its visitor, which an article about cookies does not.
const ADDRESSED: &str = "(?:we|partners|site|website) uses? (?:[a-z]+ )?cookies|accept (?:all|cookies)\
    |(?:value|about|respect) your privacy|before you continue|your (?:consent|privacy choices)\
    |enable (?:javascript|js|cookies)|javascript is (?:disabled|required|not available)|your ad ?blocker\
    |you(?: are|'re|’re) (?:a human|human|not a robot)|checking your browser|not available in your (?:region|country)\
    |(?:verwenden|nutzen|verwendet) cookies|alle akzeptieren|ihre (?:zustimmung|einwilligung)\
    |utilisons des cookies|tout accepter|(?:utilizamos|usamos) cookies|aceptar tod|gebruiken cookies|utilizziamo i cookie";
/// What the rest of such a page talks of.
const ABOUT_WALLS: &str = "cookie|consent|privacy|personali[sz]|partners|javascript|browser|subscri\
    |\\bads\\b|advertis|settings|accept|reject|robot|human|datenschutz|zustimm|einwillig|werbung|publici|données|privacidad";

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [WITHHELD, ADDRESSED, ABOUT_WALLS]
        .map(|it| Regex::new(&it.replace("\\b", "(?-u:\\b)")).expect("the patterns are valid"))
});

pub(super) fn is_addressed(text: &str) -> bool {
    PATTERNS[1].is_match(&text.to_lowercase())
}

/// Why `text` is no article. `around` is all that the page says outside its menus, and
/// `is_paid` what it tells search engines.
pub(super) fn wall(text: &str, around: &str, is_paid: bool) -> Option<&'static str> {
    let words = text.split_whitespace().take(MAX_WALL_WORDS).count();
    if words == MAX_WALL_WORDS {
        return None;
    }
    let [withheld, addressed, about_walls] = &*PATTERNS;
    let text = text.to_lowercase();
    let sentences: Vec<_> = sentences(&text).into_iter().map(|it| &text[it]).collect();
    let is_short = words < MAX_TEASER_WORDS;
    let ends_withheld = sentences.iter().rev().take(3).any(|it| withheld.is_match(it));
    if ends_withheld || (is_short && (is_paid || withheld.is_match(&around.to_lowercase()))) {
        return Some(PAYWALL);
    }
    let of_wall = sentences.iter().filter(|it| addressed.is_match(it) || about_walls.is_match(it));
    let is_mostly_wall = 2 * of_wall.map(|it| it.len()).sum::<usize>() >= text.len();
    let is_spoken = is_addressed(&text) || (words < 60 && is_addressed(around));
    (is_mostly_wall && is_spoken).then_some(CONSENT)
}
