//! What a study leaves out in turn. It is settled from the labels alone, before any text is read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use newsjury_agents::articles::Article;
use newsjury_ensemble::{Role, TrainSettings};

use crate::newsroom::error::{Result, require};

/// Fitting the probes anew takes time that grows with the square of the groups.
const MOST_GROUPS: usize = 30;
pub(super) const FOLDS: usize = 5;

/// The input's columns that these settings name, after the others that are to be kept.
pub(crate) fn kept_columns(keep: &[String], settings: &TrainSettings) -> Vec<String> {
    let mut seen = BTreeSet::from(["label".to_owned()]);
    keep.iter()
        .cloned()
        .chain(settings.columns())
        .filter(|name| seen.insert(name.to_lowercase()))
        .collect()
}

pub(super) fn place(columns: &[String], name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    columns.iter().position(|column| column.to_lowercase() == name)
}

/// A labelled article's part in a study.
#[derive(Clone)]
pub(super) struct Member {
    /// In lower case.
    pub group: String,
    pub label: usize,
    pub role: Role,
}

pub(super) struct Design {
    pub settings: TrainSettings,
    /// The names of the articles' kept cells.
    pub columns: Vec<String>,
    /// By row, for the labelled ones.
    pub members: BTreeMap<usize, Member>,
}

impl Design {
    /// Without `folds`, each group is left out in turn. Without a group, each file is one, and the
    /// articles get a cell that names it.
    pub(super) fn settle(
        articles: &mut [Article],
        labels: &[String],
        mut columns: Vec<String>,
        mut settings: TrainSettings,
    ) -> Result<Self> {
        let files = file_names(articles);
        if settings.group.is_none() && files.len() == 1 {
            settings.group.clone_from(&settings.role);
        }
        let [group, role] =
            [&settings.group, &settings.role].map(|it| place(&columns, it.as_ref()?));
        require!(
            group.is_some() == settings.group.is_some(),
            Config,
            "leaving out a value of `label` would leave nothing to learn it from; choose another column"
        );
        let mut members = BTreeMap::new();
        for (row, article) in articles.iter().enumerate() {
            let Some(label) = article.label else { continue };
            let name = group.map_or(&files[&article.source], |it| &article.kept[it]);
            let role = Role::parse(role.map_or("", |it| &article.kept[it]), &article.id)?;
            members.insert(row, Member { group: name.trim().to_lowercase(), label, role });
        }
        for (label, name) in labels.iter().enumerate() {
            let has_it = members.values().any(|it| it.label == label && it.role != Role::Test);
            require!(
                has_it,
                Rows,
                "there are no {name} rows to learn from, and a study takes every label"
            );
        }
        let labelled: BTreeSet<_> = members.keys().map(|&row| &articles[row].source).collect();
        let idle =
            files.iter().filter(|(file, _)| !labelled.contains(file)).map(|(_, it)| it.as_str());
        if let idle @ [_, ..] = &Vec::from_iter(idle.take(MOST_GROUPS))[..] {
            tracing::warn!(
                "left out, having no row labelled {}: {}",
                labels.join(" or "),
                idle.join(", ")
            );
        }

        let count = members.values().map(|it| &it.group).collect::<BTreeSet<_>>().len();
        let obstacle = match essential(members.values(), labels.len()) {
            _ if count == 1 => Some("there is only one".to_owned()),
            _ if count > MOST_GROUPS => Some(format!("there are more than {MOST_GROUPS}")),
            found => found.map(|(name, label)| format!("only {name:?} has {} rows", labels[label])),
        };
        match (settings.folds, obstacle) {
            (Some(_), _) => {}
            (None, None) => settings.leave_one_out = true,
            (None, Some(obstacle)) => {
                let kind = settings.group.as_ref().map_or("file".into(), |it| format!("`{it}`"));
                let problem = format!("No {kind} can be left out by itself, since {obstacle}.");
                let is_divisible = group.is_none() || count > MOST_GROUPS;
                require!(is_divisible && role.is_none(), Rows, "{problem} Choose other columns");
                let within = if group.is_some() {
                    "whole groups"
                } else {
                    "rows, which says little of other sources"
                };
                tracing::info!("{problem} The study has {FOLDS} folds of {within}.");
                settings.folds = Some(FOLDS);
            }
        }
        if settings.leave_one_out {
            // Otherwise leaving out a group of one label would tilt its fold against that label.
            settings.balance.get_or_insert_with(|| "label".into());
            if group.is_none() {
                let is_free = |name: &String| place(&columns, name).is_none();
                let name = (0..).map(|it| format!("corpus{}", "_".repeat(it))).find(is_free);
                articles.iter_mut().for_each(|it| it.kept.push(files[&it.source].clone()));
                columns.extend(name.clone());
                settings.group = name;
            }
        }
        settings.test_share = 0.0;
        Ok(Self { settings, columns, members })
    }
}

/// A group that is tested though no other has some label to learn from, with that label.
pub(super) fn essential<'a>(
    members: impl Iterator<Item = &'a Member>,
    labels: usize,
) -> Option<(&'a str, usize)> {
    let (mut tested, mut teachers) = (BTreeSet::new(), vec![BTreeSet::new(); labels]);
    for Member { group, label, role } in members {
        tested.extend((*role != Role::Train).then_some(group));
        teachers[*label].extend((*role != Role::Test).then_some(group));
    }
    teachers.iter().enumerate().find_map(|(label, groups)| {
        let only = groups.first().filter(|it| groups.len() == 1 && tested.contains(*it))?;
        Some((only.as_str(), label))
    })
}

/// Each file's stem, or its whole name if two share one.
fn file_names(articles: &[Article]) -> BTreeMap<String, String> {
    let files: BTreeSet<_> = articles.iter().map(|article| &article.source).collect();
    let stem =
        |file: &str| Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems: BTreeSet<_> = files.iter().map(|file| stem(file).to_lowercase()).collect();
    let name = |file: &String| if stems.len() == files.len() { stem(file) } else { file.clone() };
    files.iter().map(|&file| (file.clone(), name(file))).collect()
}
