//! A panel's prompt variants: two personas, with and without examples, with and without calibration.

use toml::de::DeTable;

use super::Panel;
use super::file::{FORMAT, PLAIN_PERSONA};
use crate::error::{Error, Result};

const SHOTS: usize = 6;

/// A panel with some of its prompt settings changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// Whether a plain assistant stands in for the panel's persona.
    pub is_plain: bool,
    /// The number of examples in the prompt.
    pub shots: usize,
    pub is_calibrated: bool,
    pub panel: Panel,
}

impl Panel {
    /// Up to eight variants, the cheaper ones first. Those that the panel has no persona or no
    /// examples for are left out.
    pub fn variants(&self) -> Result<Vec<Variant>> {
        let mut personas = vec![PLAIN_PERSONA, &self.file.persona];
        personas.dedup();
        // As many of each label, and at least one.
        let (labels, examples) = (self.file.labels.len(), self.file.examples.len());
        let mut counts = vec![0, (labels * (SHOTS / labels).max(1)).min(examples)];
        counts.dedup();
        let mut variants = Vec::new();
        for shots in counts {
            for (&persona, is_calibrated) in
                personas.iter().flat_map(|it| [(it, false), (it, true)])
            {
                let panel = (self.with("persona", persona.into())?)
                    .with("calibrate", is_calibrated.into())?
                    .with("shots", (shots as i64).into())?
                    .with("format", i64::from(FORMAT).into())?;
                let is_plain = persona == PLAIN_PERSONA;
                variants.push(Variant { is_plain, shots, is_calibrated, panel });
            }
        }
        Ok(variants)
    }

    /// Sets one key in the file's text, which keeps its comments and its order.
    fn with(&self, key: &str, value: toml::Value) -> Result<Self> {
        let table = DeTable::parse(&self.text).map_err(|error| Error::Panel(error.to_string()))?;
        let mut text = self.text.clone();
        match table.get_ref().get(key) {
            Some(old) => text.replace_range(old.span(), &value.to_string()),
            None => text = format!("{key} = {value}\n{}", text.trim_start_matches('\u{feff}')),
        }
        Self::from_toml(&text)
    }
}
