//! The parts of a row that several queries read.

use std::collections::HashMap;

use anyhow::Result;
use newsjury_agents::articles::Article;

use crate::Provenance;

pub(super) fn provenance(cells: &rusqlite::Row) -> Result<Provenance> {
    Ok(Provenance {
        url: cells.get("url")?,
        source: cells.get("source")?,
        date: cells.get("date")?,
    })
}

pub(super) fn parsed<T: serde::de::DeserializeOwned>(
    cells: &rusqlite::Row,
    column: &str,
) -> Result<Option<T>> {
    Ok(cells.get_ref(column)?.as_str_or_null()?.map(serde_json::from_str).transpose()?)
}

/// With the cell of `column`, where that was kept.
pub(super) fn read_article(cells: &rusqlite::Row, column: Option<&str>) -> Result<Article> {
    let mut article =
        Article::new(cells.get::<_, String>("title")?, cells.get::<_, String>("text")?);
    (article.id, article.provenance) = (cells.get("article_id")?, provenance(cells)?);
    article.unread = cells.get("unread")?;
    let mut kept: HashMap<String, String> = parsed(cells, "kept")?.unwrap_or_default();
    article.kept.extend(column.and_then(|column| kept.remove(column)));
    Ok(article)
}
