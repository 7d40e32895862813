//! From a server's completion to an answer, or to what is wrong with it.

use serde::Deserialize;
use serde_json::Value;

use super::request::{Form, Question};
use crate::thoughts;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum Flaw {
    #[error("the reply is empty")]
    Empty,
    #[error("the reply was cut off")]
    CutOff,
    #[error("the reply is none of those allowed")]
    OffList,
    #[error("the server has stopped giving log-probabilities; --readout answer-json needs none")]
    NoProbabilities,
}

#[derive(Default, Deserialize)]
pub(super) struct Completion {
    choices: [Choice; 1],
    #[serde(default)]
    usage: Value,
    #[serde(default)]
    system_fingerprint: Value,
}

#[derive(Default, Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
    logprobs: Option<Logprobs>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    /// A string, or from Mistral a list of chunks, each of text or of thinking.
    content: Value,
    /// Servers that take a model's thoughts out of the content put them in one of these.
    reasoning: Option<String>,
    reasoning_content: Option<String>,
}

#[derive(Deserialize)]
struct Logprobs {
    content: Option<Vec<Position>>,
}

#[derive(Deserialize)]
struct Position {
    token: String,
    top_logprobs: Option<Vec<Candidate>>,
}

#[derive(Deserialize)]
struct Candidate {
    token: String,
    /// JSON has no minus infinity, so some write null.
    logprob: Option<f64>,
}

impl Completion {
    /// The reply that a refusal stands for, if it is OpenAI's way to say that one was cut off.
    pub fn behind(refusal: &str) -> Option<Self> {
        let choice = Choice { finish_reason: Some("length".into()), ..Choice::default() };
        let cut_off = Self { choices: [choice], ..Self::default() };
        refusal.contains("Could not finish the message because max_tokens").then_some(cut_off)
    }

    pub fn is_ollamas(&self) -> bool {
        self.system_fingerprint == "fp_ollama"
    }

    pub fn prompt_tokens(&self) -> Option<usize> {
        self.count("prompt_tokens")
    }

    pub fn total_tokens(&self) -> Option<usize> {
        self.count("total_tokens")
    }

    fn count(&self, name: &str) -> Option<usize> {
        Some(u32::try_from(self.usage[name].as_u64()?).ok()? as usize)
    }

    fn chunks(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let chunks = self.choices[0].message.content.as_array().into_iter().flatten();
        chunks.filter(move |chunk| chunk["type"] == kind)
    }

    fn content(&self) -> String {
        let texts = self.chunks("text").map(|chunk| &chunk["text"]);
        let pieces = texts.chain([&self.choices[0].message.content]).filter_map(Value::as_str);
        pieces.collect::<String>().trim().to_owned()
    }

    pub fn shows_thinking(&self) -> bool {
        let Message { reasoning, reasoning_content, .. } = &self.choices[0].message;
        let hidden = self.usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
        thoughts::opens(&self.content())
            || self.chunks("thinking").next().is_some()
            || hidden.is_some_and(|tokens| tokens > 0)
            || [reasoning, reasoning_content].into_iter().flatten().any(|it| !it.trim().is_empty())
    }

    fn is_cut_off(&self) -> bool {
        // Mistral gives the latter at the end of the model's context.
        matches!(self.choices[0].finish_reason.as_deref(), Some("length" | "model_length"))
    }

    /// Thoughts that a server hides show only in that they leave no room for a word.
    pub fn hints_at_thinking(&self) -> bool {
        self.shows_thinking() || (self.is_cut_off() && self.content().is_empty())
    }

    pub fn answer(&self, question: &Question) -> Result<Value, Flaw> {
        match &question.form {
            Form::Digits(style) => {
                self.digits(&question.script.reply, style.is_prefilled).map(Value::from)
            }
            Form::Json { accept, .. } => accept(&self.json()?).ok_or(Flaw::OffList),
        }
    }

    /// Only a reply that is one JSON value counts, after any thoughts and inside any code fence.
    fn json(&self) -> Result<Value, Flaw> {
        let parse = |text: &str| {
            let text = text.trim();
            let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
            serde_json::from_str(fenced.map_or(text, |code| code.trim_start_matches("json"))).ok()
        };
        match self.content().as_str() {
            _ if self.is_cut_off() => Err(Flaw::CutOff),
            "" => Err(Flaw::Empty),
            text => (parse(text).or_else(|| parse(thoughts::after(text)?))).ok_or(Flaw::OffList),
        }
    }

