//! Excel workbooks. The sheet of articles is copied to a temporary CSV file, and read as any table.

mod old_strings;
mod size;

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;

use calamine::{
    Data, DataRef, Reader, Sheet, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx,
};

use self::size::{Size, check_archive};
use super::columns::{Role, find_role};
use super::delimited::{self, first_lines};
use super::handle::{Handle, cannot_copy};
use super::headerless::{self, Table};
use super::options::ReadOptions;
use super::source::{Kind, Source};
use crate::error::{ReadError, Result, listed, quoted, without_panic};
use crate::header::Header;
use crate::lines::{MAX_ROW_BYTES, over_the_limit};

/// An Excel 97 workbook's sheets are held as whole rectangles, at 32 bytes a cell.
const MAX_OLD_CELLS: usize = 10_000_000;
/// Excel's own limit.
const MAX_COLUMNS: u32 = 16_384;
/// From here on, a float has no room for every digit of a whole number.
const ROUNDED_FROM: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
const WHAT: &str = "Excel workbook";

/// The columns that hold a rounded number, each with the first such row.
type Rounded = HashMap<usize, u64>;

enum Workbook {
    New(Box<Xlsx<BufReader<Handle>>>),
    Old(Box<Xls<BufReader<Handle>>>),
}

/// The sheet that the options name, or else the one visible sheet with a column of texts.
pub(super) fn table(source: &Source, options: &ReadOptions) -> Result<(Source, Table)> {
    without_panic(WHAT, || {
        let mut workbook = Workbook::open(source)?;
        let sheets = workbook.sheets().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
        let chosen = chosen_table(&mut workbook, source, options);
        let (copy, mut table) =
            chosen.map_err(|it| it.offering(|it| it.sheets.clone_from(&sheets)))?;
        table.choices.sheets = sheets;
        Ok((copy, table))
    })
}

fn chosen_table(
    workbook: &mut Workbook,
    source: &Source,
    options: &ReadOptions,
) -> Result<(Source, Table)> {
    let mut size = Size::of(source)?;
    let mut tables = Vec::new();
    for name in candidates(workbook.sheets(), options)? {
        let (file, rounded) = workbook.copy(&name, &mut size)?;
        let copy = Source::of_text(file);
        if let Some(header) = delimited::header(&first_lines(copy.lines()?)?, options) {
            tables.push((name, copy, rounded, Header { separator: Some(','), ..header }));
        }
    }
    if tables.iter().any(|(.., header)| header.has_strong_name) {
        tables.retain(|(.., header)| header.has_strong_name);
    }
    if tables.len() > 1 {
        let names = listed(tables.iter().map(|(name, ..)| name));
        let problem = format!("the articles could be in any of {names}; choose with --sheet");
        return Err(ReadError::new(problem));
    }
    let (name, copy, rounded, header) = tables.pop().ok_or_else(|| ReadError::new("is empty"))?;
    let mut table = headerless::table(Some(header), &first_lines(copy.lines()?)?, true, options)?;
    table.choices.sheet = Some(name);
    let id = find_role(Role::Id, &table.header.names, options)?;
    match id.and_then(|id| rounded.get(&id)) {
        Some(row) => Err(ReadError::new(format!(
            "row {row}: the id is a number with more digits than a spreadsheet keeps; store the \
             ids as text, or name another column with --id-column"
        ))
        .offering(|it| it.columns = table.header.names)),
        None => Ok((copy, table)),
    }
}

