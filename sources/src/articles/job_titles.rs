//! Tells a `title` column that says what a speaker is from one that holds headlines.

use super::options::ReadOptions;
use crate::header::bare;

pub(super) const NOTICE: &str = "the column \"title\" seems to hold job titles or the like, and is \
                                 not read; if it holds headlines, add --title-column title";
/// The rows that are looked at.
pub(super) const SAMPLE: usize = 200;

const SPEAKERS: &str = "speaker speakername claimant person politician party partyaffiliation \
                        firstname lastname surname employer";
const JOBS: &str = "mr mrs ms dr prof mayor senator governor president representative congressman \
    congresswoman councillor councilor councilman councilwoman member minister secretary chancellor \
    candidate mp attorney lawyer judge sheriff commissioner ambassador spokesman spokeswoman \
    spokesperson chair chairman chairwoman leader director manager executive ceo founder officer \
    editor reporter journalist correspondent columnist writer author blogger host anchor producer \
    commentator professor lecturer teacher student researcher scientist economist analyst \
    consultant adviser advisor engineer doctor physician nurse activist pastor";

/// `titles` are the first cells of the column `column`.
pub(super) fn are_in(
    header: &[String],
    column: usize,
    titles: &[String],
    options: &ReadOptions,
) -> bool {
    if options.title_column.is_some() || bare(&header[column]) != "title" {
        return false;
    }
    let titles = titles.iter().map(|title| title.split_whitespace().take(9).map(bare).collect());
    let mut titles: Vec<Vec<_>> = titles.filter(|words: &Vec<_>| !words.is_empty()).collect();
    let count = titles.len();
    let most_are =
        |test: fn(&[String]) -> bool| 2 * titles.iter().filter(|it| test(it)).count() > count;
    let (are_short, are_jobs) = (most_are(|words| words.len() <= 3), most_are(is_job));
    let has_speaker = header.iter().any(|name| SPEAKERS.split(' ').any(|it| it == bare(name)));
    titles.sort();
    titles.dedup();
    let are_few = count >= 20 && titles.len() > 1 && 4 * titles.len() <= count;
    (has_speaker && (are_jobs || are_short)) || (are_jobs && count > 1) || (are_short && are_few)
}

/// As "Deputy Mayor" and "Minister of Health" are, and "Mayor resigns" is not.
fn is_job(words: &[String]) -> bool {
    let mut role = words.split(|word| ["of", "for", "from", "at"].contains(&word.as_str()));
    let role = role.next().filter(|role| role.len() <= 3 && words.len() <= 8);
    role.and_then(<[_]>::last).is_some_and(|word| JOBS.split(' ').any(|job| job == word))
}
