//! The writer that `--model` and `--endpoint` name.

use anyhow::{Result, bail};
use newsjury_agents::Writer;
use newsjury_agents::models::Model;

use super::{EndpointArgs, ModelArgs};

impl ModelArgs {
    /// Fetches the model or meets the server, which can take minutes: check the input first.
    pub(crate) fn writer(&self, server: &EndpointArgs, default_model: &str) -> Result<Writer> {
        let (name, resources) = (self.model.as_deref(), self.resources());
        Ok(match server.connect(name, false)? {
            Some(endpoint) => Writer::remote(&endpoint, &resources)?,
            None => Writer::new(&Model::fetch(name.unwrap_or(default_model))?, &resources)?,
        })
    }

    /// For work that no other way can do: a model that fails the trial is refused, with `way_out`.
    pub(crate) fn tried_writer(
        &self,
        server: &EndpointArgs,
        default_model: &str,
        way_out: &str,
    ) -> Result<Writer> {
        if let Some(trial) = self.failed_trial(server, default_model)? {
            bail!("the model failed the trial: {trial}. {way_out}");
        }
        self.writer(server, default_model)
    }
}
