//! Scores files as people re-save, join and type them.

use crate::ensemble_support::{AGENTS, Sheet, ensemble, json};
use crate::support::{Desk, Run};

const EVALUATE: &str = "evaluate scores.csv --label-free --prior 0.5 --json";

fn evaluate(contents: impl AsRef<[u8]>, flags: &str) -> Run {
    let desk = Desk::new();
    desk.write("scores.csv", contents);
    ensemble(&desk, &format!("{EVALUATE} {flags}"))
}

fn clean_result() -> String {
    evaluate(Sheet::new(40).csv(), "").exits(0).stdout
}

#[test]
fn resaved_files_give_the_same_result() {
    let (sheet, expected) = (Sheet::new(40), clean_result());
    let clean = sheet.csv();
    let (header, body) = clean.split_once('\n').unwrap();
    let index = |(line, text): (usize, &str)| match line {
        0 => format!(",Unnamed: 0,{text}\n"),
        _ => format!("{line},{line},{text}\n"),
    };
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let only = |columns: &[&[&str]]| sheet.clone().only(&columns.concat()).csv();
    let variants: [Vec<u8>; _] = [
        clean.lines().enumerate().map(index).collect::<String>().into(),
        clean.replace(',', ";").replace("0.", "0,").replace('\n', "\r\n").into(),
        clean.replace(',', " , ").replace('\n', ",,\r").into(),
        format!("\u{feff}{}\n{}", header.to_uppercase(), body.replace(",fake,", ",FAKE,")).into(),
        format!("Scores, March\n\n{header}\n,,,\n\n{body}\n \n").into(),
        clean.replace(",false,,", ",FALSE,NA,").replace(",1\n", ",1.0\n").into(),
        (sheet.part(0..9).csv() + &sheet.part(9..40).csv()).into(),
        only(&[&["id", "label"], &AGENTS]).into(),
        only(&[&["id"], &AGENTS, &["label"]]).into(),
        only(&[&["outlet", "label"], &AGENTS]).into(),
        only(&[&AGENTS, &["label", "id"]]).into(),
        utf16,
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(evaluate(variant, "").exits(0).stdout, expected, "variant {index}");
    }
}

#[test]
fn other_spellings_of_the_labels_are_announced_or_asked_for() {
    let file = |labels| Sheet::new(40).relabel(labels).csv();
    let digits = evaluate(file(["0", "1.0"]), "").says("0 as real and 1 as fake");
    assert_eq!(digits.stdout, clean_result());
    assert_eq!(evaluate(file(["1", "0"]), "--labels 1,0").stdout, clean_result());
    evaluate(file(["TRUE", "FALSE"]), "").exits(2).says("\"TRUE\"").says("--labels");
    assert_eq!(evaluate(file(["TRUE", "FALSE"]), "--labels true,false").stdout, clean_result());
    evaluate(file(["real", "fake"]), "--labels fake,real").exits(2).says("swap");
    evaluate(file(["real", "fake"]), "--labels real").exits(2).says("two different labels");
}

#[test]
fn a_table_made_by_hand_may_have_its_own_labels_and_any_number_of_agents() {
    let sheet = Sheet::new(60).relabel(["no", "yes"]).only(&["id", "label", "style", "outlet"]);
    let desk = sheet.desk();
    ensemble(&desk, "train scores.csv --epochs 2 --labels no,yes --group outlet -o run").exits(0);
    assert_eq!(json(&desk.read("run/ensemble.json"))["features"], serde_json::json!(["style"]));
    let words = ["ensemble", "predict", "-", "--ensemble", "run", "-o", "-"];
    let verdicts = desk.pipe(&words, "id,style\nx,0.01\ny,0.99\n").exits(0).stdout;
    assert!(verdicts.contains("\nx,no,") && verdicts.contains("\ny,yes,"), "{verdicts}");
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    let (sheet, clean) = (|| Sheet::new(40), Sheet::new(40).csv());
    let cases: [(Vec<u8>, &str); _] = [
        (Vec::new(), "is empty"),
        (b"PK\x03\x04\0\0".into(), "not a text file"),
        (b"one,two\n1,2\n".into(), "no header"),
        (b"id,text,label\n1,Some news,real\n".into(), "`agents extract` turns articles"),
        (b"id,label,style\ncaf\xe9,real,0.5\n".into(), "row 1 under the header: it is not UTF-8"),
        (b"id,label,style\n1,real,0,5\n".into(), "decimal comma"),
        (b"id,label,style,Style\n1,real,0,0\n".into(), "two columns named `style`"),
        (clean[..clean.len() - 30].into(), "cut short"),
        (clean.replace("\na5,", "\n\"a5,").into(), "row 6 under the header"),
        (sheet().set(&["style"], 3..4, "412345").csv().into(), "between 0 and 1"),
        (b"id,label,style\n1,real,12\n2,fake,85\n".into(), "divide percentages by 100"),
        (b"id,label,style\n1,real,-0.5\n".into(), "between 0 and 1"),
        (sheet().set(&["cue_length"], 3..4, "1e300").csv().into(), "beyond the limit"),
        (sheet().only(&["id", "label", "style", "outlet"]).csv().into(), "move any other column"),
        (sheet().set(&["label"], 3..4, "satire").csv().into(), "\"a3\" has the label \"satire\""),
        (sheet().set(&["model"], 20..40, "big#m2").csv().into(), "cannot be mixed"),
        (sheet().fill(&["format"], "3").csv().into(), "update newsjury"),
    ];
    for (contents, cause) in cases {
        evaluate(contents, "").exits(2).says(cause);
    }
}

#[test]
fn several_files_are_one_table_unless_their_makers_differ() {
    let (sheet, more) = (Sheet::new(40), format!("{EVALUATE} more.csv"));
    let desk = sheet.part(0..15).desk();
    desk.write("more.csv", sheet.part(15..40).csv().replace(',', ";"));
    assert_eq!(ensemble(&desk, &more).exits(0).stdout, clean_result());
    desk.write("more.csv", sheet.clone().fill(&["probes"], "mine#r2").csv());
    ensemble(&desk, &more).exits(2).says("more.csv, row 1").says("probes \"mine#r2\"");
    desk.write("more.csv", sheet.csv().replace("coherence", "logic"));
    ensemble(&desk, &more).exits(2).says("score columns");
    ensemble(&desk, &format!("{EVALUATE} ./scores.csv")).exits(2).says("given twice");
}

#[test]
fn long_numeric_ids_in_json_lines_keep_every_digit() {
    let (desk, id) = (Desk::new(), |row| format!("1234567890123456789012{row}"));
    let line = |row| format!("{{\"id\":{},\"label\":null,\"style\":0.{row}}}\n", id(row));
    desk.write("scores.jsonl", (1..=5).map(line).collect::<String>());
    let words =
        ["ensemble", "predict", "scores.jsonl", "--label-free", "--prior", "0.4", "-o", "out.csv"];
    desk.run(&words).exits(0);
    assert!(desk.rows("out.csv").into_iter().map(|row| row["id"].clone()).eq((1..=5).map(id)));
}
