//! Which device a run uses, as far as a machine without a GPU can show it.

use crate::samples::articles;
use crate::support::Desk;

#[test]
fn a_run_names_its_device_and_refuses_a_setting_that_is_no_number() {
    let desk = Desk::new();
    let model = desk.tiny_model();
    desk.write_articles("in.csv", &articles(1));
    let extract = |layers: &str| {
        let words = ["agents", "extract", "in.csv", "--model", &model, "-o", "scores.csv"];
        let output = desk.command(&words).env("NEWSJURY_GPU_LAYERS", layers).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };

    let (status, said) = extract("half");
    assert!(status == Some(2) && said.contains("NEWSJURY_GPU_LAYERS is a number"), "{said}");

    let (status, said) = extract("0");
    assert!(status == Some(0) && said.matches("Running on the CPU: ").count() == 1, "{said}");
    assert!(!said.contains("warning"), "{said}");

    if !cfg!(any(feature = "cuda", feature = "metal", feature = "vulkan")) {
        let (status, said) = extract("20");
        assert!(status == Some(0) && said.contains("--features cuda"), "{said}");
    }
}
