//! How models that think before they answer mark their thoughts.

/// What opens a thought, and what closes it.
const MARKS: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thought>", "</thought>"),
    ("<mm:think>", "</mm:think>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel>thought", "<channel|>"),
];

/// What must follow `prompt` for the next token to be of the answer, and not of a thought.
pub(crate) fn skip(prompt: &str) -> String {
    match MARKS.iter().find(|(open, _)| prompt.trim_end().ends_with(open)) {
        // As these models lay out a thought that they end themselves.
        Some((_, close)) if prompt.ends_with('\n') => format!("\n{close}\n\n"),
        Some((_, close)) => (*close).to_owned(),
        // gpt-oss is left to choose between a channel for thoughts and one for the answer.
        None if prompt.ends_with("<|end|><|start|>assistant") => {
            "<|channel|>final<|message|>".into()
        }
        None => String::new(),
    }
}

pub(crate) fn opens(reply: &str) -> bool {
    MARKS.iter().any(|(open, _)| reply.trim_start().starts_with(open))
}

/// What follows the end of a thought. Its opening may have been in the prompt.
pub(crate) fn after(reply: &str) -> Option<&str> {
    MARKS.iter().find_map(|(_, close)| Some(reply.split_once(close)?.1))
}
