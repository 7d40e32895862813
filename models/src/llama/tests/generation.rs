//! Generation, on SmolLM2-135M.

use crate::error::Result;
use crate::fetch::Model;
use crate::llama::capacity::{Capacity, Work};
use crate::llama::passes::{Continuation, Unfinished};
use crate::llama::sampler::Ending;
use crate::llama::session::Session;
use crate::llama::weights::Markup;

const SYSTEM: &str = "<|im_start|>system\nYou are brief.<|im_end|>\n<|im_start|>user\n";
const ANY_TEXT: &str = "root ::= .+";

fn session(threads: usize) -> Session {
    let weights = Model::fetch("smollm2-135m").unwrap().gguf().load().unwrap();
    let mut session = Session::new(weights, Capacity::new(Work::Writing, 128, 1)).unwrap();
    session.set_threads(threads);
    session
}

fn ask(
    session: &mut Session,
    question: &str,
    grammar: &str,
    max_tokens: usize,
) -> Result<Continuation> {
    let rest = format!("{question}<|im_end|>\n<|im_start|>assistant\n");
    let [fixed, rest] = [SYSTEM, &rest].map(|text| session.weights.tokenize(text, Markup::Obeyed));
    session.generate(&Unfinished { fixed: &fixed, rest: &rest, grammar, max_tokens })
}

#[test]
fn a_reply_ends_by_the_model_by_the_grammar_or_at_the_limit() {
    let (mut session, question) = (session(1), "What is the capital of France?");
    let free = ask(&mut session, question, ANY_TEXT, 40).unwrap();
    assert!(free.ending == Ending::Complete && free.text.ends_with("Paris."), "{free:?}");

    let cut = ask(&mut session, question, ANY_TEXT, 2).unwrap();
    assert_eq!(cut, Continuation { text: "The capital".into(), ending: Ending::Limit });

    // Complete with its last token, and so not cut off.
    let exact = ask(&mut session, question, r#"root ::= "The capital""#, 2).unwrap();
    assert_eq!(exact, Continuation { text: "The capital".into(), ending: Ending::Complete });

    let grammar = r#"root ::= "{\"city\": \"" ("Oslo" | "Paris") "\"}""#;
    let forced = ask(&mut session, question, grammar, 40).unwrap();
    assert_eq!(
        forced,
        Continuation { text: r#"{"city": "Paris"}"#.into(), ending: Ending::Complete }
    );
}

#[test]
fn a_reply_depends_neither_on_earlier_prompts_nor_on_threads() {
    let story = |session: &mut Session| ask(session, "Tell a story.", ANY_TEXT, 12).unwrap();
    let mut used = session(2);
    ask(&mut used, "Name a colour that the sea can have at night.", ANY_TEXT, 2).unwrap();
    assert_eq!(story(&mut used), story(&mut session(1)));
}

#[test]
fn a_bad_grammar_and_a_reply_that_cannot_fit_are_refused() {
    let mut session = session(1);
    let mut refusal = |grammar, max_tokens| {
        ask(&mut session, "Hello.", grammar, max_tokens).unwrap_err().to_string()
    };
    assert!(refusal("root ::= missing", 4).contains("grammar"));
    assert!(refusal(ANY_TEXT, 128).contains("does not fit a context of 128"));
}
