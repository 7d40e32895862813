//! When an article appeared, from its date as the input spells it.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveTime};
use newsjury_text::day_number;
use regex::Regex;

/// In seconds since 1970: with the day before the month, and with the month before the day. The
/// two differ only for a date such as 01/02/2031. Without a zone the time counts as UTC, and a day
/// alone as its noon.
pub(crate) fn moments(date: &str) -> [Option<i64>; 2] {
    let date = date.trim();
    let zoned = DateTime::parse_from_rfc3339(date).or_else(|_| DateTime::parse_from_rfc2822(date));
    let exact = match date.parse::<f64>() {
        Ok(seconds @ 1e8..1e10) => Some(seconds as i64),
        // As a spreadsheet counts them, from the end of 1899.
        Ok(days @ 2e4..8e4) => Some(((days - 25_569.0) * 86_400.0).round() as i64),
        Ok(milliseconds @ 1e11..1e13) => Some(milliseconds as i64 / 1000),
        _ => zoned.ok().map(|it| it.timestamp()),
    };
    let time = time_of_day(date).or(NaiveTime::from_hms_opt(12, 0, 0));
    days(date).map(|day| exact.or_else(|| Some(day?.and_time(time?).and_utc().timestamp())))
}

fn days(date: &str) -> [Option<NaiveDate>; 2] {
    static YEAR_LAST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]{1,2})([./-])([0-9]{1,2})[./-]([0-9]{4}|[0-9]{2})(?:[^0-9]|$)")
            .expect("the pattern is valid")
    });
    let day = |year: u32, month, day| NaiveDate::from_ymd_opt(year as i32, month, day);
    let Some(parts) = YEAR_LAST.captures(date) else {
        let number = day_number(date).map_or(0, |it| it as u32);
        return [day(number / 10_000, number / 100 % 100, number % 100); 2];
    };
    let [first, second, year] = [1, 3, 4].map(|part| parts[part].parse().unwrap_or(0));
    let year = if year < 100 { 2000 + year } else { year };
    // Those who write full stops put the day first.
    let other = if &parts[2] == "." { day(year, second, first) } else { day(year, first, second) };
    [day(year, second, first), other]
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
    use super::moments;

    #[test]
    fn spellings_of_one_moment_agree() {
        for date in [
            "2018-02-19T15:30:00Z",
            "2018-02-19T16:30:00+01:00",
            "Mon, 19 Feb 2018 10:30:00 -0500",
            "2018-02-19 15:30",
            "February 19, 2018, 3:30 p.m. ",
            "19.02.18 15:30",
            "43150.6458333",
            "1519054200",
            "1519054200000",
        ] {
            assert_eq!(moments(date), [Some(1_519_054_200); 2], "{date}");
        }
        assert_eq!(moments("2/19/2018 3:30 PM"), [None, Some(1_519_054_200)]);
        assert_eq!(moments("01/02/2018"), ["2018-02-01", "2018-01-02"].map(|it| moments(it)[0]));
        assert_eq!(["2018-02-31", "yesterday", "7"].map(moments), [[None; 2]; 3]);
    }
}