    /// The digits' probabilities at the first token that is not a thought, space, or `opening`.
    fn digits(&self, opening: &str, is_prefilled: bool) -> Result<Vec<f64>, Flaw> {
        let logprobs = self.choices[0].logprobs.as_ref();
        let mut positions = logprobs.and_then(|it| it.content.as_deref()).unwrap_or_default();
        if positions.is_empty() {
            return Err(match self.content().as_str() {
                "" if self.is_cut_off() => Flaw::CutOff,
                "" => Flaw::Empty,
                _ => Flaw::NoProbabilities,
            });
        }
        let mut written = String::new();
        let end_of_thought = positions.iter().position(|position| {
            written.push_str(&position.token);
            thoughts::after(&written).is_some()
        });
        match end_of_thought {
            Some(last) => positions = &positions[last + 1..],
            None if self.shows_thinking() || thoughts::opens(&written) => {
                return Err(Flaw::CutOff);
            }
            None => {}
        }
        written.clear();
        let start = positions.iter().position(|position| {
            written.extend(position.token.chars().filter(|&c| !c.is_whitespace() && c != '*'));
            !opening.starts_with(&written)
        });
        let positions = &positions[start.ok_or(Flaw::Empty)?..];
        let candidates = positions[0].top_logprobs.as_deref().unwrap_or_default();
        if candidates.is_empty() {
            return Err(Flaw::NoProbabilities);
        }
        let mut digits = vec![0.0; 10];
        for Candidate { token, logprob } in candidates {
            if let ([digit @ b'0'..=b'9'], Some(logprob)) = (token.trim().as_bytes(), logprob) {
                digits[usize::from(digit - b'0')] += logprob.min(0.0).exp();
            }
        }
        // A started reply is read as a local model's is. A free one must be the digit itself.
        let answer: String = positions.iter().map(|position| position.token.as_str()).collect();
        let is_answer = is_prefilled || starts_with_lone_digit(answer.trim_start());
        (is_answer && digits.iter().any(|&p| p > 0.0)).then_some(digits).ok_or(Flaw::OffList)
    }
}

/// Not `10` or `0.5`, nor the `0` of "0 means calm".
fn starts_with_lone_digit(text: &str) -> bool {
    match text.as_bytes() {
        [_, b'0'..=b'9', ..] | [_, b'.' | b',' | b'-', b'0'..=b'9', ..] => false,
        [_, b' ', next, ..] if next.is_ascii_lowercase() => false,
        bytes => bytes.first().is_some_and(u8::is_ascii_digit),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each token has half the probability, and the digit 9 a quarter.
    fn completion(tokens: &[&str], finish_reason: &str) -> Completion {
        let position = |token: &&str| {
            let top = [(*token, 0.5_f64), ("9", 0.25)]
                .map(|(token, p)| json!({ "token": token, "logprob": p.ln() }));
            json!({ "token": token, "top_logprobs": top })
        };
        let logprobs = json!({ "content": tokens.iter().map(position).collect::<Vec<_>>() });
        let message = json!({ "content": tokens.concat() });
        let choice =
            json!({ "message": message, "finish_reason": finish_reason, "logprobs": logprobs });
        serde_json::from_value(json!({ "choices": [choice] })).unwrap()
    }

    #[test]
    fn the_digit_is_found_after_an_opening_or_a_thought() {
        for tokens in [
            &["3"][..],
            &[" ", "3", "."],
            &["**", "Rat", "ing", ":**", " 3"],
            &["<think>", "7", "</", "think>", "\n", "3"],
        ] {
            let digits = completion(tokens, "stop").digits("Rating: ", false).unwrap();
            assert!((digits[3] - 0.5).abs() + (digits[9] - 0.25).abs() + digits[7] < 1e-9);
        }
    }

    #[test]
    fn other_numbers_and_unfinished_thoughts_are_no_digit() {
        for (tokens, flaw) in [
            (&["1", "0"][..], Flaw::OffList),
            (&["0", ".", "5"], Flaw::OffList),
            (&["0", " means"], Flaw::OffList),
            (&["From", " ", "0"], Flaw::OffList),
            (&["<think>", "7"], Flaw::CutOff),
            (&["\n"], Flaw::Empty),
        ] {
            assert_eq!(completion(tokens, "length").digits("Rating: ", false), Err(flaw));
        }
    }

    #[test]
    fn json_counts_only_where_it_is_the_whole_finished_reply() {
        let json = |text, finish_reason| completion(&[text], finish_reason).json();
        for text in [
            "[1]",
            "```json\n[1]\n```",
            "<think>[2]</think> [1]",
            "[2]</think>[1]",
            "[THINK][2][/THINK][1]",
        ] {
            assert_eq!(json(text, "stop"), Ok(json!([1])));
        }
        assert_eq!(json("<think>[2]", "stop"), Err(Flaw::OffList));
        assert_eq!(json("Not [1] but [2]", "stop"), Err(Flaw::OffList));
        assert_eq!(json("1", "length"), Err(Flaw::CutOff));
    }
}
