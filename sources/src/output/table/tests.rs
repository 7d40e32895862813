//! Each form is read back by a reader other than its writer.

use std::io::Cursor;

use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::Field;
use calamine::{Data, Reader, Xlsx};
use serde_json::Value;

use super::{Cell, Form, Kind, Table, parquet, xlsx};

const COLUMNS: [(&str, Kind); 4] =
    [("id", Kind::Text), ("score", Kind::Number), ("row", Kind::Integer), ("cut", Kind::Flag)];
const LONG: i64 = 1_234_567_890_123_456_789;

fn written(form: Form, rows: &[[Cell; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut table = Table::new(form, &COLUMNS, &mut bytes).unwrap().with_decimals(3);
    rows.iter().for_each(|row| table.row(row).unwrap());
    table.finish().unwrap();
    bytes
}

fn rows() -> [[Cell<'static>; 4]; 3] {
    let names = Cell::Names(vec!["a".into(), "b".into()]);
    [
        [Cell::Text("=1+é".into()), Cell::Number(-0.25), Cell::Integer(LONG), Cell::Flag(true)],
        [Cell::Text("007".into()), Cell::Number(f64::NAN), Cell::Empty, Cell::Empty],
        [names, Cell::Number(1. / 3.), Cell::Integer(2), Cell::Flag(false)],
    ]
}

fn only(text: String) -> [Cell<'static>; 4] {
    [Cell::Text(text.into()), Cell::Empty, Cell::Empty, Cell::Empty]
}

fn sheet(bytes: Vec<u8>) -> Vec<Vec<Data>> {
    let range = Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range_at(0).unwrap().unwrap();
    range.rows().skip(1).map(<[Data]>::to_vec).collect()
}

fn parquet_file(bytes: Vec<u8>) -> SerializedFileReader<bytes::Bytes> {
    SerializedFileReader::new(bytes.into()).unwrap()
}

#[test]
fn text_forms_hold_the_cells_and_run_no_formula() {
    let csv = format!("id,score,row,cut\n'=1+é,-0.250,{LONG},true\n007,,,\na|b,0.333,2,false\n");
    assert_eq!(written(Form::Csv, &rows()), csv.as_bytes());
    assert_eq!(written(Form::ExcelCsv, &rows()), format!("\u{feff}{csv}").as_bytes());
    let lines = String::from_utf8(written(Form::JsonLines, &rows())).unwrap();
    let expected = [
        &format!(r#"{{"id":"=1+é","score":-0.25,"row":{LONG},"cut":true}}"#),
        r#"{"id":"007","score":null,"row":null,"cut":null}"#,
        r#"{"id":["a","b"],"score":0.333,"row":2,"cut":false}"#,
    ];
    assert_eq!(Vec::from_iter(lines.lines()), expected);
}

#[test]
fn a_workbook_keeps_text_and_long_integers_as_text() {
    let text = |text: &str| Data::String(text.into());
    let expected = [
        [text("=1+é"), Data::Float(-0.25), text(&LONG.to_string()), Data::Bool(true)],
        [text("007"), Data::Empty, Data::Empty, Data::Empty],
        [text("a|b"), Data::Float(0.333), Data::Float(2.), Data::Bool(false)],
    ];
    assert_eq!(sheet(written(Form::Xlsx, &rows())), expected);
}

#[test]
fn a_workbook_marks_a_cut_cell_and_refuses_too_many_rows() {
    let whole = "é".repeat(32_767);
    let cells = sheet(written(Form::Xlsx, &[only("😀".repeat(16_384)), only(whole.clone())]));
    assert!(cells[0][0].to_string().ends_with("😀 [cut at Excel's limit]"));
    assert_eq!(cells[1][0].to_string(), whole);

    let mut full = xlsx::Sheet::new(&COLUMNS[..1]).unwrap();
    full.rows = 1_048_574;
    full.add([Value::from("last")].into_iter()).unwrap();
    let error = full.add([Value::Null].into_iter()).unwrap_err();
    assert!(error.to_string().contains("at most 1048575 rows"), "{error}");
}

#[test]
fn parquet_has_typed_columns_with_nulls() {
    let file = parquet_file(written(Form::Parquet, &rows()));
    let fields = |row: ::parquet::record::Row| row.into_columns().into_iter().map(|it| it.1);
    let found: Vec<Vec<_>> =
        file.get_row_iter(None).unwrap().map(|row| fields(row.unwrap()).collect()).collect();
    let expected = [
        [Field::Str("=1+é".into()), Field::Double(-0.25), Field::Long(LONG), Field::Bool(true)],
        [Field::Str("007".into()), Field::Null, Field::Null, Field::Null],
        [Field::Str("a|b".into()), Field::Double(0.333), Field::Long(2), Field::Bool(false)],
    ];
    assert_eq!(found, expected);
    assert_eq!(parquet_file(written(Form::Parquet, &[])).get_row_iter(None).unwrap().count(), 0);
}

#[test]
fn parquet_goes_out_in_row_groups() {
    let large = only("a".repeat(parquet::GROUP_BYTES));
    let file = parquet_file(written(Form::Parquet, &[large, only("b".into())]));
    assert_eq!(file.num_row_groups(), 2);
    let last = file.get_row_group(1).unwrap().get_row_iter(None).unwrap().next().unwrap();
    assert_eq!(last.unwrap().into_columns()[0].1, Field::Str("b".into()));
}

#[test]
fn rows_must_suit_the_columns() {
    let mut bytes = Vec::new();
    assert!(Table::new(Form::Csv, &[COLUMNS[0], COLUMNS[0]], &mut bytes).is_err());
    let mut table = Table::new(Form::Parquet, &COLUMNS[..1], &mut bytes).unwrap();
    assert!(table.row(&[Cell::Flag(true)]).is_err() && table.row(&[]).is_err());
    assert_eq!(Form::named("out/A.XLSX"), Some(Form::Xlsx));
    assert!(Form::EXTENSIONS.iter().all(|it| Form::named(format!("a.{it}")).is_some()));
}

#[test]
fn scores_read_the_same_from_parquet_as_from_csv() {
    let read = |form| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, written(form, &rows()[1..])).unwrap();
        let mut table = crate::scores::Table::open(file.path()).unwrap();
        let mut cells = table.header.clone();
        while table.advance().unwrap() {
            cells.extend((0..4).map(|column| table.text(Some(column)).to_owned()));
        }
        cells
    };
    assert_eq!(read(Form::Parquet), read(Form::Csv));
    assert_eq!(read(Form::Parquet).len(), 12);
}
