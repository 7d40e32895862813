//! `tokenizer.json`, and which of llama.cpp's tokenizers behaves as it says.
//!
//! llama.cpp has a fixed set of tokenizers, and the wrong one gives other tokens without any
//! error. So every step in the file must be recognised, or the model is refused.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::fetch::error::ModelError;

#[derive(Deserialize)]
pub(super) struct Tokenizer {
    pub model: Pieces,
    #[serde(default)]
    pub added_tokens: Vec<AddedToken>,
    #[serde(default)]
    normalizer: Value,
    #[serde(default)]
    pre_tokenizer: Value,
    #[serde(default)]
    post_processor: Value,
}

#[derive(Deserialize)]
pub(super) struct Pieces {
    pub vocab: Vocab,
    pub merges: Option<Vec<Merge>>,
    pub unk_id: Option<u32>,
    pub unk_token: Option<String>,
    /// Older files leave it out.
    #[serde(rename = "type")]
    kind: Option<String>,
    continuing_subword_prefix: Option<String>,
    #[serde(default)]
    byte_fallback: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Vocab {
    Scored(Vec<(String, f32)>),
    Numbered(HashMap<String, u32>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Merge {
    Spaced(String),
    Pair(String, String),
}

#[derive(Deserialize)]
pub(super) struct AddedToken {
    pub id: u32,
    pub content: String,
    pub special: bool,
}

pub(super) enum Scheme<'a> {
    /// `splitter` is llama.cpp's name for the rule that cuts a text into words.
    ByteLevel {
        splitter: &'static str,
    },
    /// Merges over characters, with a token per byte for the rest, as in Llama 2.
    SentencePiece {
        space_first: bool,
    },
    /// `charsmap` is the normaliser's table, in Base64.
    Unigram {
        space_first: bool,
        charsmap: &'a str,
        squeeze_spaces: bool,
    },
    WordPiece {
        lowercase: bool,
        strip_accents: bool,
    },
}

/// How a cross-encoder is told where the second text of a pair starts.
#[derive(Clone, Copy)]
pub(super) struct PairFrame {
    /// The end tokens between the two.
    pub separators: u32,
    pub has_second_type: bool,
}

impl Tokenizer {
    pub fn scheme(&self) -> Result<Scheme<'_>, ModelError> {
        let (normalizers, splitters) = (steps(&self.normalizer), steps(&self.pre_tokenizer));
        let kind = self.model.kind.as_deref().unwrap_or(match self.model.vocab {
            Vocab::Scored(_) => "Unigram",
            Vocab::Numbered(_) if self.model.merges.is_some() => "BPE",
            Vocab::Numbered(_) => "WordPiece",
        });
        let marks_continuations = self.model.continuing_subword_prefix.as_deref() == Some("##");
        let scheme = match (kind, self.model.byte_fallback) {
            ("BPE", false) => byte_level(&normalizers, &splitters),
            ("BPE", true) => sentence_piece(&normalizers, &splitters),
            ("Unigram", false) => unigram(&normalizers, &splitters),
            ("WordPiece", _) if marks_continuations => word_piece(&normalizers, &splitters),
            _ => None,
        };
        scheme.ok_or_else(|| {
            let steps = [names(&normalizers), names(&splitters)].concat();
            ModelError::unsupported(
                format!("this {kind:?} tokenizer, whose steps are {steps:?}"),
                "the tokenizers of GPT-2, SmolLM, Qwen2, Llama 2 and 3, BERT, RoBERTa and XLM-R",
            )
        })
    }

    /// The tokens put before and after every text.
    pub fn frame(&self) -> [Option<&str>; 2] {
        let frame = steps(&self.post_processor).into_iter().find_map(|step| {
            let Some(template) = step["single"].as_array() else {
                return step.get("cls").map(|first| [first[0].as_str(), step["sep"][0].as_str()]);
            };
            let ends = [template.first()?, template.last()?];
            Some(ends.map(|end| end["SpecialToken"]["id"].as_str()))
        });
        frame.unwrap_or_default()
    }

    /// `None` unless a pair is framed as BERT or RoBERTa does it.
    pub fn pair_frame(&self) -> Option<PairFrame> {
        let frame = |separators, has_second_type| Some(PairFrame { separators, has_second_type });
        steps(&self.post_processor).into_iter().find_map(|step| match step["type"].as_str()? {
            "BertProcessing" => frame(1, true),
            "RobertaProcessing" => frame(2, false),
            _ => match &step["pair"].as_array()?[..] {
                [_, _, _, second, _] => frame(1, second["Sequence"]["type_id"] == 1),
                [_, _, _, _, second, _] if second["Sequence"]["type_id"] == 0 => frame(2, false),
                _ => None,
            },
        })
    }
}

fn byte_level<'a>(normalizers: &[&Value], splitters: &[&Value]) -> Option<Scheme<'a>> {
    let last = splitters.last().filter(|last| last["add_prefix_space"] != true)?;
    let first = splitters[0];
    let splitter = match (&names(splitters)[..], last["use_regex"] != false) {
        (["ByteLevel"], true) => "gpt-2",
        (["Digits", "ByteLevel"], true) if first["individual_digits"] == true => "smollm",
        (["Split", "ByteLevel"], false) => match first["pattern"]["Regex"].as_str()? {
            pattern if pattern == word_pattern(r"\p{N}") => "qwen2",
            pattern if pattern == word_pattern(r"\p{N}{1,3}") => "llama-bpe",
            _ => return None,
        },
        _ => return None,
    };
    // llama.cpp skips NFC, which changes nothing in text that is already composed.
    matches!(names(normalizers)[..], [] | ["NFC"]).then_some(Scheme::ByteLevel { splitter })
}

/// Qwen2 and Llama 3 cut words alike, but for how many digits stay together.
fn word_pattern(digits: &str) -> String {
    let words = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+";
    let marks_and_spaces = r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
    format!("{words}|{digits}|{marks_and_spaces}")
}

fn sentence_piece<'a>(normalizers: &[&Value], splitters: &[&Value]) -> Option<Scheme<'a>> {
    let space_first = match (&names(normalizers)[..], &names(splitters)[..]) {
        (["Prepend", "Replace"], []) => true,
        (["Replace"], []) => false,
        ([], ["Metaspace"]) => puts_space_first(splitters[0]),
        _ => return None,
    };
    Some(Scheme::SentencePiece { space_first })
}

fn unigram<'a>(normalizers: &[&'a Value], splitters: &[&Value]) -> Option<Scheme<'a>> {
    let (mut charsmap, mut squeeze_spaces) = (None, false);
    for step in normalizers {
        match step["type"].as_str()? {
            "Precompiled" => charsmap = step["precompiled_charsmap"].as_str(),
            "Replace" if step["pattern"]["Regex"] == " {2,}" => squeeze_spaces = true,
            "Strip" => {}
            _ => return None,
        }
    }
    match names(splitters)[..] {
        ["WhitespaceSplit", "Metaspace"] => squeeze_spaces = true,
        ["Metaspace"] => {}
        _ => return None,
    }
    let space_first = puts_space_first(splitters.last()?);
    // Without the table llama.cpp would not take tabs and line breaks for spaces.
    Some(Scheme::Unigram { space_first, charsmap: charsmap?, squeeze_spaces })
}

