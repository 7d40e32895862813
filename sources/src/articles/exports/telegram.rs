//! Telegram Desktop's `messages.html`. Its `result.json` is read as any other JSON.

use dom_query::Document;

use crate::articles::records::{Record, Records};
use crate::error::Result;

const MESSAGES: &str = ".page_body > .history > .message";

pub(in crate::articles) fn is_telegram(page: &Document) -> bool {
    page.select_single(MESSAGES).exists()
}

pub(in crate::articles) fn read(page: &Document, records: &mut Records) -> Result<()> {
    let mut source = String::new();
    for message in page.select(&format!("{MESSAGES}.default > .body")).iter() {
        let parts = message.children();
        // A run of messages names its sender once.
        if let Some(sender) = parts.filter(".from_name").nodes().first() {
            source = newsjury_text::first_characters(sender.immediate_text().trim(), 200).into();
        }
        let text = message.select_single(".text").formatted_text().trim().to_owned();
        let id = message.parent().attr_or("id", "").trim_start_matches("message").to_owned();
        let date = parts.filter(".date").attr_or("title", "").into();
        if !text.is_empty() {
            records.add(Record { id, text, source: source.clone(), date, ..Record::default() })?;
        }
    }
    Ok(())
}
