use newsjury_ensemble::auc;

use super::{articles, empty_cache, panel};
use crate::articles::Article;
use crate::error::Result;
use crate::models::Scripted;
use crate::{Contrast, FitOptions, Fitted, Jury, Probes, Readout, Resources};

const TONES: [&str; 2] = ["The council met calmly.", "They LIE, the crooks!"];

/// Each has words of its own, and a sentence in the tone of its label.
fn corpus() -> Vec<Article> {
    let article = |row: usize| {
        let mut article =
            Article::new("", format!("Item{row} of day{row} in town{row}. {}", TONES[row % 2]));
        article.label = Some(row % 2);
        article
    };
    (0..40).map(article).collect()
}

pub(super) fn fit(model: &Scripted, options: &FitOptions, resources: &Resources) -> Result<Fitted> {
    let texts = (&corpus()[..], &Contrast::default());
    Probes::fit(model, &panel(""), texts, options, auc, resources, &|_| {})
}

#[test]
fn probes_learn_a_label_and_point_to_the_sentence_that_shows_it() {
    let ((_folder, resources), model) = (empty_cache(), Scripted::new("words").cached());
    let fitted = fit(&model, &FitOptions::default(), &resources).unwrap();
    assert!(fitted.rows == 40 && fitted.fold_aucs.len() == 5, "{:?}", fitted.fold_aucs);
    assert!(fitted.fold_aucs.iter().all(|(_, auc)| *auc > 0.9), "{:?}", fitted.fold_aucs);
    assert_eq!(fit(&model, &FitOptions::default(), &resources).unwrap().json, fitted.json);

    let readout = Readout::Probe(Probes::from_json(&fitted.json).unwrap());
    let mut jury = Jury::new(&model, &panel(""), readout.clone(), &resources).unwrap();
    let unseen = TONES.map(|tone| Article::new("", format!("Rain is due. {tone}")));
    let scored = jury.score(&unseen, &|_| {}).unwrap();
    let [Ok(calm), Ok(angry)] = &jury.explain(&unseen, &|_| {}).unwrap()[..] else { panic!() };
    assert!(calm.scores[0] < 0.5 && 0.5 < angry.scores[0], "{calm:?} {angry:?}");
    assert_eq!(angry.scores, scored[1].as_ref().unwrap().scores);
    assert_eq!(angry.evidence[0][0].characters.start, "Rain is due. ".len());

    let other = Jury::new(&Scripted::new("other"), &panel(""), readout, &resources);
    assert!(other.is_err_and(|error| error.to_string().contains("has other weights")));
}

#[test]
fn probes_read_to_the_end_unless_they_were_fitted_with_a_cut() {
    let ((_folder, resources), model) = (empty_cache(), Scripted::new("words").cached());
    let calm = format!("{} ", TONES[0]).repeat(300);
    let texts = articles([&calm, &(calm.clone() + &format!("{} ", TONES[1]).repeat(20))]);
    let assess = |options: FitOptions| {
        let probes = Probes::from_json(&fit(&model, &options, &resources).unwrap().json).unwrap();
        let mut jury = Jury::new(&model, &panel(""), Readout::Probe(probes), &resources).unwrap();
        let found = jury.explain(&texts, &|_| {}).unwrap();
        <[_; 2]>::try_from(Vec::from_iter(found.into_iter().flatten())).unwrap()
    };
    let [plain, hidden] = assess(FitOptions { max_tokens: vec![64], ..FitOptions::default() });
    assert!(hidden.is_cut && hidden.scores == plain.scores);

    let [plain, hidden] = assess(FitOptions::default());
    assert!(!hidden.is_cut && plain.scores[0] < hidden.scores[0] && hidden.scores[0] < 0.5);
    assert!(hidden.evidence[0][0].characters.start >= calm.len());

    let [plain, hidden] =
        assess(FitOptions { passage_penalty: Some(3.0), ..FitOptions::default() });
    assert!(plain.worst_passage.is_none() && hidden.scores[0] > 0.5, "{:?}", hidden.scores);
    assert_eq!(hidden.worst_passage, Some(calm.len()..texts[1].text.len() - 1));
}

