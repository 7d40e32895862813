//! Which words of a passage stand between quotation marks.

use super::Passage;

/// A mark that is still open after this many bytes was an inch, or lost its partner.
const LONGEST_QUOTATION: usize = 1000;

impl Passage {
    /// For each sentence, the share of it that is quoted. A quotation may run over several.
    pub fn quoted_shares(&self) -> Vec<f32> {
        let pieces: Vec<_> = self.pieces().collect();
        let text = pieces.concat();
        let (mut is_quoted, mut open) = (vec![false; text.len()], None);
        for (at, mark) in text.match_indices(['"', '“', '”']) {
            let end = at + mark.len();
            // One that goes on in a new paragraph is opened again without having been closed.
            if let Some(start) = open.filter(|start| at - start <= LONGEST_QUOTATION) {
                is_quoted[start..end].fill(true);
            }
            let follows_gap = at == 0 || text[..at].ends_with([' ', '\n', '(', '[', ':']);
            open = (follows_gap && !text[end..].starts_with(' ')).then_some(at);
        }
        let mut rest = is_quoted.as_slice();
        let share = |piece: &String| {
            let own = rest.split_off(..piece.len()).unwrap_or_default();
            own.iter().filter(|&&it| it).count() as f32 / own.len().max(1) as f32
        };
        pieces.iter().map(share).collect()
    }
}
