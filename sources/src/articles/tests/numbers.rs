//! Ids and kept cells that a float could not hold.

use std::sync::Arc;

use parquet::data_type::{FixedLenByteArray, FixedLenByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::writers::{sheet, workbook};
use super::{ReadOptions, news, read_all};

const IDS: [&str; 2] = ["12345678901234567890123", "12345678901234567890124"];

/// Each row's id, and its cell of the column `more`.
fn cells(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<[String; 2]>, String> {
    let options = ReadOptions { keep: vec!["more".into()], ..news() };
    let articles = read_all(&[(name, bytes.as_ref())], &options)?;
    Ok(articles.into_iter().map(|mut it| [it.id, it.kept.remove(0)]).collect())
}

#[test]
fn json_numbers_come_through_as_written() {
    let [first, second] = IDS;
    let objects = [
        format!(r#"{{"id": {first}, "text": "One", "more": 1.50}}"#),
        format!(r#"{{"id": {second}, "text": "Two", "more": {{"\u00e9 \"": [{first}, 1E3]}}}}"#),
    ];
    let nested = format!(r#"{{"é \"":[{first},1E3]}}"#);
    let expected = [[first, "1.50"], [second, &nested]];
    assert_eq!(cells("a.jsonl", objects.join("\n")).unwrap(), expected);
    assert_eq!(cells("a.json", format!("[{}]", objects.join(",\n"))).unwrap(), expected);
}

#[test]
fn parquet_decimals_and_uuids_stay_whole() {
    let schema = "message m {
        required fixed_len_byte_array(16) id (DECIMAL(38, 0));
        required fixed_len_byte_array(16) more (UUID);
        required fixed_len_byte_array(16) text;
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let ids = IDS.map(|id| id.parse::<i128>().unwrap().to_be_bytes());
    for column in [ids, [[0xAB; 16], [0xFE; 16]], [[b'a'; 16]; 2]] {
        let values = column.map(|bytes| FixedLenByteArray::from(bytes.to_vec()));
        let mut chunk = group.next_column().unwrap().unwrap();
        chunk.typed::<FixedLenByteArrayType>().write_batch(&values, None, None).unwrap();
        chunk.close().unwrap();
    }
    group.close().unwrap();
    let expected = [[IDS[0], &"ab".repeat(16)], [IDS[1], &"fe".repeat(16)]];
    assert_eq!(cells("a.parquet", writer.into_inner().unwrap()).unwrap(), expected);
}

#[test]
fn a_workbooks_rounded_number_is_no_id_and_is_not_padded_with_zeros() {
    let book = |id, more| {
        let rows = sheet(&[vec!["id", "text", "more"], vec![id, "One", more]]);
        workbook(&[("One", rows.replace("<v>7</v>", &format!("<v>{}</v>", IDS[0])))])
    };
    assert!(cells("a.xlsx", book("7", "x")).unwrap_err().contains("row 2: the id is a number"));
    assert_eq!(cells("a.xlsx", book(IDS[0], "7")).unwrap(), [[IDS[0], "1.2345678901234568E22"]]);
}
