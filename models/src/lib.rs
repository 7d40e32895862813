//! The models of newsjury: prompts and texts in, numbers or JSON out.
//!
//! A backend has abilities, each a small trait: [`States`], [`Answers`], [`Generation`],
//! [`Embeddings`] and [`Pairs`]. An ability sets up a [`Task`], and [`perform`] takes jobs through it.
//!
//! | Backend | Runs on | States | Answers, generation | Embeddings | Pairs |
//! |---|---|---|---|---|---|
//! | [`Model`] | llama.cpp, in this process | yes | a decoder | an encoder | a cross-encoder |
//! | [`Endpoint`] | a server with OpenAI's chat API | no | yes | no | no |
//! | [`Scripted`] | closures, for tests | yes | yes | yes | yes |
//!
//! ```
//! use newsjury_models::{Brief, Generation, Scripted, Shape, Text, perform};
//!
//! let model = Scripted::new("editor").with_replies(|_, text| text.contains('!').into());
//! let brief = Brief::new("You are an editor.", "", "\n\nDoes it shout?", Shape::boolean());
//! let jobs = [Ok((Text::plain("Wake up!"), brief))];
//!
//! let mut writer = model.writer(std::num::NonZero::<usize>::MIN);
//! let done = perform(&mut *writer, &jobs, &(), false, &|_| {})?.remove(0)?;
//! assert_eq!(done.parts[0].value, true);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod abilities;
mod error;
mod excerpt;
mod fetch;
mod llama;
mod local;
mod prompt;
mod reading;
mod remote;
mod scripted;
mod shape;
mod task;
mod thoughts;
mod tls;

pub use abilities::{
    Answers, Backend, Embedder, Embeddings, Generation, Layers, Outline, PairReader, Pairs, Reader,
    Scale, States, Writer,
};
pub use error::{Error, Unscored};
pub use fetch::{Model, ModelError};
pub use llama::{BareSpeed, Gpu, before_giving_up};
pub use prompt::{Brief, Prompts, Questions, Script, TOKEN_BUDGETS, Text};
pub use reading::{Reading, Reply, SentenceStates};
pub use remote::{Endpoint, EndpointOptions};
pub use scripted::Scripted;
pub use shape::Shape;
pub use task::{Done, Key, Order, Progress, Store, Task, perform};

/// Names a file's contents: the first sixteen hex digits of their BLAKE3.
pub fn fingerprint(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}
