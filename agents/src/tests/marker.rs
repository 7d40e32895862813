use super::fitting::fit;
use super::{empty_cache, panel};
use crate::articles::Article;
use crate::error::Result;
use crate::models::Scripted;
use crate::{FitOptions, FittedMarker, Jury, Marker, Panel, Probes, Readout, Resources};

const SENTENCES: &str = r#"
    name = "tricks"
    sentences_of = "tone"
    labels = ["plain", "trick"]
    agents = [
        { name = "other", high = "some trick" },
        { name = "insult", high = "an insult", under = "spite", covers = ["Name-calling"] },
        { name = "threat", high = "a threat" },
        { name = "rare", high = "seldom seen" },
    ]"#;
const KINDS: [(&str, &str); 6] = [
    ("The board met on day", ""),
    ("Those vile crooks met on day", "Name_Calling,Labeling"),
    ("Rain fell on day", "No"),
    ("Doom awaits us on day", "threat | Doubt"),
    ("Who knows about day", "doubt"),
    ("Rain fell and doom awaits us on day", "?"),
];

/// Articles of six sentences, one of each kind.
fn rows(count: usize) -> Vec<Article> {
    let row = |row: usize| {
        let (words, label) = KINDS[row % KINDS.len()];
        let mut sentence =
            Article::new("", format!("{words} n{row} of m{row} in k{row} by j{row}."));
        sentence.kept = vec![label.into(), (row / KINDS.len()).to_string()];
        sentence
    };
    (0..count).map(row).collect()
}

fn fitted(
    model: &Scripted,
    rows: &[Article],
    resources: &Resources,
) -> Result<(Probes, FittedMarker)> {
    let (options, sentences) = (FitOptions::default(), Panel::from_toml(SENTENCES)?);
    let probes = Probes::from_json(&fit(model, &options, resources)?.json)?;
    let marker =
        Marker::fit(model, (&panel(""), &probes), &sentences, rows, &options, resources, &|_| {})?;
    Ok((probes, marker))
}

#[test]
fn a_marker_names_what_it_can_and_tells_quoted_words() {
    let ((_folder, resources), model) = (empty_cache(), Scripted::new("words").cached());
    let (probes, fitted) = fitted(&model, &rows(180), &resources).unwrap();
    assert_eq!(fitted.sentences, 150);
    assert_eq!(
        Vec::from_iter(fitted.skills.iter().map(|it| (it.cases, it.right))),
        [(90, 90), (30, 30), (30, 30), (0, 0)]
    );
    assert_eq!(Vec::from_iter(fitted.unknown.keys()), ["Doubt", "doubt"]);

    let marker = Marker::from_json(&fitted.json).unwrap();
    assert_eq!(Vec::from_iter(marker.names()), ["other", "insult", "threat"]);
    let readout = Readout::Probe(probes.marked_by(marker).unwrap());
    let mut jury = Jury::new(&model, &panel(""), readout, &resources).unwrap();
    let text =
        "Rain fell on day two. \"Why so. Doom awaits us on day one.\" Who knows about day six.";
    let article = [Article::new("Those vile crooks met on day ten.", text)];
    for _fresh_and_cached in 0..2 {
        let marks = jury.score(&article, &|_| {}).unwrap().remove(0).unwrap().marks.unwrap();
        let marks: Vec<_> =
            marks.iter().filter(|it| it.is_headline || it.characters.len() > 8).collect();
        let seen =
            marks.iter().map(|it| (&*it.name, it.is_headline, it.characters.start, it.is_quoted));
        assert_eq!(
            Vec::from_iter(seen),
            [("insult", true, 0, false), ("threat", false, 31, true), ("other", false, 59, false)]
        );
        assert_eq!((marks[0].agent.as_deref(), &*marks[0].meaning), (Some("spite"), "an insult"));
    }
}

#[test]
fn too_few_labels_and_another_reading_are_refused() {
    let ((_folder, resources), model) = (empty_cache(), Scripted::new("words").cached());
    let refusal = fitted(&model, &rows(30), &resources).unwrap_err().to_string();
    assert!(refusal.contains("15 of 25 sentences have a label"), "{refusal}");

    let marker = Marker::from_json(&fitted(&model, &rows(90), &resources).unwrap().1.json).unwrap();
    let options = FitOptions { layers: vec![vec![1]], ..FitOptions::default() };
    let other = Probes::from_json(&fit(&model, &options, &resources).unwrap().json).unwrap();
    assert!(other.marked_by(marker).is_err_and(|it| it.to_string().contains("or layers")));
    assert!(
        Marker::from_json("{\"format\": 2}").is_err_and(|it| it.to_string().contains("update"))
    );
}
