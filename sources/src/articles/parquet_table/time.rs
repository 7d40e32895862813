//! Dates and times as pandas writes them in CSV, whatever unit the file counts in.

use std::iter::from_fn;
use std::sync::Arc;

use chrono::DateTime;
use parquet::basic::{LogicalType, TimeUnit, Type as Physical};
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::{Int96, Int96Type};
use parquet::errors::Result;
use parquet::file::reader::FileReader;
use parquet::record::Field;
use parquet::schema::types::Type;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;
/// Of 1 January 1970.
const JULIAN_DAY: i128 = 2_440_588;
const UTC: &str = "+00:00";

/// `None` for any other value. The library gives nanoseconds as a bare integer, and takes a
/// local time for UTC.
pub(super) fn text(field: &Field, column: Option<&LogicalType>) -> Option<String> {
    let zone = match column {
        Some(LogicalType::Timestamp(it)) if !it.is_adjusted_to_u_t_c => "",
        _ => UTC,
    };
    let time = |nanoseconds| moment(nanoseconds, |it| it.time().to_string());
    Some(match (field, column) {
        (&Field::Date(days), _) => moment(i128::from(days) * DAY, |it| it.date().to_string()),
        (&Field::TimestampMillis(count), _) => stamp(i128::from(count) * 1_000_000, zone),
        (&Field::TimestampMicros(count), _) => stamp(i128::from(count) * 1000, zone),
        (&Field::Long(count), Some(LogicalType::Timestamp(it))) if it.unit == TimeUnit::NANOS => {
            stamp(count.into(), zone)
        }
        (&Field::TimeMillis(count), _) => time(i128::from(count) * 1_000_000),
        (&Field::TimeMicros(count), _) => time(i128::from(count) * 1000),
        (&Field::Long(count), Some(LogicalType::Time(_))) => time(count.into()),
        _ => return None,
    })
}

fn stamp(nanoseconds: i128, zone: &str) -> String {
    moment(nanoseconds, |it| format!("{it}{zone}"))
}

/// Blank beyond the calendar's end, which is where databases put their "infinity".
fn moment(nanoseconds: i128, show: impl Fn(chrono::NaiveDateTime) -> String) -> String {
    let seconds = i64::try_from(nanoseconds.div_euclid(SECOND)).ok();
    let found =
        seconds.and_then(|it| DateTime::from_timestamp(it, nanoseconds.rem_euclid(SECOND) as u32));
    found.map(|it| show(it.naive_utc())).unwrap_or_default()
}

pub(super) type Column = Box<dyn Iterator<Item = Result<String>> + Send>;

pub(super) fn is_int96(column: &Type) -> bool {
    column.is_primitive()
        && column.get_physical_type() == Physical::INT96
        && column.get_basic_info().repetition() != parquet::basic::Repetition::REPEATED
}

/// A column of Spark's timestamps. In a row, the library would cut them to milliseconds.
pub(super) fn int96_column(file: Arc<dyn FileReader>, leaf: usize) -> Column {
    Box::new((0..file.num_row_groups()).flat_map(move |group| -> Column {
        let mut reader = match file.get_row_group(group).and_then(|it| it.get_column_reader(leaf)) {
            Ok(reader) => get_typed_column_reader::<Int96Type>(reader),
            Err(error) => return Box::new([Err(error)].into_iter()),
        };
        Box::new(from_fn(move || {
            let mut values = Vec::new();
            let read = reader.read_records(1, Some(&mut Vec::new()), None, &mut values);
            let text = values.first().map(int96).unwrap_or_default();
            read.map(|(rows, ..)| (rows > 0).then_some(text)).transpose()
        }))
    }))
}

/// Eight bytes of nanoseconds in the day, then the Julian day.
fn int96(value: &Int96) -> String {
    let [low, high, day] = [0, 1, 2].map(|word| value.data()[word]);
    let within = i128::from(high.cast_signed()) << 32 | i128::from(low);
    stamp((i128::from(day.cast_signed()) - JULIAN_DAY) * DAY + within, UTC)
}
