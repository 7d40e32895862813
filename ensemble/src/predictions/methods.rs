//! The methods that are compared, and one result for each.

use serde::{Serialize, Serializer};

use crate::metrics::{Figures, Leads, Resampled};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Method {
    /// The ensemble itself.
    Network,
    Linear,
    LabelFree,
    /// The label that most of the fitted rows have.
    Majority,
    /// The linear model on the cues.
    Cues,
    /// The agents' plain mean.
    Mean,
    /// The ensemble, trained again without this agent.
    Without(String),
    TfIdf,
}

impl Method {
    /// As files spell it, and as people read it.
    fn words(&self) -> [&str; 2] {
        match self {
            Self::Network => ["network", "ensemble"],
            Self::Linear => ["linear", "linear model"],
            Self::LabelFree => ["label_free", "label-free"],
            Self::Majority => ["majority", "majority"],
            Self::Cues => ["cues", "cues"],
            Self::Mean => ["agents_mean", "agents' mean"],
            Self::Without(_) => ["without_", "without "],
            Self::TfIdf => ["tf_idf", "TF-IDF"],
        }
    }

    fn agent(&self) -> &str {
        if let Self::Without(agent) = self { agent } else { "" }
    }

    pub(crate) fn key(&self) -> String {
        [self.words()[0], self.agent()].concat()
    }

    pub(crate) fn name(&self) -> String {
        [self.words()[1], self.agent()].concat()
    }

    pub(crate) fn has_probabilities(&self) -> bool {
        *self != Self::Majority
    }
}

/// In JSON, an object with each method's key.
#[derive(Debug)]
pub(crate) struct Methods<T>(pub(crate) Vec<(Method, T)>);

impl<T> Methods<T> {
    pub(crate) fn get(&self, method: &Method) -> Option<&T> {
        self.0.iter().find(|it| it.0 == *method).map(|it| &it.1)
    }

    pub(crate) fn map<U>(&self, change: impl Fn(&Method, &T) -> U) -> Methods<U> {
        Methods(self.0.iter().map(|(method, it)| (method.clone(), change(method, it))).collect())
    }
}

impl<T: Serialize> Serialize for Methods<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(method, result)| (method.key(), result)))
    }
}

/// A method's figures, and how far the ensemble is ahead of it.
#[derive(Debug, Serialize)]
pub(crate) struct Standing {
    #[serde(flatten)]
    pub(crate) figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) lead: Option<Leads>,
}

impl Methods<Resampled> {
    /// The ensemble must be first.
    pub(crate) fn standings(&self) -> Methods<Standing> {
        self.map(|method, theirs| Standing {
            figures: theirs.found.clone(),
            lead: (*method != Method::Network).then(|| self.0[0].1.leads(theirs)),
        })
    }
}

impl Methods<Standing> {
    /// Those that could be fitted.
    pub(crate) fn measured(&self) -> impl Iterator<Item = &(Method, Standing)> {
        self.0.iter().filter(|(_, standing)| standing.figures.accuracy.is_some())
    }
}
