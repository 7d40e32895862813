//! Which device a run uses, as far as a machine without a GPU can show it.

use std::process::Command;

use crate::samples::articles;
use crate::support::{Desk, project_file};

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

/// Builds as llama-cpp-sys-2 does, which configures a folder once, but a project that only tells
/// which architectures it was configured for.
#[test]
fn other_cuda_architectures_are_built_and_cargo_is_told_to_watch_them() {
    const VARIABLE: &str = "CMAKE_CUDA_ARCHITECTURES";
    let desk = Desk::new();
    let project = "cmake_minimum_required(VERSION 3.14)\nproject(kernels NONE)\n\
                   add_custom_target(tell ALL COMMAND ${CMAKE_COMMAND} -E echo \"for ${CMAKE_CUDA_ARCHITECTURES}.\")";
    desk.write("CMakeLists.txt", project);
    let cmake = |words: &[&str], architectures: &str| {
        let mut cmake = Command::new("cmake");
        let output = cmake.args(words).current_dir(desk.path("")).env(VARIABLE, architectures);
        String::from_utf8(output.output().unwrap().stdout).unwrap()
    };
    let include = format!("-DCMAKE_PROJECT_INCLUDE={}", project_file(".cargo/cuda.cmake"));
    cmake(&["-B", "build", &include, &format!("-D{VARIABLE}=75-real")], "75-real");
    assert!(cmake(&["--build", "build"], "75-real").contains("for 75-real."));
    for architectures in ["90-real", "", "80"] {
        let said = cmake(&["--build", "build"], architectures);
        assert!(said.contains(&format!("for {architectures}.")), "{said}");
        assert!(said.lines().any(|it| it == format!("cargo:rerun-if-env-changed={VARIABLE}")));
    }
}
