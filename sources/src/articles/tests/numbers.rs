//! Ids and kept cells that a float could not hold, and times.

use std::sync::Arc;

use parquet::data_type::{
    ByteArrayType, DataType, FixedLenByteArray, FixedLenByteArrayType, Int32Type, Int64Type, Int96,
    Int96Type,
};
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

#[test]
fn parquet_times_read_the_same_in_any_unit() {
    fn read<T: DataType>(column: &str, values: [T::T; 2]) -> Vec<String> {
        let schema = format!("message m {{ optional {column}; required binary text; }}");
        let schema = Arc::new(parse_message_type(&schema).unwrap());
        let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
        for value in values {
            let mut group = writer.next_row_group().unwrap();
            let mut chunk = group.next_column().unwrap().unwrap();
            chunk.typed::<T>().write_batch(&[value], Some(&[1, 0]), None).unwrap();
            chunk.close().unwrap();
            let mut chunk = group.next_column().unwrap().unwrap();
            let texts = ["One".into(), "Two".into()];
            chunk.typed::<ByteArrayType>().write_batch(&texts, None, None).unwrap();
            chunk.close().unwrap();
            group.close().unwrap();
        }
        let rows = cells("a.parquet", writer.into_inner().unwrap()).unwrap();
        assert_eq!([&rows[1][1], &rows[3][1]], ["", ""]);
        rows.into_iter().step_by(2).map(|[_, more]| more).collect()
    }
    let stamp = |unit: &str, values| read::<Int64Type>(&format!("int64 more ({unit})"), values);
    let (noon, before) = ("2024-03-01 12:00:00+00:00", "1969-12-31 23:59:59.999999999+00:00");
    let seconds = 1_709_294_400;
    assert_eq!(stamp("TIMESTAMP(NANOS,true)", [seconds * 1_000_000_000, -1]), [noon, before]);
    assert_eq!(stamp("TIMESTAMP(MILLIS,true)", [seconds * 1000, i64::MAX]), [noon, ""]);
    let local = ["2024-03-01 12:00:00", "1970-01-01 00:00:00.000001"];
    assert_eq!(stamp("TIMESTAMP(MICROS,false)", [seconds * 1_000_000, 1]), local);
    assert_eq!(stamp("TIME(NANOS,false)", [0, 1_500_000_000]), ["00:00:00", "00:00:01.500"]);
    assert_eq!(read::<Int32Type>("int32 more (DATE)", [19_783, i32::MAX]), ["2024-03-01", ""]);
    let spark = |day, within: u64| Int96::from(vec![within as u32, (within >> 32) as u32, day]);
    let values = [spark(2_460_371, 43_200_000_000_000), spark(2_440_587, 86_399_999_999_999)];
    assert_eq!(read::<Int96Type>("int96 more", values), [noon, before]);
}
