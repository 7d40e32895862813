//! The metrics against scikit-learn's stored values, and against their definitions.

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::testing::{chosen_rows, judged_rows, labels, numbers, reference, seeded};

/// Each of our figures, other than a name, is the reference's.
fn assert_figures(name: &str, ours: impl Serialize, reference: &serde_json::Value) {
    let ours = serde_json::to_value(ours).unwrap();
    for (figure, found) in ours.as_object().unwrap().iter().filter(|(_, v)| !v.is_string()) {
        match (found.as_f64(), reference.get(figure).unwrap().as_f64()) {
            (Some(a), Some(b)) => assert!((a - b).abs() < 1e-12, "{name} {figure}: {a} {b}"),
            (found, expected) => assert_eq!(found, expected, "{name} {figure}"),
        }
    }
}

#[test]
fn more_labels_match_scikit_learn() {
    let reference = reference();
    let cases = reference["choices"].as_object().unwrap();
    assert!(cases.len() >= 4);
    for (name, case) in cases {
        let rows: Vec<_> = case["probabilities"].as_array().unwrap().iter().map(numbers).collect();
        let choices = Choices::new(&rows, &labels(&case["truth"]));
        assert_figures(name, choices.figures(), case);
        assert_eq!(serde_json::json!(choices.confusion().grid), case["confusion"], "{name}");
        for (label, figures) in choices.per_label(&[]).iter().enumerate() {
            assert_figures(name, figures, &case["per_label"][label]);
        }
    }
}

#[test]
fn match_scikit_learn() {
    let reference = reference();
    let cases = reference["metrics"].as_object().unwrap();
    assert!(cases.len() >= 5);
    for (name, case) in cases {
        let truth: Vec<_> = numbers(&case["truth"]).iter().map(|&label| label == 1.0).collect();
        let threshold = case["threshold"].as_f64().unwrap();
        let ranked = Ranked::new(&numbers(&case["probabilities"]), &truth);
        let ranked = ranked.flag(|row| row.score >= threshold);
        assert_figures(name, ranked.figures(), case);
        let cells = ranked.confusion().grid().concat();
        assert_eq!(serde_json::json!(cells), case["confusion"], "{name}");
        let curve: (Vec<_>, Vec<_>) = ranked.roc_curve().into_iter().unzip();
        assert_eq!(curve, (numbers(&case["roc_x"]), numbers(&case["roc_y"])), "{name}");
    }
}

fn halved(scores: &[f64], truth: &[bool]) -> Ranked {
    Ranked::new(scores, truth).flag(|row| row.score >= 0.5)
}

#[test]
fn the_interval_of_accuracy_is_the_binomial_one() {
    // 80% of 400 rows: the standard error is 0.02.
    let truth: Vec<_> = (0..400).map(|row| row % 5 != 0).collect();
    let assessment = Assessment::of(&halved(&[0.9; 400], &truth), &Vec::from_iter(0..400));
    let [low, high] = assessment.intervals.accuracy.unwrap();
    assert!((low - 0.761).abs() < 0.007 && (high - 0.839).abs() < 0.007, "{low} {high}");
    let Breakdown::Two { confusion_intervals, .. } = assessment.breakdown else { panic!() };
    let [fewest, most] = confusion_intervals.true_positives.unwrap();
    assert!((fewest - 400.0 * low).abs() < 1e-9 && (most - 400.0 * high).abs() < 1e-9);
}

#[test]
fn one_label_has_no_auc() {
    let assessment = Assessment::of(&halved(&[0.2, 0.7], &[false, false]), &[0, 1]);
    assert_eq!((assessment.figures.auc, assessment.intervals.auc), (None, None));
    assert_eq!((assessment.figures.recall, assessment.figures.accuracy), (None, Some(0.5)));
}

#[test]
fn repeats_of_a_story_do_not_narrow_an_interval() {
    let accuracy = |copies: usize| {
        let (truth, stories): (Vec<_>, Vec<_>) =
            (0..40 * copies).map(|row| (row / copies >= 8, row / copies)).unzip();
        let ranked = halved(&vec![0.9; truth.len()], &truth);
        Assessment::of(&ranked, &stories).intervals.accuracy.unwrap()
    };
    assert!(accuracy(1).iter().zip(accuracy(10)).all(|(a, b)| (a - b).abs() < 1e-9));
}

#[test]
fn the_interval_of_a_calibrated_models_ece_reaches_down_to_zero() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut lowest = |_: &usize| {
        let probabilities: Vec<f64> = (0..200).map(|_| random.random()).collect();
        let truth: Vec<_> = probabilities.iter().map(|&p| random.random_bool(p)).collect();
        let least = score::Evidence(1.0).of_two(&halved(&probabilities, &truth));
        least.ece.unwrap()[0]
    };
    let missed = (0..200).filter(|run| lowest(run) > 0.0).count();
    assert!(missed <= 20, "{missed} of 200");
}

