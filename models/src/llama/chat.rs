//! Puts a script into the model's own chat template, and tokenises it.
//!
//! The template is rendered with marks in place of the messages. Only what the template itself
//! wrote may become control tokens; the panel's words and the article are always plain text.

use std::fmt::Write;

use minijinja::{Environment, ErrorKind, Value, context};
use regex::Regex;

use super::weights::{Gguf, Markup, Weights};
use super::{Token, raw};
use crate::error::{Error, Result};
use crate::prompt::{Script, TODAY};
use crate::thoughts;

const SYSTEM_MARK: &str = "\u{e000}";
const USER_MARK: &str = "\u{e001}";

/// The tokens before and after the article. Where the model is to answer, any thought that the
/// template opens is closed. States are read inside it, where probes have been fitted.
pub(super) fn frame(
    weights: &Weights,
    script: &Script,
    is_to_answer: bool,
) -> Result<(Vec<Token>, Vec<Token>)> {
    let template = weights.chat_template().ok_or_else(|| {
        Error::Engine(format!(
            "this {} model has no chat template; use an instruction-tuned model, or a BERT or \
             XLM-R encoder",
            weights.architecture()
        ))
    })?;
    let [opening, between, mut closing] =
        layout(&template, &weights.text_markers()).map_err(|reason| {
            Error::Engine(format!("cannot use the model's chat template: {reason}"))
        })?;
    if is_to_answer {
        closing += &thoughts::skip(&closing);
    }
    let markup = |text: &str| weights.tokenize(text, Markup::Obeyed);
    let text = |text: &str| weights.tokenize(text, Markup::Text);
    let mut head =
        [markup(&opening), text(&script.system), markup(&between), text(&script.before)].concat();
    let (opener, _) = weights.enclosing_tokens();
    if !head.starts_with(&opener) {
        head.splice(..0, opener);
    }
    Ok((head, [text(&script.after), markup(&closing), text(&script.reply)].concat()))
}

/// Names a model in the keys of its answers. A cache may hold some that were read inside a thought.
pub(super) fn answerer(gguf: &Gguf) -> String {
    let template = raw::stored_chat_template(&gguf.path).unwrap_or_default();
    let closing = layout(&template, &Default::default()).map(|[.., closing]| closing);
    gguf.fingerprint.clone() + &thoughts::skip(&closing.unwrap_or_default())
}

/// What the template writes before the system message, between it and the user's, and after that.
///
/// A template gets what transformers adds to Jinja only if it cannot do without. Some write a date
/// wherever they find a clock, which would move their prompts from under users' probes.
fn layout(template: &str, markers: &[String; 2]) -> Result<[String; 3], String> {
    let mut jinja = Environment::new();
    jinja.set_trim_blocks(true);
    jinja.set_lstrip_blocks(true);
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_function("raise_exception", |message: String| {
        Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
    });
    render(&jinja, template, markers).or_else(|_| {
        jinja.add_function("strftime_now", strftime_now);
        // In Python's Jinja, what is undefined has the length 0.
        jinja.add_filter("length", |value: Value| value.len().unwrap_or(0));
        render(&jinja, &without_generation_blocks(template), markers)
    })
}

fn render(
    jinja: &Environment,
    template: &str,
    [bos_token, eos_token]: &[String; 2],
) -> Result<[String; 3], String> {
    let render = |messages: &[(&str, &str)]| {
        let messages: Vec<_> =
            messages.iter().map(|(role, content)| context! { role, content }).collect();
        let values = context! {
            messages, bos_token, eos_token, add_generation_prompt => true, enable_thinking => false
        };
        let rendered = jinja.render_str(template, values).map_err(|error| error.to_string())?;
        let parts = rendered.split_once(SYSTEM_MARK).and_then(|(opening, rest)| {
            rest.split_once(USER_MARK).map(|(between, closing)| [opening, between, closing])
        });
        parts.map(|parts| parts.map(String::from)).ok_or_else(|| "it drops a message".to_owned())
    };
    // Some templates have no system role.
    render(&[("system", SYSTEM_MARK), ("user", USER_MARK)])
        .or_else(|_| render(&[("user", &format!("{SYSTEM_MARK}\n\n{USER_MARK}"))]))
}