#[test]
fn agreement_among_files_keeps_probes_from_learning_a_files_subject() {
    let ((_folder, resources), model) = (empty_cache(), Scripted::new("words").cached());
    // Only angry texts are about cricket, and only those of one file.
    let mut rows = corpus();
    for (row, article) in rows.iter_mut().enumerate() {
        article.source = format!("file {}", row % 4 / 2);
        let tone = if row % 2 == 1 && row % 8 < 4 { "LIE" } else { "calm" };
        let subject = if row % 4 == 3 { "cricket" } else { "tennis" };
        article.text = format!("Item{}. {tone} {subject}", row / 4);
    }
    let lead_of_cricket = |file_agreement| {
        let options = FitOptions { file_agreement, ..FitOptions::default() };
        let texts = (&rows[..], &Contrast::default());
        let fitted = Probes::fit(&model, &panel(""), texts, &options, auc, &resources, &|_| {});
        let readout = Readout::Probe(Probes::from_json(&fitted.unwrap().json).unwrap());
        let mut jury = Jury::new(&model, &panel(""), readout, &resources).unwrap();
        let found =
            jury.score(&articles(["Rain. calm cricket", "Rain. calm tennis"]), &|_| {}).unwrap();
        let [cricket, plain] = [0, 1].map(|row| found[row].as_ref().unwrap().scores[0]);
        cricket - plain
    };
    assert!(lead_of_cricket(100.0) < lead_of_cricket(0.0) / 2.0);
}

#[test]
fn word_weights_learn_what_the_states_miss_and_never_score_a_text_that_they_saw() {
    let (_folder, resources) = empty_cache();
    let model = Scripted::new("deaf")
        .with_states(|word, _| std::array::from_fn(|at| f32::from(word.contains(&at.to_string()))));
    let scores = |word_share, rows: &[Article], texts: &[Article]| {
        let options = FitOptions { word_share, ..FitOptions::default() };
        let fitted = Probes::fit(
            &model,
            &panel(""),
            (rows, &Contrast::default()),
            &options,
            auc,
            &resources,
            &|_| {},
        );
        let readout = Readout::Probe(Probes::from_json(&fitted.unwrap().json).unwrap());
        let mut jury = Jury::new(&model, &panel(""), readout, &resources).unwrap();
        Vec::from_iter(
            jury.score(texts, &|_| {}).unwrap().into_iter().map(|it| it.unwrap().scores[0]),
        )
    };
    let texts = articles(TONES);
    let (plain, worded) = (scores(0.0, &corpus(), &texts), scores(0.8, &corpus(), &texts));
    assert!(
        (plain[1] - plain[0]).abs() < 1e-3 && worded[1] - worded[0] > 0.5,
        "{plain:?} {worded:?}"
    );

    // Three copies of a text share a fold, and their one telling word is in no other text.
    let mut rows: Vec<_> = corpus().into_iter().flat_map(|it| vec![it; 3]).collect();
    rows.iter_mut().for_each(|row| row.text.truncate(row.text.find('.').unwrap()));
    let truth: Vec<_> = rows.iter().map(|row| row.label == Some(1)).collect();
    assert!(auc(&scores(1.0, &rows, &rows), &truth).unwrap() < 0.75);
}

#[test]
fn the_layer_that_knows_the_label_is_chosen() {
    let (_folder, resources) = empty_cache();
    let model = Scripted::new("deep").with_states(|word, layer| {
        let is_sign = layer == 2 && word == "LIE,";
        std::array::from_fn(|at| f32::from(at == usize::from(is_sign)))
    });
    let options = FitOptions { layers: vec![vec![1], vec![2], vec![3]], ..FitOptions::default() };
    assert!(fit(&model, &options, &resources).unwrap().settings.starts_with("--layers 2 "));
}

#[test]
fn states_that_say_nothing_are_refused() {
    let (_folder, resources) = empty_cache();
    for (number, layer, cause) in [
        (1.0, 1, "the same for every text"),
        (f32::NAN, 1, "arithmetic overflowed"),
        (1.0, 6, "layers 1 to 5, not 6"),
    ] {
        let model = Scripted::new("dull").with_states(move |_, _| [number; 32]);
        let options = FitOptions { layers: vec![vec![layer]], ..FitOptions::default() };
        let refusal = fit(&model, &options, &resources).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