fn assert_inside(judged: &Judged, rows: usize) {
    let Assessment { figures, intervals, .. } = judged.assess(&[], &Vec::from_iter(0..rows));
    for (figure, interval) in figures.list().into_iter().zip(intervals.list()) {
        assert_eq!(figure.is_some(), interval.is_some());
        let (Some(figure), Some([low, high])) = (figure, interval) else { continue };
        assert!(0.0 <= low && low <= figure && figure <= high && high <= 1.0 && low < high);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn every_figure_lies_inside_an_interval_with_width(
        (scores, truth) in judged_rows(),
        (rows, labels) in chosen_rows(),
        kept in 1..80usize,
    ) {
        let kept = kept.min(truth.len());
        let ranked = halved(&scores[..kept], &truth[..kept]);
        assert_inside(&Judged::Two(ranked), kept);
        assert_inside(&Judged::Many(Choices::new(&rows, &labels)), rows.len());
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn auc_is_the_share_of_pairs_in_order_and_the_area((scores, truth) in judged_rows()) {
        let of = |label| scores.iter().zip(&truth).filter(move |row| *row.1 == label);
        let order = |a: f64, b: f64| f64::from(a > b).midpoint(f64::from(a >= b));
        let pairs: Vec<_> = of(true).flat_map(|a| of(false).map(move |b| order(*a.0, *b.0))).collect();
        let ranked = Ranked::new(&scores, &truth);
        let curve = ranked.roc_curve();
        let area: f64 = curve.windows(2).map(|p| (p[1].0 - p[0].0) * p[0].1.midpoint(p[1].1)).sum();
        for expected in [crate::stats::mean(&pairs), area] {
            prop_assert!((ranked.auc().unwrap() - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn figures_are_shares_and_ignore_order_and_doubling((scores, truth) in judged_rows()) {
        let plain = halved(&scores, &truth).figures();
        prop_assert!(plain.list().into_iter().flatten().all(|x| (0.0..=1.0).contains(&x)));
        let (scores, truth): (Vec<_>, Vec<_>) =
            scores.repeat(2).into_iter().zip(truth.repeat(2)).rev().unzip();
        prop_assert_eq!(halved(&scores, &truth).figures(), plain);
    }

    #[test]
    fn detection_is_the_best_point_of_the_curve((scores, truth) in judged_rows(), percent in 0..60u64) {
        let ranked = Ranked::new(&scores, &truth);
        let counts = [false, true].map(|label| truth.iter().filter(|&&t| t == label).count() as u64);
        let allowed = ranked.roc_curve().into_iter().filter(|point| point.0 <= percent as f64 / 100.0);
        let best = allowed.map(|point| point.1).reduce(f64::max);
        prop_assert_eq!(ranked.detection(percent, counts), best);
    }

    #[test]
    fn more_labels_count_each_row_once_and_copies_as_rows((rows, truth) in chosen_rows()) {
        let mut choices = Choices::new(&rows, &truth);
        let (figures, grid) = (choices.figures(), choices.confusion().grid);
        prop_assert!(figures.list().into_iter().flatten().all(|x| (0.0..=1.0).contains(&x)));
        prop_assert_eq!(grid.concat().iter().sum::<u64>(), rows.len() as u64);
        let is_right = |row: &usize| crate::stats::argmax(&rows[*row]) == truth[*row];
        let right = (0..rows.len()).filter(is_right).count();
        prop_assert_eq!(figures.accuracy, Some(right as f64 / rows.len() as f64));

        let copies: Vec<_> = [2, 0, 1].into_iter().cycle().take(rows.len()).collect();
        choices.resample(&copies);
        let copy = |row: usize| vec![(rows[row].clone(), truth[row]); copies[row] as usize];
        let (rows, truth): (Vec<_>, Vec<_>) = (0..rows.len()).rev().flat_map(copy).unzip();
        let expected = serde_json::json!(Choices::new(&rows, &truth).figures());
        assert_figures("copies", choices.figures(), &expected);
    }

    #[test]
    fn a_row_with_copies_counts_as_that_many_rows((scores, truth) in judged_rows()) {
        let mut resample = halved(&scores, &truth);
        resample.0.iter_mut().zip([2, 0, 1].iter().cycle()).for_each(|(row, n)| row.copies = *n);
        let rows = resample.0.iter().flat_map(|r| vec![(r.score, r.is_positive); r.copies as usize]);
        let (scores, truth): (Vec<_>, Vec<_>) = rows.unzip();
        prop_assert_eq!(resample.figures(), halved(&scores, &truth).figures());
    }
}
