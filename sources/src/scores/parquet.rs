//! Scores in Parquet, turned into the CSV that holds the same.

use std::fs::File;
use std::io::{self, BufRead, Cursor, Read};
use std::iter::once;

use crate::articles::parquet_table::whole_table;
use crate::error::Result;

/// The `\x15` opens a page's header or the footer.
const SIGNATURE: &[u8] = b"PAR1\x15";
/// pandas saves a frame's index under such a name, and it is no agent's score.
const INDEX: &str = "__index_level_";

pub(super) struct AsCsv {
    rows: Box<dyn Iterator<Item = Result<Vec<String>>> + Send>,
    converted: Cursor<Vec<u8>>,
}

impl AsCsv {
    /// Any other bytes pass as they are. `file` is where they come from, if it can be read anywhere.
    pub(super) fn if_parquet(
        mut bytes: Box<dyn Read + Send>,
        file: Option<File>,
    ) -> io::Result<Box<dyn Read + Send>> {
        let mut start = Vec::new();
        bytes.by_ref().take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
        let is_parquet = start == SIGNATURE;
        let whole = Cursor::new(start).chain(bytes);
        if !is_parquet {
            return Ok(Box::new(whole));
        }
        let table = whole_table(file, Box::new(whole), |name| !name.starts_with(INDEX));
        let (header, rows) = table.map_err(io::Error::other)?;
        Ok(Box::new(Self {
            rows: Box::new(once(Ok(header)).chain(rows)),
            converted: Cursor::default(),
        }))
    }
}

impl Read for AsCsv {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.converted.fill_buf()?.is_empty()
            && let Some(cells) = self.rows.next()
        {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(cells.map_err(io::Error::other)?)?;
            self.converted = Cursor::new(writer.into_inner().map_err(|it| it.into_error())?);
        }
        self.converted.read(buffer)
    }
}
