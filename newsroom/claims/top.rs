//! The one claim that the ranked list shows of an article. It takes no model.

use newsjury_agents::articles::Article;

use super::outline::Outline;
use super::worth::worth;

/// A story's own claim is in its opening. Further down, any statistic would win.
const OPENING_CHARACTERS: usize = 3000;
const STATEMENTS: usize = 3;
/// For a language that the weights do not know.
const UNKNOWN_WORTH: f64 = 0.5;

/// The statement of the body's opening that is most worth a check, with its worth. Outside English
/// it is the first. The list shows the headline anyway, so that is only the last resort.
pub(crate) fn top_claim(article: &Article, is_english: bool) -> Option<(String, f64)> {
    let outline = Outline::new(article, OPENING_CHARACTERS).ok()?;
    let first = outline.lead().unwrap_or(0);
    let statements = outline.statements().filter(|&sentence| sentence >= first);
    let mut statements = statements.take(STATEMENTS).map(|it| outline.text(it));
    let (claim, worth) = match is_english {
        true => statements.map(|it| (it, worth(it))).max_by(|a, b| a.1.total_cmp(&b.1))?,
        false => (statements.next()?, UNKNOWN_WORTH),
    };
    Some((claim.to_owned(), worth))
}
