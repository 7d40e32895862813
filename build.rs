//! Embeds the files that data/shipped.toml speaks of, each under its path from `data/`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 4] = ["panels", "contrast", "cues", "fitted"];

fn files(path: PathBuf, found: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.is_file() {
        found.push(path);
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| files(entry?.path(), found))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut found = Vec::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed=data/{folder}");
        files(Path::new("data").join(folder), &mut found)?;
    }
    found.sort();
    let mut table = String::new();
    for path in found {
        let name = path.strip_prefix("data")?.display().to_string().replace('\\', "/");
        if !name.ends_with("-held-out.jsonl") {
            let text =
                format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/", {name:?}))"#);
            writeln!(table, "({name:?}, {text}),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{table}]"))?)
}
