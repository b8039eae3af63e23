//! Prints the median seconds that [`compare`] takes on a file, without the audit.
//!
//! `benchmarks/models.py` runs this.

use std::time::Instant;

use foldwise::{CompareOptions, Data, compare};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, model, cv, threads, group @ ..] = &arguments[..] else {
        return Err("usage: time FILE MODEL SCHEME THREADS [GROUP]".into());
    };
    let data = group.iter().fold(Data::new(path), |data, group| data.group(group));
    let options = CompareOptions {
        models: vec![model.as_str().into()],
        cv: vec![cv.clone()],
        threads: Some(threads.parse()?),
        audit: false,
        ..CompareOptions::default()
    };
    let mut seconds = Vec::new();
    while seconds.iter().sum::<f64>() < 0.5 && seconds.len() < 21 {
        let start = Instant::now();
        compare(&data, &options)?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{:.3e}", seconds[seconds.len() / 2]);
    Ok(())
}
