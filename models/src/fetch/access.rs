//! The settings that all of the Hugging Face hub's clients take from the environment.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

/// Where the hub is, and how to talk to it.
pub(super) struct Access {
    pub endpoint: String,
    pub token: Option<String>,
    pub is_offline: bool,
    /// A connection that is silent for this long is broken.
    pub patience: Duration,
}

impl Access {
    pub fn from_environment() -> Self {
        let token_file = variable("HF_TOKEN_PATH").unwrap_or_else(|| home().join("token"));
        let token = (variable("HF_TOKEN").or_else(|| fs::read_to_string(token_file).ok()))
            .map(|token| token.trim().to_owned())
            .filter(|token| !token.is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"));
        let patience = variable("HF_HUB_DOWNLOAD_TIMEOUT").filter(|&seconds: &u32| seconds > 0);
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token,
            is_offline: is_on("HF_HUB_OFFLINE"),
            patience: Duration::from_secs(patience.unwrap_or(60).into()),
        }
    }
}

pub(super) fn home() -> PathBuf {
    let usual = || dirs::home_dir().unwrap_or_else(env::temp_dir).join(".cache");
    variable("HF_HOME")
        .unwrap_or_else(|| variable("XDG_CACHE_HOME").unwrap_or_else(usual).join("huggingface"))
}

pub(super) fn cache() -> PathBuf {
    (variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE")))
        .unwrap_or_else(|| home().join("hub"))
}

fn variable<T: std::str::FromStr>(name: &str) -> Option<T> {
    env::var(name).ok().filter(|value| !value.is_empty())?.parse().ok()
}

fn is_on(name: &str) -> bool {
    env::var(name).is_ok_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
}