fn word_piece<'a>(normalizers: &[&Value], splitters: &[&Value]) -> Option<Scheme<'a>> {
    if names(normalizers) != ["BertNormalizer"] || names(splitters) != ["BertPreTokenizer"] {
        return None;
    }
    let lowercase = normalizers[0]["lowercase"] == true;
    let strip_accents = normalizers[0]["strip_accents"].as_bool().unwrap_or(lowercase);
    (normalizers[0]["handle_chinese_chars"] != false)
        .then_some(Scheme::WordPiece { lowercase, strip_accents })
}

fn puts_space_first(metaspace: &Value) -> bool {
    metaspace["add_prefix_space"] != false && metaspace["prepend_scheme"] != "never"
}

/// A stage of the pipeline as a flat list: it may be absent, one step, or a sequence.
fn steps(stage: &Value) -> Vec<&Value> {
    let lists = ["normalizers", "pretokenizers", "processors"];
    match lists.iter().find_map(|list| stage[list].as_array()) {
        Some(list) => list.iter().flat_map(steps).collect(),
        None if stage.is_null() => Vec::new(),
        None => vec![stage],
    }
}

fn names<'a>(steps: &[&'a Value]) -> Vec<&'a str> {
    steps.iter().map(|step| step["type"].as_str().unwrap_or_default()).collect()
}
