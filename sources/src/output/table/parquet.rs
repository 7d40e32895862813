//! Parquet with a nullable column of its own type for each, one row group in memory at a time.

use std::io::{self, Write};
use std::mem::take;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::DataType;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use serde_json::Value;

use super::Kind;

/// As the cells lie in memory.
pub(super) const GROUP_BYTES: usize = 32 << 20;

pub(super) struct Groups {
    /// The library wants a sink that can go to another thread, so it fills a buffer that we empty.
    file: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Vec<Value>>,
    bytes: usize,
}

impl Groups {
    pub(super) fn new(columns: &[(&str, Kind)]) -> Result<Self> {
        let fields = columns.iter().map(|&(name, kind)| {
            let physical = match kind {
                Kind::Text => Physical::BYTE_ARRAY,
                Kind::Number => Physical::DOUBLE,
                Kind::Integer => Physical::INT64,
                Kind::Flag => Physical::BOOLEAN,
            };
            let field = Type::primitive_type_builder(name, physical)
                .with_logical_type((kind == Kind::Text).then_some(LogicalType::String))
                .with_repetition(Repetition::OPTIONAL);
            field.build().map(Arc::new)
        });
        let schema = Type::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file =
            SerializedFileWriter::new(Vec::new(), schema.build()?.into(), properties.into())?;
        Ok(Self { file, columns: vec![Vec::new(); columns.len()], bytes: 0 })
    }

    pub(super) fn add(
        &mut self,
        values: impl Iterator<Item = Value>,
        sink: &mut dyn Write,
    ) -> io::Result<()> {
        for (column, value) in self.columns.iter_mut().zip(values) {
            self.bytes += size_of::<Value>() + value.as_str().map_or(0, str::len);
            column.push(value);
        }
        if self.bytes >= GROUP_BYTES {
            self.end_group()?;
            sink.write_all(&take(self.file.inner_mut()))?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, sink: &mut dyn Write) -> io::Result<()> {
        // Even with no rows, since our reader knows Parquet by the start of its first page.
        if self.bytes > 0 || self.file.flushed_row_groups().is_empty() {
            self.end_group()?;
        }
        sink.write_all(&self.file.into_inner()?)
    }

    fn end_group(&mut self) -> Result<()> {
        let (mut group, mut columns) = (self.file.next_row_group()?, self.columns.iter_mut());
        while let (Some(mut chunk), Some(column)) = (group.next_column()?, columns.next()) {
            let values = take(column);
            match chunk.untyped() {
                ColumnWriter::DoubleColumnWriter(to) => write(to, &values, Value::as_f64),
                ColumnWriter::Int64ColumnWriter(to) => write(to, &values, Value::as_i64),
                ColumnWriter::BoolColumnWriter(to) => write(to, &values, Value::as_bool),
                ColumnWriter::ByteArrayColumnWriter(to) => {
                    write(to, &values, |it| it.as_str().map(Into::into))
                }
                _ => unreachable!("the schema has no other type"),
            }?;
            chunk.close()?;
        }
        self.bytes = 0;
        group.close().map(drop)
    }
}

fn write<T: DataType>(
    column: &mut ColumnWriterImpl<T>,
    values: &[Value],
    typed: impl Fn(&Value) -> Option<T::T>,
) -> Result<usize> {
    let levels: Vec<_> = values.iter().map(|value| i16::from(!value.is_null())).collect();
    column.write_batch(&Vec::from_iter(values.iter().filter_map(typed)), Some(&levels), None)
}
