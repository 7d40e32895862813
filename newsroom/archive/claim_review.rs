//! Fact-checks in JSON: schema.org's ClaimReview, and the claims of Google's Fact Check API.
//!
//! Publishers give a field as a string, a list or an object, and nest reviews in feeds and graphs.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::newsroom::finding::FactCheck;

/// A feed has its reviews five levels down.
const MAX_DEPTH: usize = 12;

/// From any number of JSON values. Only one review at a time is built in memory.
pub(super) fn find(json: &str) -> serde_json::Result<Vec<FactCheck>> {
    let mut found = Vec::new();
    for value in serde_json::Deserializer::from_str(json).into_iter() {
        search(value?, MAX_DEPTH, &mut found)?;
    }
    Ok(found)
}

fn search(value: &RawValue, depth: usize, found: &mut Vec<FactCheck>) -> serde_json::Result<()> {
    let json = value.get();
    let inner: Vec<&RawValue> = match json.as_bytes()[0] {
        _ if depth == 0 => return Ok(()),
        b'[' => serde_json::from_str(json)?,
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
            // Half a surrogate pair spoils one record, which is then left out for having no claim.
            let record = || serde_json::from_str::<Value>(json).unwrap_or_default();
            if fields.contains_key("claimReviewed") {
                found.push(from_schema(&record()));
                return Ok(());
            } else if fields.contains_key("claimReview") && fields.contains_key("text") {
                found.extend(from_google(&record()));
                return Ok(());
            } else if fields.contains_key("nextPageToken") {
                tracing::warn!(
                    "this is one page of the API's answer; add the others with pageToken"
                );
            }
            fields.into_values().collect()
        }
        _ => return Ok(()),
    };
    inner.into_iter().try_for_each(|value| search(value, depth - 1, found))
}

/// The words of a field. Those of an object are under the first of `keys` that has some.
fn words(field: &Value, keys: &[&str]) -> Option<String> {
    match field {
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Array(items) => items.iter().find_map(|item| words(item, keys)),
        Value::Object(_) => keys.iter().chain(&["@value"]).find_map(|key| words(&field[key], &[])),
        _ => None,
    }
}

pub(super) fn from_schema(review: &Value) -> FactCheck {
    let named = |field: &str| words(&review[field], &["name"]);
    let author = &review["author"];
    let is_by_person = author.get(0).unwrap_or(author)["@type"] == "Person";
    let publisher = named("publisher").filter(|_| is_by_person);
    // Some publishers put their words where the number belongs.
    let rating = words(&review["reviewRating"], &["alternateName", "name", "ratingValue"]);
    FactCheck {
        claim: words(&review["claimReviewed"], &["text", "name"]).unwrap_or_default(),
        title: words(review, &["name", "headline"]),
        rating: rating.filter(|rating| rating.contains(char::is_alphabetic)),
        publisher: publisher.or_else(|| named("author")).or_else(|| named("publisher")),
        date: words(review, &["datePublished", "dateModified"]),
        url: words(review, &["url"]).or_else(|| words(&review["mainEntityOfPage"], &["@id"])),
        ..FactCheck::default()
    }
}

fn from_google(claim: &Value) -> Vec<FactCheck> {
    let fact_check = |review: &Value| FactCheck {
        claim: words(claim, &["text"]).unwrap_or_default(),
        title: words(review, &["title"]),
        rating: words(review, &["textualRating"]),
        publisher: words(&review["publisher"], &["name", "site"]),
        date: words(review, &["reviewDate"]),
        url: words(review, &["url"]),
        ..FactCheck::default()
    };
    claim["claimReview"].as_array().into_iter().flatten().map(fact_check).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(json: &Value) -> Vec<String> {
        let line = |it: FactCheck| {
            let others = [it.title, it.rating, it.publisher, it.date, it.url];
            format!("{}|{}", it.claim, others.map(Option::unwrap_or_default).join("|"))
        };
        find(&json.to_string()).unwrap().into_iter().map(line).collect()
    }

    #[test]
    fn a_feed_gives_its_reviews_with_their_ratings_in_words() {
        let feed = json!({ "@type": "DataFeed", "dataFeedElement": [
            { "item": null },
            { "item": [{
                "claimReviewed": ["Owls vote"], "name": "No", "url": "https://a.example/1",
                "author": [{ "@type": "Person", "name": "Al" }], "publisher": { "name": "A" },
                "reviewRating": { "ratingValue": 5, "bestRating": 5, "alternateName": "False" },
                "datePublished": "2031-01-02", "itemReviewed": { "author": { "name": "Bo" } },
            }, {
                "claimReviewed": { "@value": "Cats fly" }, "author": "B",
                "reviewRating": [{ "ratingValue": "1" }],
            }] },
        ] });
        assert_eq!(
            found(&feed),
            ["Owls vote|No|False|A|2031-01-02|https://a.example/1", "Cats fly|||B||"]
        );
    }

    #[test]
    fn a_claim_from_the_api_gives_a_fact_check_for_each_review() {
        let answer = json!({ "claims": [{ "text": "Owls vote", "claimReview": [
            { "publisher": { "site": "a.example" }, "textualRating": "Faux", "title": "Non" },
            { "publisher": { "name": "B", "site": "b.example" }, "reviewDate": "2031-01-02" },
        ] }] });
        assert_eq!(found(&answer), ["Owls vote|Non|Faux|a.example||", "Owls vote|||B|2031-01-02|"]);
    }

    #[test]
    fn deep_nesting_is_passed_over_and_a_cut_feed_refused() {
        assert_eq!(find(&("[".repeat(100_000) + &"]".repeat(100_000))).unwrap(), []);
        assert!(find(r#"[{"claimReviewed": "Owls vote"}, {"claimRev"#).unwrap_err().is_eof());
    }
}
