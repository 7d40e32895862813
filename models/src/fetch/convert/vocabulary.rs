//! The tokens, their roles and the chat template, as GGUF metadata.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use super::config::Config;
use super::gguf::Gguf;
use super::read_json;
use super::tokenizer::{Merge, Scheme, Tokenizer, Vocab};
use crate::fetch::error::{At, ModelError};
use crate::fetch::files::{CHAT_TEMPLATE, TOKENIZER, TOKENIZER_CONFIG};

/// With llama.cpp's numbers.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Normal = 1,
    Unknown = 2,
    /// Never made from plain text, so an article cannot spell one.
    Control = 3,
    Added = 4,
    Unused = 5,
    Byte = 6,
}

struct Token {
    text: String,
    score: f32,
    role: Role,
}

pub(super) fn describe(folder: &Path, config: &Config, gguf: &mut Gguf) -> Result<(), ModelError> {
    let (path, settings) = (folder.join(TOKENIZER), folder.join(TOKENIZER_CONFIG));
    let tokenizer: Tokenizer = read_json(&path)?;
    let settings: Value = if settings.exists() { read_json(&settings)? } else { Value::Null };
    let scheme = tokenizer.scheme()?;
    let damaged = |fault: String| ModelError::damaged(&path, fault);

    let mut tokens =
        tokens(&tokenizer, config.vocab_size + config.second_tokens()).map_err(damaged)?;
    describe_special_tokens(&tokenizer, &settings, config, &mut tokens, gguf);
    describe_scheme(&scheme, &tokenizer, &mut tokens, gguf).map_err(damaged)?;
    let texts: Vec<&str> = tokens.iter().map(|token| token.text.as_str()).collect();
    let mut seen = HashSet::new();
    // llama.cpp aborts on a repeated token, and ends each at its first NUL.
    if let Some(text) = texts.iter().find(|text| !seen.insert(text.split('\0').next())) {
        return Err(damaged(format!("the token {text:?} is there twice")));
    }
    gguf.set("tokenizer.ggml.tokens", texts);
    gguf.set("tokenizer.ggml.token_type", Vec::from_iter(tokens.iter().map(|t| t.role as i32)));
    if let Some(template) = chat_template(folder, &settings)? {
        gguf.set("tokenizer.chat_template", template.as_str());
    }
    Ok(())
}

/// One token for each row of the embedding table, which often has spare rows.
fn tokens(tokenizer: &Tokenizer, rows: u32) -> Result<Vec<Token>, String> {
    // No text can match a name with a space in it: every scheme respells spaces first.
    let spare = |id| Token { text: format!("[spare {id}]"), score: 0.0, role: Role::Unused };
    let mut tokens: Vec<Token> = (0..rows).map(spare).collect();
    let mut put = |id: u32, text: &str, score: f32, role: Role| {
        let place = tokens.get_mut(id as usize).ok_or_else(|| {
            format!("token {id} is beyond the {rows} that config.json gives the model")
        })?;
        *place = Token { text: text.to_owned(), score, role };
        Ok::<(), String>(())
    };
    match &tokenizer.model.vocab {
        Vocab::Scored(pieces) => ((0..).zip(pieces))
            .try_for_each(|(id, (text, score))| put(id, text, *score, Role::Normal))?,
        Vocab::Numbered(pieces) => {
            pieces.iter().try_for_each(|(text, &id)| put(id, text, 0.0, Role::Normal))?;
        }
    }
    for added in &tokenizer.added_tokens {
        let role = if added.special { Role::Control } else { Role::Added };
        put(added.id, &added.content, 0.0, role)?;
    }
    Ok(tokens)
}

fn describe_special_tokens(
    tokenizer: &Tokenizer,
    settings: &Value,
    config: &Config,
    tokens: &mut [Token],
    gguf: &mut Gguf,
) {
    let id = |text: Option<&str>| tokens.iter().position(|token| Some(&*token.text) == text);
    let named = |key: &str| id(settings[key].as_str().or(settings[key]["content"].as_str()));
    let numbered = |ids: &Value| usize::deserialize(ids.get(0).unwrap_or(ids)).ok();
    let [first, last] = tokenizer.frame().map(id);
    let end = last.or(named("eos_token")).or(numbered(&config.eos_token_id));
    let start = first.or(named("bos_token")).or(numbered(&config.bos_token_id)).or(end);
    let unknown = tokenizer.model.unk_id.map(|id| id as usize);
    let unknown = unknown.or(id(tokenizer.model.unk_token.as_deref()));
    let special = [
        ("bos", start, Role::Control),
        ("eos", end, Role::Control),
        // GGUF's spelling.
        ("seperator", last, Role::Control),
        ("padding", named("pad_token"), Role::Control),
        ("unknown", unknown, Role::Unknown),
    ];
    for (name, id, role) in special {
        if let Some(id) = id.filter(|&id| id < tokens.len()) {
            tokens[id].role = role;
            gguf.set(&format!("tokenizer.ggml.{name}_token_id"), id as u32);
        }
    }
    gguf.set("tokenizer.ggml.add_bos_token", first.is_some());
    gguf.set("tokenizer.ggml.add_eos_token", last.is_some());
}

