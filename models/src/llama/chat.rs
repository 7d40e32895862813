//! Puts a script into the model's own chat template, and tokenises it.
//!
//! The template is rendered with marks in place of the messages. Only what the template itself
//! wrote may become control tokens; the panel's words and the article are always plain text.

use minijinja::{Environment, ErrorKind, context};

use super::Token;
use super::weights::{Markup, Weights};
use crate::error::{Error, Result};
use crate::prompt::Script;

const SYSTEM_MARK: &str = "\u{e000}";
const USER_MARK: &str = "\u{e001}";

/// The tokens before and after the article.
pub(super) fn frame(weights: &Weights, script: &Script) -> Result<(Vec<Token>, Vec<Token>)> {
    let template = weights.chat_template().ok_or_else(|| {
        Error::Engine("the model has no chat template; use an instruction-tuned model".into())
    })?;
    let [opening, between, closing] =
        layout(&template, &weights.text_markers()).map_err(|reason| {
            Error::Engine(format!("cannot use the model's chat template: {reason}"))
        })?;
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

/// What the template writes before the system message, between it and the user's, and after that.
fn layout(template: &str, [bos_token, eos_token]: &[String; 2]) -> Result<[String; 3], String> {
    let mut jinja = Environment::new();
    jinja.set_trim_blocks(true);
    jinja.set_lstrip_blocks(true);
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_function("raise_exception", |message: String| {
        Err::<String, _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
    });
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

#[cfg(test)]
mod tests {
    use super::*;

    const TURNS: &str = "{{ bos_token }}{% for m in messages %}<{{ m.role }}>{{ m['content'].strip() }}\
                         {{ eos_token }}{% endfor %}{% if add_generation_prompt %}<bot>{% endif %}";

    fn parts(template: &str) -> Result<[String; 3], String> {
        layout(template, &["^".into(), "$".into()])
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
}
