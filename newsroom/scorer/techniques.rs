//! What the words of an article say about its marks: whether they hold, and whose they are.

use newsjury_text::Span;

use super::{Scored, Scorer};

impl Scorer {
    /// A language that the marker was not fitted on gets no marks. A sentence with a verb such as
    /// "said" passes on someone else's words, with quotation marks or without.
    pub(super) fn settle_marks(&self, Scored { article, cues, assessment }: &mut Scored) {
        let (Some(marker), Ok(Some(assessment))) = (&self.marker, assessment) else { return };
        assessment.marks.take_if(|_| !marker.languages().contains(&cues.language));
        for mark in assessment.marks.iter_mut().flatten().filter(|mark| !mark.is_quoted) {
            let sentence = Span::new(article, mark.is_headline, mark.characters.clone()).text;
            mark.is_quoted = self.plan.cues.reports(&sentence, &cues.language);
        }
    }
}
