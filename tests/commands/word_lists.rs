//! The word lists that ship.

use std::fs;

use newsjury_agents::cues::Cues;

use crate::support::project_file;

fn cues() -> Cues {
    let lists = ["en", "fil", "ceb", "ilo", "war"]
        .map(|code| fs::read_to_string(project_file(&format!("data/cues/{code}.toml"))).unwrap());
    Cues::new(&lists.each_ref().map(String::as_str)).unwrap()
}

#[test]
fn languages_are_told_apart() {
    let cues = cues();
    for (language, text) in [
        ("en", "The council said that the bridge would open in May."),
        ("en", "THEY ARE LYING TO YOU!!!"),
        ("en", "Senate says no"),
        ("fil", "Sinabi ng alkalde na hindi pa bukas ang tulay para sa mga sasakyan."),
        ("fil", "Grabe, sobrang traffic na naman sa EDSA kaya late ako for the meeting."),
        ("fil", "\"They said that it was not for them to know,\" ayon sa mga saksi ng gulo."),
        ("ceb", "Matod sa mayor nga dili pa abli ang tulay ug wala pay mga sakyanan karon."),
        ("ilo", "Kinuna ti mayor a saan pay a nalukatan ti rangtay para kadagiti lugan."),
        ("war", "Siring han mayor nga diri pa abri an tulay ngan waray pa mga sarakyan."),
        (
            "nl",
            "De burgemeester zei dat de brug in mei open is en dat we er over kunnen rijden, maar niet met een vrachtwagen.",
        ),
        (
            "ro",
            "Primarul a spus ca podul are sa fie deschis in luna mai si ca masinile vor putea sa treaca pentru prima data.",
        ),
        ("ja", "市長は橋が五月に開通すると述べました。"),
        ("und", "12 345"),
    ] {
        assert_eq!(cues.count("", text).language, language, "{text}");
    }
}

#[test]
fn taglish_is_counted_with_both_lists() {
    let text = "Hindi kami papayag sa mga ito, I swear. Please share at ikalat ang balita.";
    let [_, _, first_person, _, sharing, ..] = cues().count("", text).values;
    assert_eq!((first_person, sharing), (Some(2.0 / 14.0), Some(2.0 / 14.0)));
}