fn strftime_now(format: &str) -> Result<String, minijinja::Error> {
    let mut date = String::new();
    write!(date, "{}", TODAY.format(format)).map_err(|_| {
        minijinja::Error::new(ErrorKind::InvalidOperation, format!("{format:?} is no date format"))
    })?;
    Ok(date)
}

/// They only mark the assistant's words for training. An `if` treats white space as they do.
fn without_generation_blocks(template: &str) -> String {
    let tag = Regex::new(r"(\{%[-+]?\s*)(end)?generation(\s*[-+]?%\})").expect("it is valid");
    let plain = |tag: &regex::Captures| {
        format!("{}{}{}", &tag[1], if tag.get(2).is_some() { "endif" } else { "if true" }, &tag[3])
    };
    tag.replace_all(template, plain).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURNS: &str = "{{ bos_token }}{% for m in messages %}<{{ m.role }}>{{ m['content'].strip() }}\
                         {{ eos_token }}{% endfor %}{% if add_generation_prompt %}<bot>{% endif %}";

    fn parts(template: &str) -> Result<[String; 3], String> {
        layout(template, &["^".into(), "$".into()])
    }

    /// What `start` writes in front of the turns.
    fn written(start: &str) -> String {
        parts(&format!("{start}{TURNS}")).unwrap()[0].replace("^<system>", "")
    }

    #[test]
    fn the_template_decides_the_layout() {
        assert_eq!(parts(TURNS).unwrap(), ["^<system>", "$<user>", "$<bot>"]);
    }

    #[test]
    fn without_a_system_role_the_persona_joins_the_message() {
        let strict = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}";
        assert_eq!(parts(&format!("{strict}{TURNS}")).unwrap(), ["^<user>", "\n\n", "$<bot>"]);
    }

    #[test]
    fn a_template_that_loses_the_article_is_refused() {
        assert_eq!(parts("hello").unwrap_err(), "it drops a message");
    }

    #[test]
    fn what_transformers_adds_to_jinja_is_understood() {
        for (start, expected) in [
            ("a {%- generation -%} b\n  {% endgeneration %}\nc", "ab\nc"),
            (
                "{% for n in [1, 2, 3] %}{% if n == 2 %}{% break %}{% endif %}{{ n }}{% endfor %}",
                "1",
            ),
            (
                "{% for n in [1, 2] %}{% if n == 1 %}{% continue %}{% endif %}{{ n }}{% endfor %}",
                "2",
            ),
            (
                "{{ strftime_now('%Y-%m-%d, %A %-d %B, %H:%M') }}",
                "2024-07-26, Friday 26 July, 00:00",
            ),
            ("{{ tools | length }} {{ messages | length }}", "0 2"),
        ] {
            assert_eq!(written(start), expected);
        }
        assert!(parts("{{ strftime_now('%!') }}").unwrap_err().contains("no date format"));
    }

    #[test]
    fn only_a_model_whose_thought_is_closed_has_its_answers_cached_apart() {
        let name = |template: &str| {
            // A GGUF of version 3 with no tensors and one value, of type 8: a string.
            let string =
                |text: &str| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
            let start = [&b"GGUF\x03\0\0\0"[..], &[0; 8], &1_u64.to_le_bytes()].concat();
            let value = [string("tokenizer.chat_template"), vec![8, 0, 0, 0], string(template)];
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, [start, value.concat(), vec![0; 32]].concat()).unwrap();
            answerer(&Gguf { path: file.path().into(), fingerprint: "f".into() })
        };
        assert_eq!([name(TURNS), name(&format!("{TURNS}<think>"))], ["f", "f</think>"]);
    }

    #[test]
    fn a_template_that_renders_without_them_keeps_its_prompt() {
        let dated = "{% if strftime_now is defined %}{{ strftime_now('%Y') }}{% endif %}";
        assert_eq!(written(dated), "");
        assert_eq!(written("{{ '{% generation %}' }}"), "{% generation %}");
    }
}
