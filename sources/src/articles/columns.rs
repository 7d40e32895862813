//! Which column holds what.

use super::fields::Fields;
use super::options::ReadOptions;
use crate::error::{ReadError, Result, listed, quoted};
use crate::header::bare;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Id,
    Title,
    Text,
    Label,
}

impl Role {
    const ALL: [Self; 4] = [Self::Text, Self::Title, Self::Id, Self::Label];

    /// The role's own name, which wins, and its other usual ones, all as [`bare`] spells them.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Id => {
                ("id", "articleid newsid docid recordid recordidx sentenceid sentid tweetid uuid")
            }
            Self::Title => ("title", "headline heading articletitle"),
            Self::Text => (
                "text",
                "article content body articletext articlebody bodytext fulltext maintext \
                 sentence statement claim message story tweet tweettext",
            ),
            Self::Label => ("label", "labels classlabel class veracity isfake fake isreal"),
        }
    }

    fn has_name(self, name: &str) -> bool {
        let (own, usual) = self.names();
        name == own || usual.split(' ').any(|usual| usual == name)
    }

    fn chosen(self, options: &ReadOptions) -> Option<&str> {
        match self {
            Self::Id => options.id_column.as_deref(),
            Self::Title => options.title_column.as_deref(),
            Self::Text => options.text_column.as_deref(),
            Self::Label => options.label_column.as_deref(),
        }
    }
}

/// The role that a column of this name could have. A flag outranks the usual names.
pub(super) fn role_of(name: &str, options: &ReadOptions) -> Option<Role> {
    let name = bare(name);
    let is_chosen = |role: &Role| {
        role.chosen(options).is_some_and(|chosen| !chosen.is_empty() && bare(chosen) == name)
    };
    let chosen = Role::ALL.into_iter().find(is_chosen);
    chosen.or_else(|| Role::ALL.into_iter().find(|role| role.has_name(&name)))
}

/// The column of this very name, or else the first that is spelled nearly so.
pub(super) fn position(header: &[String], name: &str) -> Option<usize> {
    let exact = header.iter().position(|column| column == name);
    exact.or_else(|| header.iter().position(|column| bare(column) == bare(name)))
}

#[derive(Debug)]
pub(super) struct Columns {
    pub(super) id: Option<usize>,
    pub(super) title: Option<usize>,
    pub(super) text: usize,
    pub(super) label: Option<usize>,
    pub(super) fields: Fields,
}

impl Columns {
    pub(super) fn find(header: &[String], options: &ReadOptions) -> Result<Self> {
        let find = |role| find_role(role, header, options);
        let wants_labels = options.discover || !options.labels.is_empty();
        let label = if wants_labels { find(Role::Label)? } else { None };
        let (id, mut title) = (find(Role::Id)?, find(Role::Title)?);
        // Headlines are the text only where no unknown column could be.
        let all_known = header.iter().all(|it| it.is_empty() || role_of(it, options).is_some());
        let fields = Fields::find(header, options);
        let link = fields.url.first().copied();
        let text = find(Role::Text)?.or(link.filter(|_| options.follows_links));
        let text = text.or_else(|| title.take_if(|_| all_known)).ok_or_else(|| {
            let links = if link.is_some() { ", or fetch the links with --full-text" } else { "" };
            ReadError::new(format!(
                "no column is named text, or the like; the header has {}. Name or number the one \
                 that holds the text with --text-column{links}",
                listed(header)
            ))
        })?;
        let title = title.filter(|&title| title != text);
        Ok(Self { id, title, text, label, fields })
    }
}

pub(super) fn find_role(
    role: Role,
    header: &[String],
    options: &ReadOptions,
) -> Result<Option<usize>> {
    let (own, _) = role.names();
    if let Some(chosen) = role.chosen(options) {
        if chosen.is_empty() && role == Role::Title {
            return Ok(None);
        }
        let numbered =
            || chosen.parse::<usize>().ok()?.checked_sub(1).filter(|&it| it < header.len());
        return position(header, chosen).or_else(numbered).map(Some).ok_or_else(|| {
            let (chosen, columns) = (quoted(chosen), listed(header));
            ReadError::new(format!("no column {chosen} for --{own}-column; there are {columns}"))
        });
    }
    let mut found: Vec<_> =
        (0..header.len()).filter(|&it| role_of(&header[it], options) == Some(role)).collect();
    if found.iter().any(|&column| bare(&header[column]) == own) {
        found.retain(|&column| bare(&header[column]) == own);
    }
    // It is no rival, since it wins in each row that has it.
    if found.len() > 1 {
        found.retain(|&column| bare(&header[column]) != "fulltext");
    }
    // The wrong one of two ids changes no score.
    if found.len() > 1 && role != Role::Id {
        let rivals = listed(found.iter().map(|&column| &header[column]));
        let problem = format!("the {own} could be in any of {rivals}; choose with --{own}-column");
        return Err(ReadError::new(problem));
    }
    Ok(found.first().copied())
}

pub(super) fn nested_text() -> ReadError {
    ReadError::new(
        "the text is nested data; name the field inside it, as in --text-column text.body, or give \
         each article an object of its own, as pandas does with orient=\"records\"",
    )
}