fn describe_scheme(
    scheme: &Scheme,
    tokenizer: &Tokenizer,
    tokens: &mut [Token],
    gguf: &mut Gguf,
) -> Result<(), String> {
    let merges = tokenizer.model.merges.iter().flatten().map(|merge| match merge {
        Merge::Spaced(both) => both.clone(),
        Merge::Pair(left, right) => format!("{left} {right}"),
    });
    let merges: Vec<String> = merges.collect();
    let mut describe_scored = |model: &str, space_first: bool, tokens: &[Token]| {
        gguf.set("tokenizer.ggml.model", model);
        gguf.set("tokenizer.ggml.add_space_prefix", space_first);
        gguf.set("tokenizer.ggml.scores", Vec::from_iter(tokens.iter().map(|token| token.score)));
    };
    match *scheme {
        Scheme::ByteLevel { splitter } => {
            gguf.set("tokenizer.ggml.model", "gpt2");
            gguf.set("tokenizer.ggml.pre", splitter);
            gguf.set("tokenizer.ggml.merges", Vec::from_iter(merges.iter().map(String::as_str)));
        }
        Scheme::SentencePiece { space_first } => {
            score_by_merges(tokens, &merges)?;
            describe_scored("llama", space_first, tokens);
        }
        Scheme::Unigram { space_first, charsmap, squeeze_spaces } => {
            describe_scored("t5", space_first, tokens);
            gguf.set("tokenizer.ggml.remove_extra_whitespaces", squeeze_spaces);
            let table = BASE64_STANDARD.decode(charsmap).map_err(|error| error.to_string())?;
            gguf.set("tokenizer.ggml.precompiled_charsmap", table);
        }
        Scheme::WordPiece { lowercase, strip_accents } => {
            // WordPiece marks the pieces that continue a word, and llama.cpp those that start one.
            for token in tokens.iter_mut().filter(|token| token.role == Role::Normal) {
                let continuation = token.text.strip_prefix("##").filter(|rest| !rest.is_empty());
                token.text = continuation.map_or_else(|| format!("▁{}", token.text), str::to_owned);
            }
            gguf.set("tokenizer.ggml.model", "bert");
            gguf.set("tokenizer.ggml.normalizer.lowercase", lowercase);
            gguf.set("tokenizer.ggml.normalizer.strip_accents", strip_accents);
        }
    }
    Ok(())
}

/// llama.cpp joins first the pair whose token scores highest: score = −(rank of its first merge).
fn score_by_merges(tokens: &mut [Token], merges: &[String]) -> Result<(), String> {
    let joined = merges.iter().enumerate().rev().map(|(rank, pair)| (pair.replace(' ', ""), rank));
    let ranks: HashMap<String, usize> = joined.collect();
    let mut bytes: HashSet<String> = (0..=u8::MAX).map(|byte| format!("<0x{byte:02X}>")).collect();
    for token in tokens {
        token.score = -(ranks.get(&token.text).copied().unwrap_or(merges.len()) as f32);
        if bytes.remove(&token.text) {
            token.role = Role::Byte;
        }
    }
    // llama.cpp would abort at the first text with such a byte.
    bytes.iter().min().map_or(Ok(()), |byte| Err(format!("there is no token for the byte {byte}")))
}

fn chat_template(folder: &Path, settings: &Value) -> Result<Option<String>, ModelError> {
    let file = folder.join(CHAT_TEMPLATE);
    if file.exists() {
        return fs::read_to_string(&file).at(&file).map(Some);
    }
    let inline = &settings["chat_template"];
    let default = inline.as_array().and_then(|all| all.iter().find(|t| t["name"] == "default"));
    Ok(default.map_or(inline, |named| &named["template"]).as_str().map(str::to_owned))
}
