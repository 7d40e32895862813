//! The verdict half of newsjury: agents' scores in, a calibrated verdict out.
//!
//! [`Scores`] reads what `agents extract` wrote. [`train`] learns an [`Ensemble`] from its labels,
//! and [`Ensemble::fit_label_free`] makes one without any. Notices go to `tracing`.
//!
//! ```
//! use newsjury_ensemble::{ReadSettings, Scores, TrainSettings, train};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("scores.csv");
//! # let pair = |n| format!("r{n},real,0.1{n},0.3{n}\nf{n},fake,0.8{n},0.6{n}\n");
//! # let rows: String = (10..30).map(pair).collect();
//! # std::fs::write(&path, format!("id,label,style,sentiment\n{rows}"))?;
//! // A table with the columns id, label, style and sentiment.
//! let scores = Scores::read(&[path], &ReadSettings::default())?;
//! let training = train(&scores, &TrainSettings::default())?;
//! println!("{training}");
//!
//! let verdict = training.ensemble().judge(&[Some(0.9), Some(0.7)], None)?;
//! assert_eq!(verdict.label, "fake");
//! # Ok::<(), Box<dyn std::error::Error>>(())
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
mod predictions;
mod provenance;
mod report;
mod scores;
mod stats;
#[cfg(test)]
mod testing;
mod tf_idf;
mod training;
mod unseen;

pub use ensemble::{Ensemble, Verdict};
pub use error::Error;
pub use evaluation::Evaluation;
pub use features::FeatureSet;
pub use identity::Identity;
pub use label_free::LabelFreeSettings;
pub use learned::{ThresholdRule, TrainSettings};
pub use metrics::{Confusion, auc, contradicts};
pub use provenance::Provenance;
pub use report::Sheet;
pub use scores::{ReadSettings, Scores};
pub use training::{Role, Round, Training, train, train_refitting};
