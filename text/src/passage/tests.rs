use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn passage(title: &str, text: &str) -> Result<Passage, Blank> {
    let rules = ShortcutRules { remove: true, outlets: vec!["Reuters".into()] };
    Editor::new(&rules, Extent::Start(32)).unwrap().passage(&Article::new(title, text))
}

#[test]
fn offsets_count_characters_of_the_text_as_it_was_given() {
    let text = "MÁLAGA (Reuters) - Dr. Peña said “no”.\n\n  Café prices   rose.";
    let found: Vec<String> = (passage("", text).unwrap().sentences.iter())
        .map(|sentence| {
            text.chars().take(sentence.origin.end).skip(sentence.origin.start).collect()
        })
        .collect();
    assert_eq!(found, ["Dr. Peña said “no”.", "Café prices   rose."]);
}

#[test]
fn the_headline_is_read_once() {
    let read: String =
        passage("Dam opens", "Dam opens\n\nIt took years.").unwrap().pieces().collect();
    assert_eq!(read, "Dam opens\n\nIt took years.");
}

#[test]
fn nothing_to_read_is_no_passage() {
    assert_eq!(passage("A headline", " \n").unwrap_err(), Blank::Empty);
    assert_eq!(passage("", "https://example.org/clip").unwrap_err(), Blank::NoWords);
}

#[test]
fn the_published_method_keeps_the_dateline_and_cuts_at_1500_characters() {
    let text = format!("OSLO (Reuters) - {}", "é".repeat(2000));
    let passage = Editor::CLASSIC.passage(&Article::new("Headline", &text)).unwrap();
    let read: String = passage.pieces().collect();
    assert!(read.starts_with("OSLO (Reuters)") && passage.is_cut);
    assert_eq!(read.chars().count(), 1500);
}

fn whole(title: &str, text: &str) -> Result<Passage, Blank> {
    let rules = ShortcutRules { remove: true, outlets: vec!["Reuters".into()] };
    let editor = Editor::new(&rules, Extent::Whole { ignores_case: true }).unwrap();
    editor.passage(&Article::new(title, text))
}

fn read(title: &str, text: &str) -> Vec<String> {
    whole(title, text).unwrap().pieces().collect()
}

#[test]
fn letter_case_leaves_no_trace() {
    let title = "Dam opens | The Ledger";
    let text = "MÁLAGA (Reuters) - Dr. Peña told Reuters on Jan. 5 that the U.S. Army left. Él \
                stayed in Große Straße.\nAdvertisement\nIt isn t over!";
    let expected = [
        "dam opens",
        "\n\ndr. peña told newsdesk on jan. 5 that the u.s. army left.",
        " él stayed in grosse strasse.",
        " it isn't over!",
    ];
    for case in [str::to_owned, str::to_uppercase, str::to_lowercase] {
        assert_eq!(read(&case(title), &case(text)), expected);
    }
}

#[test]
fn markup_leaves_no_trace_and_offsets_count_it() {
    let plain = read("Q&A", "The café is \"shut\". Prices are < 5 and > 3. See the plan.");
    let html = "<style>p { top: 0 }</style><p class=\"a\">The caf&eacute; is <b>&quot;shut&#34;</b>.\
                </p><!-- ad --><P>Prices are &lt; 5 and&nbsp;> 3.<br/>See <a href=\"/x\">the plan</a>.";
    let markdown =
        "## The café is **\"shut\"**.\n\n> Prices are < 5 and > 3.\n* See [the plan](/x).";
    assert_eq!(read("<h1>Q&amp;A</h1>", html), plain);
    assert_eq!(read("Q&A", markdown), plain);
    let origin = whole("", html).unwrap().sentences[1].origin.clone();
    assert_eq!(&html[origin], "Prices are &lt; 5 and&nbsp;> 3.");
}

#[test]
fn windows_hold_every_sentence_once_and_none_is_too_long() {
    let text = "The vote failed. ".repeat(200) + &"and so on ".repeat(300) + &"字".repeat(900);
    let (passage, headless) = (whole("Vote", &text).unwrap(), whole("", &text).unwrap());
    let windows = passage.windows(1000);
    let sentences: Vec<_> = windows.iter().flat_map(|it| it.sentences.clone()).collect();
    assert_eq!(sentences, passage.sentences);
    assert_eq!(sentences.last().unwrap().origin.end, text.chars().count());
    assert!(windows.iter().all(|it| (400..1700).contains(&it.pieces().collect::<String>().len())));
    // A headline moves no border.
    let firsts =
        |all: Vec<Passage>| Vec::from_iter(all[1..].iter().map(|it| it.sentences[0].clone()));
    assert_eq!(firsts(windows), firsts(headless.windows(1000)));
}

#[test]
fn only_a_text_past_the_limit_is_cut() {
    let cut = |sentences| whole("", &"The vote failed. ".repeat(sentences)).unwrap().is_cut;
    assert_eq!([cut(5800), cut(6000)], [false, true]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]
    #[test]
    fn sentences_lie_in_order_inside_any_text(
        text in "([a-cA-C .!'“”()\n—éßİ…|s<>*#-]|&lt;|<b>|<p>){0,400}",
        is_whole: bool,
    ) {
        let passage = if is_whole { whole("a", &text) } else { passage("", &text) };
        let mut sentences = passage.map_or(Vec::new(), |passage| passage.sentences);
        sentences.retain(|sentence| !sentence.is_headline);
        let mut done = 0;
        for Sentence { origin, .. } in sentences {
            prop_assert!(done <= origin.end && origin.start < origin.end);
            done = origin.end;
        }
        prop_assert!(done <= text.chars().count());
    }
}
