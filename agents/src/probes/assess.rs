//! Probes at work: they project each article's states, unless the cache has that already.

use std::sync::Arc;

use newsjury_models::{Key, Layers, Progress, States, Store};
use newsjury_text::Passage;

use super::judged::Judged;
use super::{Probes, opening};
use crate::articles::Article;
use crate::assessment::Assessment;
use crate::cache::Cache;
use crate::error::{Result, Unscored};
use crate::panel::Panel;
use crate::reading::{Read, Reader, Resources};
use crate::relay::relay;

type Row = Result<(Passage, Found), Unscored>;

enum Found {
    Judged(Judged),
    /// With the key for what is made of it, if that is to be cached.
    Read(Read, Option<Key>),
}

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

    /// Articles are cleaned and projected on other threads, so that the model need not wait.
    pub(crate) fn assess(
        &self,
        reader: &mut Reader,
        articles: &[Article],
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let cache = Arc::clone(&reader.cache);
        let assessed = relay(
            reader.batches_of(articles),
            |passages| self.read(reader, passages, with_evidence, progress),
            |rows| self.judge(rows, &cache, with_evidence),
        )?;
        Ok(assessed.into_iter().flatten().collect())
    }

    fn read(
        &self,
        reader: &mut Reader,
        passages: Vec<Result<Passage, Unscored>>,
        with_evidence: bool,
        progress: Progress,
    ) -> Result<Vec<Row>> {
        let screen = self.screen.as_ref().map_or("", |screen| screen.fingerprint());
        let marker = self.marker.as_ref().map_or("", |marker| marker.fingerprint());
        let (maker, is_cached) =
            ([self.fingerprint(), screen, marker].concat(), reader.is_identified()?);
        let (mut keys, mut known) = (Vec::new(), Vec::<Option<Judged>>::new());
        for passage in &passages {
            let key = passage.as_ref().ok().filter(|_| is_cached).map(|it| reader.key(it, &maker));
            known.push(key.map(|key| reader.cache.get(&key)).transpose()?.flatten());
            keys.push(key);
        }
        known.iter().flatten().for_each(|_| progress(false));
        let open = Vec::from_iter((0..passages.len()).filter(|&row| known[row].is_none()));
        let reads = reader.read(open.iter().map(|&row| &passages[row]), false, progress)?;

        let mut found = Vec::from_iter(known.into_iter().map(|it| it.map(Found::Judged).map(Ok)));
        for (row, mut read) in open.into_iter().zip(reads) {
            if with_evidence && read.as_ref().is_ok_and(is_pooled) {
                read = reader.read([&passages[row]], true, &|_| {})?.remove(0);
            }
            let key = keys[row].filter(|_| !read.as_ref().is_ok_and(is_pooled));
            found[row] = Some(read.map(|read| Found::Read(read, key)));
        }
        let rows = passages.into_iter().zip(found.into_iter().flatten());
        Ok(rows.map(|(passage, found)| Ok((passage?, found?))).collect())
    }

    fn judge(
        &self,
        rows: Vec<Row>,
        cache: &Cache,
        with_evidence: bool,
    ) -> Result<Vec<Result<Assessment, Unscored>>> {
        let (mut assessments, mut keys, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            assessments.push(match row {
                Ok((passage, Found::Judged(judged))) => {
                    Ok(self.assessment(&judged, &passage, with_evidence))
                }
                Ok((passage, Found::Read(read, key))) => {
                    let judged = self.project(&passage, &read)?;
                    let assessment = self.assessment(&judged, &passage, with_evidence);
                    keys.extend(key);
                    new.extend(key.map(|_| judged));
                    Ok(Assessment { computed_tokens: read.computed_tokens, ..assessment })
                }
                Err(reason) => Err(reason),
            });
        }
        cache.put(&keys, &new)?;
        Ok(assessments)
    }

    fn assessment(&self, judged: &Judged, passage: &Passage, with_evidence: bool) -> Assessment {
        Assessment {
            marks: self.marker.as_ref().map(|marker| marker.marks(&judged.found, passage)),
            sentences: passage.sentences.len(),
            fitted_fold: self.stored.fold_of_opening.get(&opening(passage)).copied(),
            ..judged.assessment(passage, self.stored.passage_penalty(), with_evidence)
        }
    }
}

/// A cache of format 1 has no sentences.
fn is_pooled(read: &Read) -> bool {
    read.windows[0].readings[0].sentences.is_empty()
}
