//! Parquet, row by row. Only the columns in use are unpacked, one page of each at a time.

mod pages;
mod time;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::iter::from_fn;
use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use serde_json::Value;

use self::pages::{Pages, grown_too_far};
use super::columns::nested_text;
use super::gzip::grows_too_far;
use super::handle::Handle;
use super::source::Source;
use crate::error::{ReadError, Result, without_panic};
use crate::lines::{MAX_ROW_BYTES, over_the_limit};

/// A list of nulls takes no room in the file, and much in memory.
const MAX_VALUES_PER_ROW: i64 = 100_000;
/// Bytes up to this length may be an id, such as a UUID or a hash. Longer ones are not shown.
const MAX_ID_BYTES: usize = 64;
const WHAT: &str = "Parquet table";

pub(super) fn header(file: Handle) -> Result<Vec<String>> {
    let reader = open(file)?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    Ok(fields.iter().map(|field| field.name().to_owned()).collect())
}

/// The names and the rows of the columns that are `wanted`, in a table that holds no articles.
/// Without a `file`, its `bytes` are copied to one.
pub(crate) fn whole_table(
    file: Option<File>,
    bytes: Box<dyn Read>,
    wanted: fn(&str) -> bool,
) -> Result<(Vec<String>, impl Iterator<Item = Result<Vec<String>>> + Send + 'static)> {
    let file = match file {
        Some(file) => Handle::new(file),
        None => Source::copy(bytes, None)?.handle()?,
    };
    let (used, names): (Vec<_>, _) =
        header(file.clone())?.into_iter().enumerate().filter(|(_, name)| wanted(name)).unzip();
    check_size(file.clone(), &used, None)?;
    let mut rows = Rows::new(file, &used)?;
    let chosen = move |mut cells: Vec<String>| {
        used.iter().map(|&column| std::mem::take(&mut cells[column])).collect()
    };
    Ok((names, from_fn(move || rows.next_cells(None).map(|it| it.map(&chosen)).transpose())))
}

struct Column {
    place: usize,
    logical: Option<LogicalType>,
    int96: Option<time::Column>,
}

pub(super) struct Rows {
    rows: RowIter<'static>,
    /// In ascending order.
    used: Vec<Column>,
    width: usize,
    number: usize,
}

impl Rows {
    pub(super) fn new(file: Handle, used: &[usize]) -> Result<Self> {
        let reader = open(file.clone())?;
        without_panic(WHAT, || Self::of(file, reader, used))
    }

    fn of(handle: Handle, reader: SerializedFileReader<Pages>, used: &[usize]) -> Result<Self> {
        let file = reader.metadata().file_metadata();
        let all = file.schema().get_fields();
        // The library cannot read intervals, so they stay blank.
        let is_readable =
            |field: &Arc<Type>| field.get_basic_info().converted_type() != ConvertedType::INTERVAL;
        let used: Vec<_> = used
            .iter()
            .copied()
            .filter(|&column| all.get(column).is_some_and(is_readable))
            .collect();
        let fields = used.iter().map(|&column| Arc::clone(&all[column]));
        let schema = Type::group_type_builder(file.schema().name()).with_fields(fields.collect());
        let (schema, width) = (schema.build().map_err(unreadable)?, all.len());
        let leaves = file.schema_descr();
        let column = |place: usize| {
            let leaf =
                (0..leaves.num_columns()).find(|&it| leaves.get_column_root_idx(it) == place);
            let int96 = match leaf.filter(|_| time::is_int96(&all[place])) {
                Some(leaf) => Some(time::int96_column(Arc::new(open(handle.clone())?), leaf)),
                None => None,
            };
            Ok(Column {
                place,
                logical: all[place].get_basic_info().logical_type_ref().cloned(),
                int96,
            })
        };
        let used = used.into_iter().map(column).collect::<Result<_>>()?;
        let rows = RowIter::from_file_into(Box::new(reader)).project(Some(schema));
        // A batch keeps the pages of all its values in memory.
        let rows = rows.map_err(unreadable)?.with_batch_size(1);
        Ok(Self { rows, used, width, number: 0 })
    }

    /// Columns that are not in use are blank. Beside a text, a list holds paragraphs, and
    /// otherwise names.
    pub(super) fn next_cells(&mut self, text_column: Option<usize>) -> Result<Option<Vec<String>>> {
        let row = without_panic(WHAT, || self.rows.next().transpose().map_err(unreadable))?;
        let Some(row) = row else { return Ok(None) };
        self.number += 1;
        let fault = |problem| ReadError::new(format!("row {}: {problem}", self.number));
        let mut cells = vec![String::new(); self.width];
        for (column, (_, field)) in self.used.iter_mut().zip(row.into_columns()) {
            let is_text = Some(column.place) == text_column;
            let time = match &mut column.int96 {
                Some(times) => {
                    without_panic(WHAT, || times.next().transpose().map_err(unreadable))?
                }
                None => time::text(&field, column.logical.as_ref()),
            };
            let value = match time.map_or(field, Field::Str) {
                Field::Bytes(bytes) if !is_text && is_binary_id(bytes.data()) => bytes
                    .data()
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect::<Vec<_>>()
                    .concat()
                    .into(),
                other => without_panic(WHAT, || Ok(value(other)))?,
            };
            cells[column.place] = match value {
                Value::Null => String::new(),
                Value::String(text) => text,
                Value::Array(parts) if parts.iter().all(Value::is_string) => {
                    let joint = if text_column.is_some() { "\n\n" } else { "|" };
                    Vec::from_iter(parts.iter().filter_map(Value::as_str)).join(joint)
                }
                Value::Array(_) | Value::Object(_) if is_text => {
                    return Err(fault(nested_text()));
                }
                other => other.to_string(),
            };
        }
        if cells.iter().map(String::len).sum::<usize>() > MAX_ROW_BYTES {
            return Err(fault(ReadError::new(over_the_limit())));
        }
        Ok(Some(cells))
    }
}

