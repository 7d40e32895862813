//! The one claim that the ranked list shows of an article. It takes no model.

use newsjury_agents::articles::Article;

use super::outline::Outline;
use super::worth::worth;

/// A story's own claim is in its opening. Further down, any statistic would win.
const OPENING_CHARACTERS: usize = 4000;
const STATEMENTS: usize = 3;
/// A shorter headline names a subject, and seldom states anything.
const HEADLINE_WORDS: usize = 8;
/// For a language that the weights do not know.
const UNKNOWN_WORTH: f64 = 0.5;

/// The opening statement that is most worth a check, with its worth. Outside English, the first.
pub(crate) fn top_claim(article: &Article, is_english: bool) -> Option<(String, f64)> {
    let outline = Outline::new(article, OPENING_CHARACTERS).ok()?;
    let is_stated = article.title.split_whitespace().count() >= HEADLINE_WORDS;
    let first = outline.lead().filter(|_| !is_stated).unwrap_or(0);
    let statements = outline.statements().filter(|&sentence| sentence >= first);
    let mut statements = statements.take(STATEMENTS).map(|it| outline.text(it));
    let (claim, worth) = match is_english {
        true => statements.map(|it| (it, worth(it))).max_by(|a, b| a.1.total_cmp(&b.1))?,
        false => (statements.next()?, UNKNOWN_WORTH),
    };
    Some((claim.to_owned(), worth))
}
