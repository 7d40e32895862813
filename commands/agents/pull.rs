//! `agents pull`.

use std::io::{Write, stdout};

use anyhow::Result;
use newsjury_agents::models::Model;

use crate::commands::Outcome;
use crate::newsroom::named;
use crate::newsroom::shipped::DEFAULT_PANEL;

/// Download, convert and quantise a model ahead of time, and print the path of its GGUF file
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  agents pull\n  agents pull HuggingFaceTB/SmolLM2-135M-Instruct:q8_0"
)]
pub(super) struct Args {
    /// A preset, a hub repository, a GGUF file or a folder of safetensors [default: that of
    /// `agents extract`]
    #[arg(value_name = "MODEL")]
    name: Option<String>,
    /// The same as MODEL
    #[arg(long, value_name = "MODEL", conflicts_with = "name")]
    model: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    let usual = named::probed_model(&named::panel(DEFAULT_PANEL)?.value, Model::default_name())?;
    let model = Model::fetch(args.name.or(args.model).as_deref().unwrap_or(usual))?;
    writeln!(stdout().lock(), "{}", model.path().display())?;
    Ok(Outcome::Complete)
}
