//! Which fold each fitted row is in. Repeats of a story always share one.

use newsjury_text::{Article, Groups};

/// For each row, the first row that tells the same story, opens the same way or is in its group.
fn stories(articles: &[&Article], openings: &[String], is_grouped: bool) -> Vec<usize> {
    let texts: Vec<&str> = articles.iter().map(|article| article.text.as_str()).collect();
    let mut stories = Groups::of_repeats(&texts);
    stories.join_equal(|row| openings.get(row));
    stories.join_equal(|row| articles[row].kept.first().filter(|it| is_grouped && !it.is_empty()));
    stories.firsts()
}

/// The index of each row's file, and the files' names.
pub(super) fn files<'a>(articles: &[&'a Article]) -> (Vec<usize>, Vec<&'a str>) {
    let mut names: Vec<&str> = Vec::new();
    let index = |article: &&'a Article| {
        names.iter().position(|&name| name == article.source).unwrap_or_else(|| {
            names.push(&article.source);
            names.len() - 1
        })
    };
    (articles.iter().map(index).collect(), names)
}

/// One fold per file. A story that recurs goes with the file that had it first.
pub(super) fn by_file(articles: &[&Article], openings: &[String]) -> Vec<usize> {
    let (file_of_row, _) = files(articles);
    stories(articles, openings, false).into_iter().map(|first| file_of_row[first]).collect()
}

/// Deals the stories out, each to the fold that has the fewest rows of its labels so far. They are
/// dealt in the order of their openings' hashes, so the order of the file plays no part.
pub(super) fn stratified(
    articles: &[&Article],
    openings: &[String],
    count: usize,
    is_grouped: bool,
) -> Vec<usize> {
    let story_of_row = stories(articles, openings, is_grouped);
    let label = |article: &Article| article.label.unwrap_or(0);
    let labels = 1 + articles.iter().map(|article| label(article)).max().unwrap_or(0);
    let mut sizes = vec![vec![0; labels]; articles.len()];
    for (article, &story) in articles.iter().zip(&story_of_row) {
        sizes[story][label(article)] += 1;
    }
    let mut order: Vec<usize> =
        (0..articles.len()).filter(|&row| story_of_row[row] == row).collect();
    order.sort_by_key(|&story| {
        (std::cmp::Reverse(sizes[story].iter().sum::<usize>()), &openings[story])
    });
    let (mut filled, mut fold_of_story) = (vec![vec![0; labels]; count], vec![0; articles.len()]);
    for story in order {
        let crowding = |&fold: &usize| -> usize {
            filled[fold].iter().zip(&sizes[story]).map(|(filled, size)| filled * size).sum()
        };
        let fold = (0..count).min_by_key(crowding).unwrap_or(0);
        filled[fold].iter_mut().zip(&sizes[story]).for_each(|(filled, size)| *filled += size);
        fold_of_story[story] = fold;
    }
    story_of_row.into_iter().map(|story| fold_of_story[story]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corpus() -> (Vec<Article>, Vec<String>) {
        let article = |row: usize| {
            let mut article = Article::new("", format!("word{row}"));
            article.label = Some(row % 2);
            article.kept = vec![format!("outlet {}", row / 5)];
            article.source = format!("file {}", row / 10);
            article
        };
        ((0..20).map(article).collect(), (0..20).map(|row| format!("{row}")).collect())
    }

    #[test]
    fn folds_get_equal_shares_of_each_label() {
        let (articles, openings) = corpus();
        let folds = stratified(&articles.iter().collect::<Vec<_>>(), &openings, 5, false);
        for (fold, label) in (0..5).flat_map(|fold| [(fold, 0), (fold, 1)]) {
            assert_eq!((0..20).filter(|&row| folds[row] == fold && row % 2 == label).count(), 2);
        }
    }

    #[test]
    fn repeats_and_groups_stay_together() {
        let (articles, mut openings) = corpus();
        openings[17] = openings[2].clone();
        let articles: Vec<_> = articles.iter().collect();
        let folds = by_file(&articles, &openings);
        assert_eq!((folds[2], folds[16], folds[17]), (0, 1, 0));
        let folds = stratified(&articles, &openings, 3, true);
        assert!((0..5).chain(15..20).all(|row| folds[row] == folds[0]));
        assert!(folds[5] != folds[0] && folds[5] != folds[10]);
    }
}
