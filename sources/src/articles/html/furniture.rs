//! Takes from a page what Readability can mistake for the article, above all for a short one.

use std::sync::LazyLock;

use dom_query::{Document, NodeRef};
use regex::Regex;

use super::tree::depths;
use super::walls::is_addressed;

/// A longer text is the article, whatever its element is called.
const MAX_CAPTION_CHARACTERS: usize = 600;
const MIN_SLIDES: usize = 3;

static NAMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?i)caption|(?:photo|image|img)[-_]?credit",
        r"(?i)gallery|slide|carousel|swiper|lightbox",
        r"(?i)cookie|consent|gdpr|onetrust|didomi|sp_message|qc-cmp|\bcmp\b",
    ]
    .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
});
static NUMBERED_PHOTO: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)^\s*(?:photo|image|picture|slide|foto|bild) [0-9]+ ?(?:of|von|de|/) ?[0-9]+";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What every page of a site has.
pub(super) fn remove_menus(document: &Document) {
    let menus = document.select("nav, footer, body > header");
    menus.nodes().iter().filter(|it| !holds_story(it)).for_each(NodeRef::remove_from_parent);
}

pub(super) fn remove(document: &Document) {
    let [caption, gallery, consent] = &*NAMES;
    let is_furniture = |node: &NodeRef| match node.node_name().as_deref() {
        None | Some("html" | "body" | "main" | "article") => false,
        Some("figcaption") => true,
        Some("aside" | "dialog") => !holds_story(node),
        Some("p") if NUMBERED_PHOTO.is_match(&node.immediate_text()) => true,
        Some("figure") => is_slide(node),
        _ if is_called(node, caption) => is_short(node),
        _ => is_called(node, consent) && !holds_story(node) && is_addressed(&node.text()),
    };
    let mut found: Vec<_> = depths(document).map(|it| it.0).filter(is_furniture).collect();
    for (node, _) in depths(document).filter(|(node, _)| is_called(node, gallery)) {
        // The slides may stand in a list or a track of their own.
        for holder in [node].into_iter().chain(node.element_children()) {
            let slides: Vec<_> = holder.element_children().into_iter().filter(is_slide).collect();
            found.extend(slides.iter().filter(|_| slides.len() >= MIN_SLIDES));
        }
    }
    found.iter().for_each(NodeRef::remove_from_parent);
}

fn is_called(node: &NodeRef, name: &Regex) -> bool {
    [node.class(), node.id_attr()].iter().flatten().any(|it| name.is_match(it))
}

fn is_short(node: &NodeRef) -> bool {
    node.normalized_char_count() <= MAX_CAPTION_CHARACTERS
}

fn is_slide(node: &NodeRef) -> bool {
    node.descendants_it().any(|it| it.has_name("img")) && is_short(node)
}

/// A page's wrapper may be named for the banner that it shows, and an unclosed tag holds all after it.
fn holds_story(node: &NodeRef) -> bool {
    node.descendants_it().any(|it| it.has_name("h1") || it.has_name("main"))
}
