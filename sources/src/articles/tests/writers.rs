//! Small files of each binary form.

use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use zip::write::SimpleFileOptions;

/// The header, then the rows.
pub(super) type Table<'a> = &'a [Vec<&'a str>];

pub(super) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

pub(super) fn csv(table: Table) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    table.iter().for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

pub(super) fn json(table: Table) -> serde_json::Value {
    let object =
        |row: &Vec<&str>| serde_json::Value::from_iter(table[0].iter().copied().zip(row.clone()));
    table[1..].iter().map(object).collect()
}

/// Two rows to a row group. A blank cell is a null.
pub(super) fn parquet(table: Table, compression: Compression) -> Vec<u8> {
    let fields: String =
        table[0].iter().map(|name| format!("optional binary {name} (UTF8);")).collect();
    let schema = Arc::new(parse_message_type(&format!("message m {{ {fields} }}")).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(compression).build());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties).unwrap();
    for rows in table[1..].chunks(2) {
        let mut group = writer.next_row_group().unwrap();
        for column in 0..table[0].len() {
            let cells = rows.iter().map(|row| row[column]);
            let levels: Vec<_> = cells.clone().map(|cell| i16::from(!cell.is_empty())).collect();
            let values: Vec<_> =
                cells.filter(|cell| !cell.is_empty()).map(ByteArray::from).collect();
            let mut chunk = group.next_column().unwrap().unwrap();
            chunk.typed::<ByteArrayType>().write_batch(&values, Some(&levels), None).unwrap();
            chunk.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

/// The XML of a sheet's rows. A cell that is a number is stored as one.
pub(super) fn sheet(table: Table) -> String {
    let cell = |text: &&str| match text.parse::<u32>() {
        Ok(number) => format!("<c><v>{number}</v></c>"),
        Err(_) => {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('\r', "&#13;");
            format!("<c t='inlineStr'><is><t xml:space='preserve'>{text}</t></is></c>")
        }
    };
    table
        .iter()
        .map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>()))
        .collect()
}

/// Each sheet is a name and the XML of its rows.
pub(super) fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, to: &str| {
        format!("<Relationship Id='{id}' Type='{KINDS}/{kind}' Target='{to}'/>")
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(path, stored).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        let path = format!("worksheets/{name}.xml");
        add(&format!("xl/{path}"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
        names += &format!("<sheet name='{name}' r:id='{name}'/>");
        links += &link(name, "worksheet", &path);
    }
    add(
        "xl/workbook.xml",
        format!("<workbook xmlns:r='{KINDS}'><sheets>{names}</sheets></workbook>"),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    let root = link("book", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    archive.finish().unwrap().into_inner()
}

/// The table in every form, with the name that the form usually has.
pub(super) fn every_form(table: Table) -> Vec<(&'static str, Vec<u8>)> {
    let objects = json(table);
    let lines: String = objects.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect();
    vec![
        ("a.csv", csv(table)),
        ("a.csv.gz", gzip(csv(table))),
        ("a.jsonl.gz", gzip(&lines)),
        ("a.jsonl", lines.into()),
        ("a.json", objects.to_string().into()),
        ("a.json.gz", gzip(format!("\u{feff}{objects:#}\n"))),
        ("a.parquet", parquet(table, Compression::SNAPPY)),
        ("a.xlsx", workbook(&[("One", sheet(table))])),
    ]
}

pub(super) fn with_part(archive: Vec<u8>, name: &str, contents: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new_append(Cursor::new(archive)).unwrap();
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file(name, stored).unwrap();
    archive.write_all(contents.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

/// One text in the dictionary, which every row names.
pub(super) fn repeating_parquet(text: &str, rows: usize) -> Vec<u8> {
    let schema = Arc::new(parse_message_type("message m { required binary text; }").unwrap());
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties.into()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut chunk = group.next_column().unwrap().unwrap();
    chunk.typed::<ByteArrayType>().write_batch(&vec![text.into(); rows], None, None).unwrap();
    chunk.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}
