//! Findings as one web page that needs nothing else: each text with its marks, to send on.

use std::io::{Result, Write};
use std::sync::LazyLock;

use html_escape::encode_quoted_attribute as escaped;
use newsjury_agents::Panel;
use newsjury_agents::articles::Article;
use newsjury_text::{Span, first_characters, without_markup};
use regex::Regex;

use crate::newsroom::finding::{Finding, Match, Technique};
use crate::newsroom::wording::Wording;

/// It forbids scripts and every request.
const HEAD: &str = include_str!("page.html");
/// No more of a text is read.
const CHARACTERS_SHOWN: usize = 100_000;

pub(crate) struct Page<'a> {
    out: &'a mut dyn Write,
    panel: &'a Panel,
}

/// A stretch of the text, its class in the style sheet, and what is said of it.
struct Mark<'a>(&'a Span, &'static str, String);

impl<'a> Page<'a> {
    pub(crate) fn start(out: &'a mut dyn Write, panel: &'a Panel) -> Result<Self> {
        out.write_all(HEAD.as_bytes())?;
        Ok(Self { out, panel })
    }

    pub(crate) fn add(&mut self, article: &Article, finding: &Finding) -> Result<()> {
        let (words, out) = (Wording::of(self.panel), &mut *self.out);
        let marks = marks(&words, finding);
        let part = |text, is_headline| {
            marked(text, marks.iter().filter(|mark| mark.0.is_headline == is_headline))
        };
        let origin = &finding.provenance;
        let origin = [&origin.source, &origin.date, &origin.url].into_iter().flatten();
        let origin: Vec<_> = origin.chain([&article.id]).map(String::as_str).collect();
        writeln!(out, "<article><header><p class=quiet>{}</p>", escaped(&origin.join(" · ")))?;
        if !article.title.trim().is_empty() {
            writeln!(out, "<h1 dir=auto>{}</h1>", part(&article.title, true))?;
        }
        writeln!(out, "</header><aside>")?;
        write_verdict(out, &words, finding)?;
        let text = first_characters(&article.text, CHARACTERS_SHOWN);
        let rest = if text.len() < article.text.len() { " […]" } else { "" };
        writeln!(out, "</aside><p class=text dir=auto>{}{rest}</p></article>", part(text, false))
    }

    pub(crate) fn finish(self) -> Result<()> {
        let caveat = Wording::of(self.panel).caveat().unwrap_or("Made by newsjury.");
        writeln!(self.out, "</main><footer class=quiet>{caveat}</footer></body></html>")
    }
}

fn write_verdict<'a>(out: &mut dyn Write, words: &Wording<'a>, finding: &'a Finding) -> Result<()> {
    writeln!(out, "<p class=verdict>{}</p>", escaped(&words.verdict(finding)))?;
    let notes = (finding.error.iter().map(|error| format!("Not scored: {error}.")))
        .chain(finding.explanation.clone())
        .chain(finding.doubts().map(|reason| format!("Needs review: {}.", reason.message)))
        .chain(finding.cut.then(|| "Only the start of the article was read.".into()));
    notes.into_iter().try_for_each(|note| writeln!(out, "<p>{}</p>", escaped(&note)))?;
    for (agent, score) in finding.scores.0.iter().filter(|_| finding.has_grounds()) {
        let scale = escaped(words.scale(agent));
        writeln!(out, "<label>{scale}<meter value={score:.2}></meter>{score:.2}</label>")?;
    }
    finding.matches.iter().flatten().try_for_each(|found| write_match(out, found))?;
    for technique in Technique::kinds(finding.techniques.iter().flatten()) {
        let (name, meaning) = (technique.in_words(), escaped(&technique.meaning));
        writeln!(out, "<p class=quiet><b>{}</b>: {meaning}.</p>", escaped(&name))?;
    }
    Ok(())
}

fn write_match(out: &mut dyn Write, found: &Match) -> Result<()> {
    let (summary, claim) = (found.summary(), escaped(&found.fact_check.claim));
    let link = found.fact_check.url.as_ref().map(|url| {
        format!(" <a rel=noreferrer href=\"{}\">Read the fact-check.</a>", escaped(url))
    });
    let link = link.unwrap_or_default();
    writeln!(out, "<p><b>Fact-check</b>: {}. <q>{claim}</q>{link}</p>", escaped(&summary))
}

/// In the order of the text. Where techniques were not looked for, each agent's top sentence.
fn marks<'a>(words: &Wording<'a>, finding: &'a Finding) -> Vec<Mark<'a>> {
    let cited = finding.matches.iter().flatten();
    let mut marks: Vec<_> =
        cited.map(|it| Mark(&it.span, "fact", it.fact_check.citation())).collect();
    if let Some(found) = &finding.contradiction {
        marks.push(Mark(&found.first, "fact", "may be at odds with a later sentence".into()));
        marks.push(Mark(&found.second, "fact", "may be at odds with an earlier sentence".into()));
    }
    for own in Technique::by_sentence(finding.techniques.as_deref().unwrap_or_default()) {
        let class = if own[0].quoted { "quoted" } else { "own" };
        marks.push(Mark(&own[0].span, class, Technique::tag(own)));
    }
    for (agent, quotes) in finding.evidence.0.iter().filter(|_| finding.techniques.is_none()) {
        let top = quotes.first().filter(|_| finding.scores.get(agent) >= Some(&0.5));
        marks.extend(top.map(|quote| Mark(&quote.span, "own", words.scale(agent).into())));
    }
    marks.sort_by_key(|mark| mark.0.characters.start);
    marks
}

/// A sentence takes the class of its first mark, and the tags of all.
fn marked<'a>(text: &str, marks: impl Iterator<Item = &'a Mark<'a>>) -> String {
    static BLANK_LINES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\n\s*\n").expect("the pattern is valid"));
    let characters: Vec<char> = text.chars().collect();
    let between = |start: usize, end: usize| {
        let part = String::from_iter(characters.get(start..end).unwrap_or_default());
        escaped(&BLANK_LINES.replace_all(&without_markup(&part), "\n\n")).into_owned()
    };
    let (mut html, mut at) = (String::new(), 0);
    for Mark(span, class, tag) in marks.filter(|mark| mark.0.characters.end <= characters.len()) {
        let std::ops::Range { start, end } = span.characters;
        if start >= at {
            html += &format!(
                "{}<mark class={class}>{}</mark>",
                between(at, start),
                between(start, end)
            );
            at = end;
        }
        html += &format!(" <small class={class}>{}</small>", escaped(tag));
    }
    html + &between(at, characters.len())
}
