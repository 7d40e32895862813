//! The filters and the order of a list, and where a page of it starts.

use std::cmp::Ordering;
use std::fmt;

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::board::Listed;

pub(super) const PAGE_ROWS: u16 = 50;

/// The query of a listing, a chart or a download.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(in crate::desk) struct Selection {
    /// Only this queue's rows.
    pub queue: Option<i64>,
    /// One row for each story: its most urgent article that passes the filters.
    #[serde(default)]
    #[param(default = false)]
    pub stories: bool,
    /// Only the articles of this story.
    story: Option<i64>,
    /// Only these rows, by their numbers with commas between.
    #[param(value_type = Option<String>)]
    rows: Option<Numbers>,
    /// The agent whose score `order` and `at_least` go by, in place of the risk. A row that
    /// asserts a refuted claim counts as riskier than any other.
    pub agent: Option<String>,
    #[serde(default)]
    #[param(inline)]
    order: Order,
    at_least: Option<f64>,
    pub verdict: Option<String>,
    needs_review: Option<bool>,
    /// With `stories`, a story is unmarked until its most urgent article is marked.
    pub(super) marked: Option<bool>,
    /// Only the stories whose articles have different marks, or only the others.
    pub(super) conflict: Option<bool>,
    assignee: Option<String>,
    source: Option<String>,
    /// Only the rows that came in within so many hours.
    hours: Option<u32>,
    /// A piece of the id, source, headline or text, in any letter case and with any accents.
    pub(super) search: Option<String>,
    /// A page's `next`, for the page after it. Unlike `offset`, it skips no row when marks take
    /// rows out of the list. A download ignores it.
    #[param(value_type = Option<String>)]
    pub(super) after: Option<Place>,
    /// A page's `previous`, for the page before it. A download ignores it.
    #[param(value_type = Option<String>)]
    pub(super) before: Option<Place>,
    /// A download ignores it.
    #[serde(default)]
    #[param(default = 0)]
    pub(super) offset: u32,
    /// A download ignores it.
    #[param(default = json!(PAGE_ROWS), maximum = 500)]
    pub limit: Option<u16>,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(default = "file")]
enum Order {
    #[default]
    File,
    Priority,
    Newest,
    Highest,
    Lowest,
    ReviewFirst,
}

/// Sorted.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Numbers(Vec<i64>);

impl TryFrom<String> for Numbers {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut numbers = text.split(',').map(str::parse).collect::<Result<Vec<_>, _>>()?;
        numbers.sort_unstable();
        Ok(Self(numbers))
    }
}

/// A row's place in an order: its tier, its value within that, and its id.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Place(u8, f64, i64);

impl Place {
    pub(super) fn order(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0).then(self.1.total_cmp(&other.1)).then(self.2.cmp(&other.2))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}_{}_{}", self.0, self.1, self.2)
    }
}

impl TryFrom<String> for Place {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parts: Vec<_> = text.split('_').collect();
        let place = || match parts[..] {
            [tier, value, id] => {
                Some(Self(tier.parse().ok()?, value.parse().ok()?, id.parse().ok()?))
            }
            _ => None,
        };
        place().ok_or("give a page's `next` or `previous`")
    }
}

/// A selection, with what it needs looked up once.
pub(super) struct Sieve<'a> {
    selection: &'a Selection,
    agent: Option<usize>,
    since: i64,
}

impl Selection {
    pub(super) fn sieve(&self, agents: &[String]) -> Sieve<'_> {
        let agent = agents.iter().position(|agent| Some(agent) == self.agent.as_ref());
        let since = |hours| chrono::Utc::now().timestamp() - 3600 * i64::from(hours);
        Sieve { selection: self, agent, since: self.hours.map_or(i64::MIN, since) }
    }
}

impl Sieve<'_> {
    /// The risk, or the agent's score.
    fn measure(&self, row: &Listed) -> Option<f64> {
        let found = row.found.as_ref()?;
        self.agent.map_or(found.risk, |agent| found.scores[agent])
    }

    /// That outranks any risk.
    fn is_refuted(&self, row: &Listed) -> bool {
        self.agent.is_none() && row.found.as_ref().is_some_and(|found| found.is_refuted)
    }

    /// All filters but the search, and those that need the row's story.
    pub(super) fn passes(&self, row: &Listed) -> bool {
        let (wanted, found) = (self.selection, row.found.as_ref());
        let is = |wanted: &Option<String>, own: Option<&str>| {
            wanted.is_none() || wanted.as_deref() == own
        };
        wanted.queue.is_none_or(|queue| queue == row.queue)
            && wanted.story.is_none_or(|story| story == row.story)
            && wanted.rows.as_ref().is_none_or(|rows| rows.0.binary_search(&row.id).is_ok())
            && row.added_at >= self.since
            && wanted
                .at_least
                .is_none_or(|it| self.is_refuted(row) || self.measure(row) >= Some(it))
            && is(&wanted.verdict, found.and_then(|found| found.verdict.as_deref()))
            && wanted
                .needs_review
                .is_none_or(|it| found.map(|found| found.needs_review) == Some(it))
            && (wanted.marked != Some(true) || row.label.is_some())
            && is(&wanted.assignee, row.assignee.as_deref())
            && is(&wanted.source, row.source.as_deref())
    }

    /// `copies` are those of its story.
    pub(super) fn place(&self, row: &Listed, copies: usize) -> Place {
        let (measure, is_refuted) = (self.measure(row), self.is_refuted(row));
        let ranked = |tier: u8, value: Option<f64>| {
            Place(2 * tier + u8::from(value.is_none()), value.unwrap_or(0.0), row.id)
        };
        let falling = |value: Option<f64>| value.map(|value| -value);
        match self.selection.order {
            Order::File => ranked(0, None),
            Order::Priority => ranked(0, falling(row.urgency().map(|it| it.priority(copies)))),
            Order::Newest => ranked(0, falling(Some(row.appeared_at as f64))),
            Order::Highest => ranked(u8::from(!is_refuted), falling(measure)),
            Order::Lowest => ranked(u8::from(is_refuted), measure),
            Order::ReviewFirst => {
                let doubt = row.found.as_ref().map_or(2, |found| u8::from(!found.needs_review));
                ranked(3 * u8::from(!is_refuted) + doubt, falling(measure))
            }
        }
    }
}
