//! Measures how the time and memory to load tags grow with their number:
//! `cargo run --release -p gas-data --example load_tags`
//!
//! Each row is measured in a process of its own, so that its peak memory is its own. Memory is
//! read from `/proc`, and so shown only on Linux.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use gas_core::Schema;
use gas_data::Loader;

const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(path) = env::args_os().nth(1) {
        return measure(Path::new(&path));
    }
    let folder = tempfile::tempdir()?;
    println!(
        "| Format | Tags | File | Time | Per tag | Peak memory | Per tag |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for format in ["ini", "csv", "toml"] {
        for count in [18_000, 180_000] {
            let path = folder.path().join(format!("tags.{format}"));
            fs::write(&path, file(format, count))?;
            print!("| {format} | ");
            let output = Command::new(env::current_exe()?).arg(&path).output()?;
            if !output.status.success() {
                return Err(String::from_utf8_lossy(&output.stderr).into());
            }
            print!("{}", String::from_utf8_lossy(&output.stdout));
        }
    }
    Ok(())
}

/// Tags up to 10 deep, every parent among them: ten to a chain, under a root of its own.
fn file(format: &str, count: usize) -> String {
    let tags =
        (0..count).map(|index| format!("Group{:05}{}", index / 10, ".Part".repeat(index % 10)));
    match format {
        "ini" => tags
            .map(|tag| format!("+GameplayTagList=(Tag=\"{tag}\",DevComment=\"\")\n"))
            .collect(),
        "csv" => format!(
            "---,Tag,DevComment\n{}",
            tags.map(|tag| format!("Row,{tag},\n")).collect::<String>()
        ),
        _ => format!(
            "tags = [\n{}]\n",
            tags.map(|tag| format!("\"{tag}\",\n")).collect::<String>()
        ),
    }
}

fn measure(path: &Path) -> Result<(), Box<dyn Error>> {
    let loader = Loader::new().path(path);
    let before = peak_bytes();
    let (mut times, mut peak, mut tags) = (Vec::new(), None, 0);
    for _ in 0..RUNS {
        let start = Instant::now();
        let schema = loader.load(&Schema::builder())?.schema;
        times.push(start.elapsed().as_secs_f64());
        peak = peak.or_else(|| Some(peak_bytes()? - before?));
        tags = schema.tags().count();
    }
    times.sort_by(f64::total_cmp);
    let (time, size, each) = (
        times[RUNS / 2],
        fs::metadata(path)?.len() as f64,
        1.0 / tags as f64,
    );
    let memory = peak.map_or("n/a | n/a".into(), |peak| {
        format!("{:.1} MB | {:.0} B", peak / 1e6, peak * each)
    });
    println!(
        "{tags} | {:.1} MB | {:.0} ms | {:.1} µs | {memory} |",
        size / 1e6,
        time * 1e3,
        time * each * 1e6
    );
    Ok(())
}

fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .trim_end_matches("kB")
        .trim();
    Some(kilobytes.parse::<f64>().ok()? * 1024.0)
}
