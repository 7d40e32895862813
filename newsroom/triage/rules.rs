//! Type, target and harm from the counted cues alone.

use newsjury_agents::cues::CueCounts;

use super::fields::{Manipulation, Traits};

/// Shares of an article's words. One that could not be counted is above no cut.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rates {
    politics: Option<f64>,
    pronouns: Option<f64>,
    sharing: Option<f64>,
    attribution: Option<f64>,
}

impl Rates {
    pub(super) fn of(cues: &CueCounts) -> Self {
        let [_, _, first_person, second_person, sharing, attribution, _, politics] = cues.values;
        let pronouns = first_person.zip(second_person).map(|(first, second)| first + second);
        Self { politics, pronouns, sharing, attribution }
    }

    pub(super) fn is_counted(&self) -> bool {
        self.politics.is_some()
    }
}

/// The rates that an article must exceed. A tie is not enough: most rows have no sharing cue at all.
pub(super) struct Cuts(Rates);

impl Cuts {
    /// Those of the fitted English corpora, by which a row stands alone.
    pub(super) const USUAL: Self = Self(Rates {
        politics: Some(0.0245),
        pronouns: Some(0.022),
        sharing: Some(0.0018),
        attribution: Some(0.0101),
    });

    /// The top quarter for politics and pronouns, the top tenth for sharing, the median for attribution.
    pub(super) fn among(rows: &[Rates]) -> Self {
        let quantile = |rate: fn(&Rates) -> Option<f64>, share: f64| {
            let mut rates: Vec<f64> = rows.iter().filter_map(rate).collect();
            rates.sort_by(f64::total_cmp);
            // Exceeding the rate below the quantile is the same as exceeding the quantile.
            rates.get((share * rates.len().saturating_sub(1) as f64) as usize).copied()
        };
        Self(Rates {
            politics: quantile(|it| it.politics, 0.75),
            pronouns: quantile(|it| it.pronouns, 0.75),
            sharing: quantile(|it| it.sharing, 0.9),
            attribution: quantile(|it| it.attribution, 0.5),
        })
    }

    /// `is_satire` is the satire agent's word, where it ran. It replaces the rule on attribution.
    pub(super) fn traits(&self, rates: &Rates, is_satire: Option<bool>) -> Traits {
        let exceeds = |rate: fn(&Rates) -> Option<f64>| {
            rate(rates).zip(rate(&self.0)).is_some_and(|(rate, cut)| rate > cut)
        };
        let (is_political, is_viral) = (exceeds(|it| it.politics), exceeds(|it| it.sharing));
        let candidates = [
            (is_satire == Some(true), Manipulation::Satire),
            (is_political && exceeds(|it| it.pronouns), Manipulation::Opinion),
            (is_political, Manipulation::Political),
            (is_viral, Manipulation::Headline),
            (is_satire.is_none() && exceeds(|it| it.attribution), Manipulation::Satire),
        ];
        let first = candidates.into_iter().find_map(|(fits, kind)| fits.then_some(kind));
        Traits {
            manipulation: first.unwrap_or(Manipulation::Fabricated),
            targets_politician: is_political,
            is_very_harmful: is_political || is_viral,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rates([politics, pronouns, sharing, attribution]: [f64; 4]) -> Rates {
        let [politics, pronouns, sharing, attribution] =
            [politics, pronouns, sharing, attribution].map(Some);
        Rates { politics, pronouns, sharing, attribution }
    }

    #[test]
    fn the_first_rule_that_fits_decides() {
        let cuts = Cuts(rates([0.5; 4]));
        let kind = |row, is_satire| cuts.traits(&rates(row), is_satire).manipulation;
        assert_eq!(kind([1.0, 1.0, 1.0, 1.0], None), Manipulation::Opinion);
        assert_eq!(kind([1.0, 0.0, 1.0, 1.0], None), Manipulation::Political);
        assert_eq!(kind([0.0, 1.0, 1.0, 1.0], None), Manipulation::Headline);
        assert_eq!(kind([0.0, 1.0, 0.0, 1.0], None), Manipulation::Satire);
        assert_eq!(kind([0.5, 0.5, 0.5, 0.5], None), Manipulation::Fabricated);
        assert_eq!(kind([1.0, 1.0, 1.0, 0.0], Some(true)), Manipulation::Satire);
        assert_eq!(kind([0.0, 0.0, 0.0, 1.0], Some(false)), Manipulation::Fabricated);
    }

    #[test]
    fn a_quarter_is_political_and_no_row_is_viral_where_none_urges_sharing() {
        let rows: Vec<_> = (0..20).map(|row| rates([f64::from(row), 0.0, 0.0, 0.0])).collect();
        let cuts = Cuts::among(&rows);
        let count = |holds: fn(Traits) -> bool| {
            rows.iter().filter(|row| holds(cuts.traits(row, None))).count()
        };
        assert_eq!((count(|it| it.targets_politician), count(|it| it.is_very_harmful)), (5, 5));
        assert!(!cuts.traits(&Rates::default(), None).targets_politician);
    }
}