/// Measures the first `limit` rows without building them. A dictionary holds a long text once, and
/// any number of rows, or of a list's items, may name it.
pub(super) fn check_size(mut file: Handle, used: &[usize], limit: Option<usize>) -> Result<()> {
    let (packed, reader) = (file.seek(SeekFrom::End(0))?, open(file)?);
    let (mut unpacked, mut rows_left) = (0u64, limit.unwrap_or(usize::MAX));
    let mut add = |bytes: usize| {
        unpacked += bytes as u64;
        if grows_too_far(packed, unpacked) { Err(grown_too_far()) } else { Ok(()) }
    };
    without_panic(WHAT, || {
        let schema = reader.metadata().file_metadata().schema_descr();
        let is_used = |leaf: &usize| used.contains(&schema.get_column_root_idx(*leaf));
        for (group, about) in reader.metadata().row_groups().iter().enumerate() {
            let rows = rows_left.min(about.num_rows().try_into().unwrap_or(0));
            for leaf in (0..schema.num_columns()).filter(|leaf| rows > 0 && is_used(leaf)) {
                if about.column(leaf).num_values()
                    > about.num_rows().saturating_mul(MAX_VALUES_PER_ROW)
                {
                    let problem =
                        format!("its lists are over the limit of {MAX_VALUES_PER_ROW} items");
                    return Err(ReadError::new(problem));
                }
                match reader
                    .get_row_group(group)
                    .and_then(|it| it.get_column_reader(leaf))
                    .map_err(unreadable)?
                {
                    ColumnReader::ByteArrayColumnReader(column) => measure(column, rows, &mut add)?,
                    ColumnReader::FixedLenByteArrayColumnReader(column) => {
                        measure(column, rows, &mut add)?
                    }
                    _ => add(rows)?,
                }
            }
            rows_left -= rows;
        }
        Ok(())
    })
}

fn measure<T: DataType>(
    mut column: ColumnReaderImpl<T>,
    rows: usize,
    add: &mut impl FnMut(usize) -> Result<()>,
) -> Result<()> {
    add(rows)?;
    let (mut defined, mut repeated, mut items) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rows {
        let read = column.read_records(1, Some(&mut defined), Some(&mut repeated), &mut items);
        if read.map_err(unreadable)?.0 == 0 {
            break;
        }
        let bytes: usize = items.drain(..).map(|item| item.as_bytes().len()).sum();
        if bytes > MAX_ROW_BYTES {
            let limit = MAX_ROW_BYTES / 1_000_000;
            return Err(ReadError::new(format!("a cell is over the limit of {limit} MB")));
        }
        add(bytes + repeated.len())?;
        defined.clear();
        repeated.clear();
    }
    Ok(())
}

fn open(mut file: Handle) -> Result<SerializedFileReader<Pages>> {
    let len = file.seek(SeekFrom::End(0))?;
    without_panic(WHAT, || SerializedFileReader::new(Pages { file, len }).map_err(unreadable))
}

fn unreadable(error: ParquetError) -> ReadError {
    match error {
        ParquetError::External(cause) if cause.is::<ReadError>() => ReadError::new(cause),
        error => ReadError::damaged(WHAT, error),
    }
}

fn is_binary_id(bytes: &[u8]) -> bool {
    bytes.len() <= MAX_ID_BYTES && str::from_utf8(bytes).is_err()
}

fn value(field: Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Str(text) => text.into(),
        // Older writers do not mark their strings.
        Field::Bytes(bytes) => {
            let text = str::from_utf8(bytes.data()).map(Value::from);
            text.unwrap_or_else(|_| serde_json::json!({ "bytes": bytes.len() }))
        }
        // NaN becomes null.
        Field::Double(number) => number.into(),
        Field::Float(number) => number.to_string().parse::<f64>().ok().into(),
        // The library ends a whole one with a point.
        Field::Decimal(_) => field.to_string().trim_end_matches('.').into(),
        Field::ListInternal(list) => list.elements().iter().cloned().map(value).collect(),
        Field::Group(_) | Field::MapInternal(_) => {
            serde_json::json!({ "nested": field.to_string() })
        }
        other => other.to_string().into(),
    }
}
