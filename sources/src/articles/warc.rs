//! WARC, in which crawlers keep pages, and WET, in which Common Crawl keeps their text.
//!
//! A record is HTTP's headers and a counted body, so `httparse` reads it. The `warc` crate bounds
//! no header, and takes a file that is cut short inside one for a whole file.

use std::io::{self, BufRead, Read};

use encoding_rs::Encoding;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use httparse::{EMPTY_HEADER, ParserConfig, Response, Status};

use super::html;
use super::records::{Record, Records};
use super::source::Source;
use crate::error::{ReadError, Result};
use crate::lines::{MAX_ROW_BYTES, over_the_limit};

const MAX_HEAD_BYTES: u64 = 256_000;
const CUT: &str = "the crawler kept only the start of the page";

/// The first line, and the headers under it with their names in lower case.
struct Head(String, Vec<(String, String)>);

/// Returns how many responses were no pages, but pictures, redirects and the like.
pub(super) fn read(source: &Source, records: &mut Records) -> Result<usize> {
    let (mut text, mut others) = (source.text()?, 0);
    for number in 1.. {
        let damaged = |cause: &str| ReadError::damaged("WARC", format!("record {number} {cause}"));
        while text.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            text.consume(1);
        }
        if records.is_full() || text.fill_buf()?.is_empty() {
            break;
        }
        let head = Head::read(&mut text)?.filter(|head| head.0.starts_with("WARC/"));
        let head = head.ok_or_else(|| damaged("has no header"))?;
        let length = head.get("content-length").parse().map_err(|_| damaged("has no length"))?;
        let mut block = text.by_ref().take(length);
        let record = page(&head, &mut block, source.encoding)?;
        io::copy(&mut block, &mut io::sink())?;
        if block.limit() > 0 {
            return Err(damaged("ends early"));
        }
        match record {
            Some(record) => records.add(record)?,
            None => others += usize::from(head.get("warc-type") == "response"),
        }
    }
    Ok(others)
}

/// `encoding` is for pages that declare none.
fn page(
    warc: &Head,
    block: &mut impl BufRead,
    encoding: Option<&'static Encoding>,
) -> Result<Option<Record>> {
    let response = match warc.get("warc-type") {
        "response" => match Head::read(block)? {
            Some(http) if http.0.split(' ').nth(1).map(str::trim) == Some("200") => Some(http),
            _ => return Ok(None),
        },
        "resource" | "conversion" => None,
        _ => return Ok(None),
    };
    let http = response.as_ref().unwrap_or(warc);
    let content_type = http.get("content-type").to_lowercase();
    let is_text = warc.get("warc-type") == "conversion" && content_type.starts_with("text/plain");
    if !is_text && !content_type.contains("html") {
        return Ok(None);
    }
    let url = warc.get("warc-target-uri").trim_matches(['<', '>']);
    let stored = bounded(block)?;
    let read = || {
        if !warc.get("warc-truncated").is_empty() {
            return Err(ReadError::new(CUT));
        }
        let body = unpacked(stored, http)?;
        if !is_text {
            return html::article(html::document(&body, &content_type, encoding)?, url);
        }
        // Its first line is the page's title.
        let whole = String::from_utf8_lossy(&body);
        let (title, text) = whole.trim().split_once('\n').unwrap_or(("", &whole));
        Ok(Record { title: title.trim().into(), text: text.trim().into(), ..Record::default() })
    };
    let mut record = read().unwrap_or_else(|error| Record::default().unread(error));
    record.id = warc.get("warc-record-id").trim_matches(['<', '>']).to_owned();
    record.url = url.to_owned();
    if record.date.is_empty() {
        record.date = warc.get("warc-date").to_owned();
    }
    Ok(Some(record))
}

/// Crawlers keep a body as it was sent. Some unpack it, and leave the headers as they were.
fn unpacked(mut body: Vec<u8>, http: &Head) -> Result<Vec<u8>> {
    let is_packed = |body: &[u8]| !body.trim_ascii_start().starts_with(b"<");
    if body.len() <= MAX_ROW_BYTES {
        if http.get("transfer-encoding").eq_ignore_ascii_case("chunked") && is_packed(&body) {
            body = unchunked(&body).ok_or_else(|| ReadError::new(CUT))?;
        }
        body = match http.get("content-encoding").to_lowercase().as_str() {
            _ if !is_packed(&body) => body,
            "" | "identity" | "none" => body,
            "gzip" | "x-gzip" => bounded(MultiGzDecoder::new(&*body))?,
            "deflate" => bounded(ZlibDecoder::new(&*body))?,
            "br" => bounded(brotli_decompressor::Decompressor::new(&*body, 4096))?,
            _ => return Err(ReadError::new("the page is packed in a rare way")),
        };
    }
    match body.len() <= MAX_ROW_BYTES {
        true => Ok(body),
        false => Err(ReadError::new(over_the_limit())),
    }
}

/// Stops just past the limit.
fn bounded(bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(MAX_ROW_BYTES as u64 + 1).read_to_end(&mut start)?;
    Ok(start)
}

fn unchunked(mut chunks: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let Ok(Status::Complete((start, size))) = httparse::parse_chunk_size(chunks) else {
            return None;
        };
        if size == 0 {
            return Some(body);
        }
        let (chunk, rest) = chunks[start..].split_at_checked(size.try_into().ok()?)?;
        body.extend_from_slice(chunk);
        chunks = rest.strip_prefix(b"\r\n")?;
    }
}

impl Head {
    /// `None` if it is malformed, cut short or over the limit.
    fn read(bytes: &mut impl BufRead) -> io::Result<Option<Self>> {
        // The library knows no other first line.
        let (mut first, mut rest) = (Vec::new(), b"HTTP/1.1 200 OK\r\n".to_vec());
        let (mut bytes, mut lines) = (bytes.take(MAX_HEAD_BYTES), 0);
        bytes.read_until(b'\n', &mut first)?;
        while bytes.read_until(b'\n', &mut rest)? > 2 {
            lines += 1;
        }
        let mut headers = vec![EMPTY_HEADER; lines];
        let (mut parser, mut parsed) = (ParserConfig::default(), Response::new(&mut headers));
        parser.ignore_invalid_headers_in_responses(true);
        let Ok(Status::Complete(_)) = parser.parse_response(&mut parsed, &rest) else {
            return Ok(None);
        };
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        let headers = parsed.headers.iter().map(|it| (it.name.to_lowercase(), text(it.value)));
        Ok(Some(Self(text(&first), headers.collect())))
    }

    fn get(&self, name: &str) -> &str {
        self.1.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }
}
