//! Dates in their usual spellings, as numbers that sort in time.

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MAX_DATE_BYTES: usize = 40;

/// YYYYMMDD. Where day and month could be either way round, only the year counts.
pub fn day_number(cell: &str) -> Option<f64> {
    if cell.len() > MAX_DATE_BYTES {
        return None;
    }
    let cell = cell.to_lowercase();
    let mut names = cell.split(|character: char| !character.is_alphabetic());
    let named_month = names.find_map(|name| (1..).zip(MONTHS).find(|it| name.starts_with(it.1)));
    let digits = cell.split(|character: char| !character.is_ascii_digit());
    let numbers: Vec<u16> = digits.filter_map(|digits| digits.parse().ok()).collect();
    let (year, month, day) = match (named_month.map(|(month, _)| month), numbers.as_slice()) {
        (Some(month), &[year @ 1000..3000, day, ..] | &[day, year @ 1000..3000, ..]) => {
            (year, month, day)
        }
        (Some(month), &[day, year @ 0..100, ..]) => (2000 + year, month, day),
        (None, &[year @ 1000..3000, month, day, ..]) => (year, month, day),
        (None, &[_, _, year @ 1000..3000, ..]) => (year, 0, 0),
        _ => return None,
    };
    let ordinal = f64::from(year) * 10_000.0 + f64::from(month) * 100.0 + f64::from(day);
    (month <= 12 && day <= 31).then_some(ordinal)
}

#[cfg(test)]
mod tests {
    use super::day_number;

    #[test]
    fn spellings_of_one_day_agree() {
        for date in
            ["February 19, 2018 ", "19-Feb-18", "Mon, 19 Feb 2018 10:00", "2018-02-19T10:00"]
        {
            assert_eq!(day_number(date), Some(20_180_219.0), "{date}");
        }
        assert_eq!(day_number("01/02/2018"), day_number("02/01/2018"));
        assert_eq!(day_number("markets"), None);
    }
}
