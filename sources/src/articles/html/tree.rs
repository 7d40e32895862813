//! HTML to a tree, with limits that are watched while it grows. A parser repairs what it reads, so
//! a small page can make a vast tree, and counting the tags beforehand says little.

use std::cell::{Cell, OnceCell};
use std::iter::successors;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use dom_query::{Document, NodeId, NodeRef};
use encoding_rs::Encoding;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use regex::Regex;

use crate::error::{ReadError, Result};

const MAX_TAGS: usize = 100_000;
/// Elements and the texts between them, with those that the parser adds.
const MAX_NODES: usize = 150_000;
/// Parsing takes time with the square of the depth. Browsers stop nesting here too.
const MAX_DEPTH: usize = 512;
/// The parser compares each attribute with all before it.
const MAX_ATTRIBUTES: usize = 1000;
/// The comparisons of a whole page.
const MAX_COMPARISONS: usize = 50 * MAX_ATTRIBUTES * MAX_ATTRIBUTES;
/// For a tag that is hidden from [`TAG`]: the time in which a page may give no token. A sound page
/// does that only in its inline pictures, for a few hundredths of a second.
const MAX_STALL: Duration = Duration::from_secs(3);
const STEP_BYTES: usize = 2048;
/// All that finding an article looks at.
const ATTRIBUTES: [&str; 18] = [
    "class",
    "id",
    "href",
    "src",
    "rel",
    "name",
    "property",
    "itemprop",
    "content",
    "type",
    "role",
    "style",
    "hidden",
    "title",
    "charset",
    "http-equiv",
    "aria-hidden",
    "aria-modal",
];
/// The parser copies each of these that is left open into every later paragraph. It keeps only
/// three that are alike.
const COPIED: [&str; 13] =
    ["b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"];

/// Scripts, styles and comments whole, since what they hold are no tags; then any tag.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?is)<script.*?(?:</script|\z)|<style.*?(?:</style|\z)|<!--.*?(?:-->|\z)|</?[a-z](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*"#;
    Regex::new(pattern).expect("the pattern is valid")
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[^\s/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S*))?"#).expect("the pattern is valid")
});

pub(super) struct Parsed {
    pub(super) document: Document,
    /// By a `meta` tag.
    pub(super) declared: Option<&'static Encoding>,
}

/// Stands between the tokenizer and the tree.
struct Watch {
    builder: TreeBuilder<NodeId, Document>,
    tags: Cell<usize>,
    has_moved: Cell<bool>,
    declared: OnceCell<&'static Encoding>,
}

impl Watch {
    fn is_too_large(&self) -> bool {
        self.tags.get() > MAX_TAGS || self.builder.sink.tree.len() > MAX_NODES
    }
}

impl TokenSink for Watch {
    type Handle = NodeId;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if self.is_too_large() || matches!(token, Token::ParseError(_) | Token::CommentToken(_)) {
            return TokenSinkResult::Continue;
        }
        self.has_moved.set(true);
        if let Token::TagToken(tag) = &mut token {
            self.tags.set(self.tags.get() + 1);
            let is_copied = COPIED.contains(&&*tag.name);
            tag.attrs.retain(|it| !is_copied && ATTRIBUTES.contains(&&*it.name.local));
            tag.attrs.shrink_to_fit();
        }
        let result = self.builder.process_token(token, line);
        self.builder.sink.errors.borrow_mut().clear();
        if let TokenSinkResult::EncodingIndicator(label) = &result
            && let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes())
        {
            // Had it been UTF-16, as some say, the tag could not have been read.
            let _ = self.declared.set(encoding.output_encoding());
        }
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

pub(super) fn parse(mut html: &str) -> Result<Parsed> {
    check_attributes(html)?;
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(Document::default(), options);
    let watch = Watch {
        builder,
        tags: Cell::new(0),
        has_moved: Cell::new(false),
        declared: OnceCell::new(),
    };
    let (tokenizer, queue) = (Tokenizer::new(watch, Default::default()), BufferQueue::default());
    let mut stalled = Duration::ZERO;
    while !html.is_empty() {
        let started = Instant::now();
        let (step, rest) = html.split_at(html.floor_char_boundary(STEP_BYTES));
        html = rest;
        queue.push_back(step.into());
        while !matches!(tokenizer.feed(&queue), TokenizerResult::Done) {}
        if !tokenizer.sink.has_moved.take() {
            stalled += started.elapsed();
        }
        let depth = successors(Some(tokenizer.sink.builder.sink.root()), NodeRef::last_child);
        if tokenizer.sink.is_too_large() || depth.count() > MAX_DEPTH {
            return Err(too_large());
        } else if stalled > MAX_STALL {
            return Err(too_many_attributes());
        }
    }
    tokenizer.end();
    let Watch { builder, declared, .. } = tokenizer.sink;
    if depths(&builder.sink).any(|(_, depth)| depth > MAX_DEPTH) {
        return Err(too_large());
    }
    Ok(Parsed { document: builder.sink, declared: declared.into_inner() })
}

/// Every node, with the number of those around it.
pub(super) fn depths(document: &Document) -> impl Iterator<Item = (NodeRef<'_>, usize)> {
    let mut waiting = vec![(document.root(), 0)];
    std::iter::from_fn(move || {
        let (node, depth) = waiting.pop()?;
        waiting.extend(node.children_it(false).map(|child| (child, depth + 1)));
        Some((node, depth))
    })
}

fn check_attributes(html: &str) -> Result<()> {
    let mut comparisons = 0;
    for tag in TAG.find_iter(html).map(|tag| tag.as_str()) {
        let start = tag.get(..6).unwrap_or_default().to_ascii_lowercase();
        let tag = match start.as_str() {
            _ if tag.len() < 2 * MAX_ATTRIBUTES || start.starts_with("<!--") => continue,
            "<scrip" | "<style" => tag.split('>').next().unwrap_or(tag),
            _ => tag,
        };
        let count = ATTRIBUTE.find_iter(tag).skip(1).take(MAX_ATTRIBUTES + 1).count();
        comparisons += count * count;
        if count > MAX_ATTRIBUTES || comparisons > MAX_COMPARISONS {
            return Err(too_many_attributes());
        }
    }
    Ok(())
}

fn too_large() -> ReadError {
    ReadError::new(format!(
        "the page is over the limit of {MAX_TAGS} tags, or of {MAX_DEPTH} inside each other; save \
         the article's text"
    ))
}

fn too_many_attributes() -> ReadError {
    ReadError::new(format!(
        "the page is over the limit of {MAX_ATTRIBUTES} attributes on a tag, or has many tags with \
         nearly that; save the article's text"
    ))
}
