//! What holds for any table, on cases drawn from a fixed seed.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::writers::every_form;
use super::{read, texts};

fn table(texts: &[String]) -> Vec<Vec<&str>> {
    let rows = texts.iter().map(|text| vec!["x", text, "real"]);
    [vec!["id", "text", "label"]].into_iter().chain(rows).collect()
}

fn any_texts() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(r#"[aé😀,;|<&{}\[\]\\"\t\r\n ]{0,12}"#, 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_form_gives_back_what_was_written(written in any_texts()) {
        for (name, bytes) in every_form(&table(&written)) {
            let articles = read(name, bytes).unwrap();
            let found: Vec<_> = articles.into_iter().map(|article| article.text).collect();
            prop_assert_eq!(&found, &written, "{}", name);
        }
    }

    #[test]
    fn a_file_cut_short_never_gives_half_a_text(written in any_texts(), end: Index) {
        for (name, bytes) in every_form(&table(&written)) {
            let start = &bytes[..end.index(bytes.len())];
            // In CSV, half of a doubled quotation mark cannot always be told from a closing one.
            if name == "a.csv" && start.ends_with(b"\"") {
                continue;
            }
            let articles = read(name, start).unwrap_or_default();
            for (article, text) in articles.iter().zip(&written) {
                prop_assert_eq!(&article.text, text, "{}", name);
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(written in any_texts(), place: Index, byte: u8) {
        for (name, mut bytes) in every_form(&table(&written)) {
            *place.get_mut(&mut bytes) = byte;
            if let Err(message) = read(name, bytes) {
                let is_about_rows = message.contains("label") || message.contains("no articles");
                prop_assert!(message.contains(name) || is_about_rows, "{}", message);
            }
        }
    }

    #[test]
    fn any_markup_is_one_article(page in "(</?(p|div|table|a|script|!--)>?|[aé& ]){0,30}") {
        prop_assert_eq!(texts("a.html", &page).len(), 1);
    }

    #[test]
    fn what_the_csv_crate_writes_is_read_back(
        written in prop::collection::vec("[aé,;\"\r\n ]{0,12}", 1..5),
        separator in prop::sample::select(b",;\t".to_vec()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["id", "text", "label"]).unwrap();
        written.iter().for_each(|text| writer.write_record(["1", text, "real"]).unwrap());
        let table = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(texts("a.csv", &table), written);
    }

    #[test]
    fn no_file_brings_a_panic(contents in "(text|id|[é,\t\"\r\n {}:]){0,30}", name in "a|a\\.csv") {
        if let Ok(articles) = read(&name, contents) {
            prop_assert!(!articles.is_empty());
        }
    }
}
