//! Probes at work: they project each article's states, unless the cache has that already.

use newsjury_models::{Layers, Progress, States, Store};
use newsjury_text::Passage;

use super::Probes;
use super::judged::Judged;
use crate::assessment::Assessment;
use crate::error::{Result, Unscored};
use crate::panel::Panel;
use crate::reading::{Read, Reader, Resources};

impl Probes {
    /// Has a model read articles as it read those that they were fitted on.
    pub(crate) fn reader(
        &self,
        model: &dyn States,
        panel: &Panel,
        resources: &Resources,
    ) -> Result<Reader> {
        self.check(model, panel)?;
        let view = self.view();
        let layers = Layers { numbers: view.layers.clone(), with_statistics: view.with_statistics };
        Reader::of_states(model, panel, layers, view.extent(), resources)
    }

    pub(crate) fn assess(
        &self,
        reader: &mut Reader,
        passages: &[Result<Passage, Unscored>],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let screen = self.screen.as_ref().map_or("", |screen| screen.fingerprint());
        let marker = self.marker.as_ref().map_or("", |marker| marker.fingerprint());
        let (maker, is_cached) =
            ([self.fingerprint(), screen, marker].concat(), reader.is_identified()?);
        let (mut keys, mut known) = (Vec::new(), Vec::<Option<Judged>>::new());
        for passage in passages {
            let key = passage.as_ref().ok().filter(|_| is_cached).map(|it| reader.key(it, &maker));
            known.push(key.map(|key| reader.cache.get(&key)).transpose()?.flatten());
            keys.push(key);
        }
        known.iter().flatten().for_each(|_| progress(false));
        let open: Vec<_> = (0..passages.len()).filter(|&row| known[row].is_none()).collect();
        let reads = reader.read(open.iter().map(|&row| &passages[row]), false, progress)?;

        let assess = |judged: &Judged, passage: &Passage| Assessment {
            marks: self.marker.as_ref().map(|marker| marker.marks(&judged.found, passage)),
            sentences: passage.sentences.len(),
            ..judged.assessment(passage, self.stored.passage_penalty(), with_evidence)
        };
        let cached = known.iter().zip(passages);
        let mut assessments: Vec<_> = cached
            .map(|(judged, it)| Some(Ok(assess(judged.as_ref()?, it.as_ref().ok()?))))
            .collect();
        let (mut new_keys, mut new) = (Vec::new(), Vec::new());
        for (row, mut read) in open.into_iter().zip(reads) {
            if with_evidence && read.as_ref().is_ok_and(is_pooled) {
                read = reader.read([&passages[row]], true, &|_| {})?.remove(0);
            }
            assessments[row] = Some(
                match read.and_then(|it| Ok((passages[row].as_ref().map_err(Clone::clone)?, it))) {
                    Ok((passage, read)) => {
                        let (judged, computed_tokens) =
                            (self.project(passage, &read)?, read.computed_tokens);
                        let assessment = Assessment { computed_tokens, ..assess(&judged, passage) };
                        if let Some(key) = keys[row].filter(|_| !is_pooled(&read)) {
                            new_keys.push(key);
                            new.push(judged);
                        }
                        Ok(assessment)
                    }
                    Err(reason) => Err(reason),
                },
            );
        }
        reader.cache.put(&new_keys, &new)?;
        Ok(assessments.into_iter().flatten().collect())
    }
}

/// A cache of format 1 has no sentences.
fn is_pooled(read: &Read) -> bool {
    read.windows[0].readings[0].sentences.is_empty()
}