fn candidates(sheets: &[Sheet], options: &ReadOptions) -> Result<Vec<String>> {
    let sheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(chosen) = &options.sheet else {
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    let names = sheets.map(|sheet| &sheet.name);
    let found = names.clone().find(|name| name.to_lowercase() == chosen.to_lowercase());
    found.map(|name| vec![name.clone()]).ok_or_else(|| {
        ReadError::new(format!("no sheet {}; there are {}", quoted(chosen), listed(names)))
    })
}

impl Workbook {
    fn open(source: &Source) -> Result<Self> {
        let file = BufReader::new(source.handle()?);
        if source.kind == Kind::OldOffice {
            let mut size = Size::of(source)?;
            size.add(old_strings::total(source.handle()?, size.packed).unwrap_or(0))?;
            let mut options = XlsOptions::default();
            options.max_cells = MAX_OLD_CELLS;
            return match Xls::new_with_options(file, options) {
                Ok(book) => Ok(Self::Old(Box::new(book))),
                Err(XlsError::CellLimitExceeded { .. }) => Err(ReadError::new(format!(
                    "its sheets span over the limit of {MAX_OLD_CELLS} cells; save it as XLSX or CSV"
                ))),
                Err(_) => Err(ReadError::new(
                    "is not a text file: it is an Office document, or a workbook that is damaged \
                     or has a password; save it as XLSX, CSV or text",
                )),
            };
        }
        check_archive(source)?;
        Ok(Self::New(Box::new(Xlsx::new(file).map_err(damaged)?)))
    }

    fn sheets(&self) -> &[Sheet] {
        match self {
            Self::New(book) => book.sheets_metadata(),
            Self::Old(book) => book.sheets_metadata(),
        }
    }

    fn copy(&mut self, sheet: &str, size: &mut Size) -> Result<(File, Rounded)> {
        let mut copy = SheetCopy::new()?;
        match self {
            // Cell by cell, since one far cell would make a whole range of billions.
            Self::New(book) => {
                // A long text is stored once, and any number of cells may name it.
                let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                while let Some(cell) = cells.next_cell().map_err(damaged)? {
                    if let DataRef::SharedString(text) = cell.get_value() {
                        size.add(text.len() as u64)?;
                    }
                }
                drop(cells);
                let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                while let Some(cell) = cells.next_cell().map_err(damaged)? {
                    copy.add(cell.get_position(), &cell.get_value().clone().into(), size)?;
                }
            }
            Self::Old(book) => {
                for (row, column, value) in
                    book.worksheet_range(sheet).map_err(damaged)?.used_cells()
                {
                    copy.add((row as u32, column as u32), value, size)?;
                }
            }
        }
        copy.finish()
    }
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::damaged(WHAT, cause)
}

/// Takes cells in reading order, and writes each row as far as its last.
struct SheetCopy {
    writer: csv::Writer<File>,
    row: u32,
    cells: Vec<String>,
    row_bytes: usize,
    rounded: Rounded,
}

impl SheetCopy {
    fn new() -> Result<Self> {
        let mut dialect = csv::WriterBuilder::new();
        dialect.flexible(true).quote_style(csv::QuoteStyle::Always);
        let writer = dialect.from_writer(tempfile::tempfile().map_err(cannot_copy)?);
        Ok(Self { writer, row: 0, cells: Vec::new(), row_bytes: 0, rounded: Rounded::new() })
    }

    fn add(&mut self, (row, column): (u32, u32), value: &Data, size: &mut Size) -> Result<()> {
        let text = text(value);
        if text.is_empty() {
            return Ok(());
        }
        if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        self.row_bytes += text.len();
        if self.row_bytes > MAX_ROW_BYTES || column >= MAX_COLUMNS {
            return Err(ReadError::new(format!(
                "row {}: {}",
                u64::from(row) + 1,
                over_the_limit()
            )));
        }
        // The blank cells before it are written too.
        size.add(u64::from(column).saturating_sub(self.cells.len() as u64))?;
        self.cells.resize(self.cells.len().max(column as usize + 1), String::new());
        self.cells[column as usize] = text;
        if is_rounded(value) {
            self.rounded.entry(column as usize).or_insert(u64::from(row) + 1);
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.row_bytes = 0;
        if !self.cells.is_empty() {
            self.writer.write_record(self.cells.drain(..)).map_err(cannot_copy)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(File, Rounded)> {
        self.end_row()?;
        Ok((self.writer.into_inner().map_err(cannot_copy)?, self.rounded))
    }
}

fn is_rounded(value: &Data) -> bool {
    matches!(value, Data::Float(number) if number.abs() >= ROUNDED_FROM)
}

fn text(value: &Data) -> String {
    match value {
        // Written out, it would end in zeros that pass for its digits.
        Data::Float(number) if is_rounded(value) => format!("{number:E}"),
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        other => other.to_string(),
    }
}
