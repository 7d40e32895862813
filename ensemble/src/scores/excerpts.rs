//! Finds the repeats that sketches miss: a text that is part of another, as when two corpora cut
//! one page differently. It takes the texts themselves.

use std::collections::HashMap;

use newsjury_text::{Groups, phrase_key, words};

/// One in this many runs of three words is compared.
const SAMPLING: u64 = 4;
/// A run that more texts have is a stock phrase, or a site's furniture.
const MOST_HOLDERS: usize = 12;
/// Of those compared, which makes about 40 words.
const LEAST_SHARED: usize = 10;
/// Shorter headlines recur by chance.
const HEADLINE_WORDS: usize = 7;

/// Joins two texts if half of the shorter one's runs are in the other, or if they have one long
/// headline. Each is a headline, a line break and a body.
pub(crate) fn join_excerpts(groups: &mut Groups, wordings: &[&str]) {
    let halves: Vec<_> =
        wordings.iter().map(|it| it.split_once('\n').unwrap_or_default()).collect();
    let headlines: Vec<_> = halves.iter().map(|(headline, _)| keys(headline)).collect();
    let mut uses = HashMap::<_, usize>::new();
    headlines.iter().for_each(|headline| *uses.entry(headline).or_default() += 1);
    groups.join_equal(|row| {
        Some(&headlines[row]).filter(|it| it.len() >= HEADLINE_WORDS && uses[it] <= MOST_HOLDERS)
    });

    let runs: Vec<_> = halves.iter().map(|(_, body)| sampled_runs(body)).collect();
    let of_row = |row: usize| runs[row].iter().map(move |&run| (run, row));
    let mut index: Vec<_> = (0..runs.len()).flat_map(of_row).collect();
    index.sort_unstable();
    let mut shared = HashMap::<_, usize>::new();
    for holders in index.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() <= MOST_HOLDERS) {
        for (place, &(_, row)) in holders.iter().enumerate() {
            holders[..place].iter().for_each(|it| *shared.entry([it.1, row]).or_default() += 1);
        }
    }
    for ([one, other], count) in shared {
        if count >= LEAST_SHARED && 2 * count >= runs[one].len().min(runs[other].len()) {
            groups.join(one, other);
        }
    }
}

fn keys(text: &str) -> Vec<u64> {
    words(text).map(|word| word.key).collect()
}

fn sampled_runs(text: &str) -> Vec<u64> {
    let keys = keys(text);
    let runs = keys.windows(3).map(|run| run.iter().copied().fold(0, phrase_key));
    let mut runs: Vec<_> = runs.filter(|run| (run >> 32).is_multiple_of(SAMPLING)).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn story(number: usize, words: usize) -> String {
        (0..words).map(|word| format!("s{number}w{word} ")).collect()
    }

    #[test]
    fn a_part_joins_its_whole_and_a_quotation_or_a_footer_joins_nothing() {
        let headline = "Seven words make a headline its own";
        let mut wordings = vec![
            format!("Short\n{}", story(0, 900)),
            format!("\n{}", story(0, 120)),
            format!("Short\n{}{}", story(2, 30), story(1, 300)),
            format!("{headline}\n{}", story(2, 99)),
            format!("{}!\n{}", headline.to_uppercase(), story(3, 99)),
        ];
        wordings.extend((4..24).map(|it| format!("\n{}{}", story(it, 50), story(99, 90))));
        let mut groups = Groups::new(wordings.len());
        join_excerpts(&mut groups, &Vec::from_iter(wordings.iter().map(String::as_str)));
        assert!(groups.firsts().into_iter().eq([0, 0, 2, 3, 3].into_iter().chain(5..25)));
    }
}
