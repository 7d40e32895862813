//! The verdict half of newsjury: agents' scores in, a calibrated verdict out.
//!
//! [`Scores`] reads what `agents extract` wrote. [`train`] learns an [`Ensemble`] from its labels,
//! and [`Ensemble::fit_label_free`] makes one without any. Notices go to `tracing`.
//!
//! ```no_run
//! use newsjury_ensemble::{ReadSettings, Scores, TrainSettings, train};
//!
//! let scores = Scores::read(&["scores.csv"], &ReadSettings::default())?;
//! let training = train(&scores, &TrainSettings::default())?;
//! println!("{training}");
//!
//! let article = [Some(0.9), Some(0.8), Some(0.95), Some(0.6)];
//! let verdict = training.ensemble().judge(&article, None)?;
//! println!("{} ({:.2})", verdict.label, verdict.confidence);
//! # Ok::<(), newsjury_ensemble::Error>(())
//! ```

mod ensemble;
mod error;
mod evaluation;
mod features;
mod identity;
mod label_free;
mod learned;
mod matrix;
mod metrics;
mod report;
mod scores;
mod stats;
#[cfg(test)]
mod testing;
mod training;

pub use ensemble::{Ensemble, Verdict};
pub use error::Error;
pub use evaluation::Evaluation;
pub use features::FeatureSet;
pub use identity::Identity;
pub use label_free::LabelFreeSettings;
pub use learned::ThresholdRule;
pub use scores::{ReadSettings, Scores};
pub use training::{TrainSettings, Training, train};
