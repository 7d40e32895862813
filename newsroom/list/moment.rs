//! When an article appeared, from its date as the input spells it.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveTime};
use newsjury_text::day_number;
use regex::Regex;

/// In seconds since 1970. Without a zone the time counts as UTC, and a day alone as its noon.
/// `None` where day and month could be either way round.
pub(crate) fn moment(date: &str) -> Option<i64> {
    let date = date.trim();
    let zoned = DateTime::parse_from_rfc3339(date).or_else(|_| DateTime::parse_from_rfc2822(date));
    if let Ok(zoned) = zoned {
        return Some(zoned.timestamp());
    }
    match date.parse::<f64>() {
        Ok(seconds @ 1e8..1e10) => return Some(seconds as i64),
        Ok(milliseconds @ 1e11..1e13) => return Some(milliseconds as i64 / 1000),
        _ => {}
    }
    let day = day_number(date)? as u32;
    let day = NaiveDate::from_ymd_opt((day / 10_000) as i32, day / 100 % 100, day % 100)?;
    let time = time_of_day(date).or(NaiveTime::from_hms_opt(12, 0, 0))?;
    Some(day.and_time(time).and_utc().timestamp())
}

fn time_of_day(date: &str) -> Option<NaiveTime> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))? ?(?:([AaPp])\.?[Mm])?")
            .expect("the pattern is valid")
    });
    let clock = CLOCK.captures(date)?;
    let number = |group| clock.get(group).and_then(|it| it.as_str().parse().ok()).unwrap_or(0);
    let hour = match clock.get(4).map(|it| it.as_str()) {
        None => number(1),
        Some("p" | "P") => number(1) % 12 + 12,
        Some(_) => number(1) % 12,
    };
    NaiveTime::from_hms_opt(hour, number(2), number(3))
}

#[cfg(test)]
mod tests {
    use super::moment;

    #[test]
    fn spellings_of_one_moment_agree() {
        for date in [
            "2018-02-19T15:30:00Z",
            "2018-02-19T16:30:00+01:00",
            "Mon, 19 Feb 2018 10:30:00 -0500",
            "2018-02-19 15:30",
            "February 19, 2018, 3:30 p.m. ",
            "1519054200",
            "1519054200000",
        ] {
            assert_eq!(moment(date), Some(1_519_054_200), "{date}");
        }
        assert_eq!(["01/02/2018", "2018-02-31", "yesterday", "7"].map(moment), [None; 4]);
    }
}
