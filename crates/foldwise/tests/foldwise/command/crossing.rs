//! Every option with every command, scheme and task: each has its effect, or is refused with a reason.

use std::collections::BTreeMap;
use std::fmt::Write;

use rayon::prelude::*;
use serde_json::Value;

use super::manual::{command_names, options_of};
use super::{Desk, Run, noise};

/// What an option must do to the results, unless it is refused.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Changes,
    Keeps,
    /// It changes them under some scheme and task, as a seed does wherever something is drawn.
    Sometimes,
    /// It has nothing to act on in this data.
    Either,
    /// It makes the folder or file of its value.
    Writes,
}

use Effect::{Changes, Either, Keeps, Sometimes, Writes};

const TUNED: &str = "knn:k=3/7,weights=distance";
const UNTUNED: &str = "tree";
const WRITTEN: &str = "written";

const OPTIONS: &[(&str, &str, Effect)] = &[
    ("--target", "other", Changes),
    ("--task", "regression", Changes),
    ("--positive", "0", Changes),
    ("--features", "a,b", Changes),
    ("--drop", "c,other,two,three,amount", Changes),
    ("--group", "site", Changes),
    ("--time", "day", Changes),
    ("--sheet", "2", Changes),
    ("--encoding", "utf-16le", Changes),
    ("--separator", "';'", Changes),
    ("--header", "no", Changes),
    ("--decimal", ",", Sometimes),
    ("--date-order", "dmy", Either),
    ("--model", "tree", Changes),
    ("--cv", "kfold:k=2", Changes),
    ("--test", "test.csv", Changes),
    ("--importance", "", Changes),
    ("--rules", "", Changes),
    ("--no-audit", "", Sometimes),
    ("--refit", "", Keeps),
    ("--scale", "none", Changes),
    ("--impute", "median", Changes),
    ("--impute", "drop", Changes),
    ("--balance", "weights", Changes),
    ("--balance", "oversample", Changes),
    ("--select", "1", Changes),
    ("--metric", "log_loss", Changes),
    ("--metric", "mae", Changes),
    ("--tune", "", Changes),
    ("--inner", "holdout:test=0.4", Changes),
    ("--grid-sample", "1", Sometimes),
    ("--paired-test", "mcnemar", Sometimes),
    ("--paired-test", "corrected-t", Changes),
    ("--paired-test", "5x2cv", Changes),
    ("--folds", "other/folds.csv", Changes),
    ("--predictions", "other/predictions.csv", Changes),
    ("--submission", "score:1", Changes),
    ("--seed", "7", Sometimes),
    ("--threads", "3", Keeps),
    ("--lang", "zh", Either),
    ("--out", WRITTEN, Writes),
];

/// These only say where a table is or how results are shown or stored, and have tests of their own.
const TESTED_ELSEWHERE: [&str; 6] =
    ["--test-sheet", "--json", "--show-splits", "--png", "--overwrite", "--write"];

const TARGETS: [&str; 3] = ["two", "three", "amount"];

const SCHEMES: [&[(&str, &str)]; 9] = [
    &[("--cv", "holdout:test=0.3,repeats=2")],
    &[("--cv", "holdout:test=0.25,validation=0.25")],
    &[("--cv", "kfold:k=3")],
    &[("--cv", "loo")],
    &[("--cv", "lpo"), ("--group", "site")],
    &[("--cv", "bootstrap:repeats=4")],
    &[("--cv", "time:k=2"), ("--time", "day")],
    &[("--cv", "column:name=fold")],
    &[("--cv", "file:path=made/folds.csv")],
];

/// A command with its arguments, and its options by name.
#[derive(Clone)]
struct Call {
    start: &'static str,
    options: BTreeMap<&'static str, &'static str>,
}

impl Call {
    fn with(&self, options: &[(&'static str, &'static str)]) -> Self {
        let mut call = self.clone();
        call.options.extend(options.iter().copied());
        call
    }

    fn line(&self) -> String {
        self.options
            .iter()
            .fold(self.start.to_owned(), |line, (name, value)| format!("{line} {name} {value}"))
    }
}

fn table(rows: std::ops::Range<usize>) -> String {
    let mut file = "a,b,c,site,day,fold,other,two,three,amount\n".to_owned();
    for row in rows {
        let (two, three, a) = (usize::from(row % 4 == 1), (row % 7).min(4) / 2, noise(row, 0));
        let b = if row % 5 == 0 {
            String::new()
        } else {
            format!("{:.2}", 90.0 * noise(row, 1).powi(3) + 9.0 * two as f64)
        };
        let (c, day, other) = (
            noise(row, 2) + 0.2 * three as f64,
            row * 7 % 48 + row / 48 * 48,
            usize::from(noise(row, 3) > 0.6),
        );
        let amount = 10.0 * a + 3.0 * noise(row, 4);
        writeln!(
            file,
            "{a:.3},{b},{c:.3},s{},{day},{},{other},{two},{three},{amount:.3}",
            row / 12,
            row / 4 % 3
        )
        .unwrap();
    }
    file
}

/// A folder with the files that the calls on `target` need.
fn desk_for(target: &str) -> Desk {
    let desk = Desk::new();
    desk.write("data.csv", table(0..48));
    desk.write("test.csv", table(48..72));
    let data = format!("data.csv --target {target} --features a,b,c --model knn");
    desk.succeed(&format!("compare {data} --model knn:k=4 --cv kfold:k=3 --out made"));
    desk.succeed(&format!("compare {data} --cv kfold:k=4 --out other"));
    desk.succeed(&format!("fit {data} --out made.model"));
    desk
}

/// The results, without the clock and without the parts that merely repeat the options.
fn results(run: &Run) -> Value {
    fn strip(json: &mut Value) {
        match json {
            Value::Object(fields) => {
                fields.retain(|name, _| !["seconds", "run", "description"].contains(&name.as_str()));
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let mut json = serde_json::from_str(&run.output).unwrap_or_else(|_| run.output.as_str().into());
    strip(&mut json);
    json
}

/// Runs `call`. What a fit has done shows in the predictions of its model.
fn outcome(desk: &Desk, call: &Call) -> Run {
    let run = desk.run(&call.line());
    match call.options.get("--out") {
        Some(model) if call.start.starts_with("fit") && run.status == Some(0) => Run {
            output: format!("[{},{:?}]", run.output, desk.succeed(&format!("predict {model} test.csv"))),
            ..run
        },
        _ => run,
    }
}

/// What goes wrong when each option of its command is added to `plain`, and the options that did something.
fn faults(desk: &Desk, plain: &Call, offered: &[String]) -> (Vec<String>, Vec<&'static str>) {
    let mut felt = Vec::new();
    let before = outcome(desk, plain);
    if before.status != Some(0) {
        return (vec![format!("fails: {}\n{}", plain.line(), before.errors)], felt);
    }
    let is_new = |name: &str, value: &str| {
        plain.options.get(name) != Some(&value)
            && (name, plain.options.get("--target")) != ("--task", Some(&"amount"))
            // Splitting by class reads no column of fractions.
            && !(name == "--decimal" && plain.start.starts_with("split") && plain.options["--target"] != "amount")
    };
    let tried = OPTIONS
        .iter()
        .filter(|(name, value, _)| offered.iter().any(|option| option == name) && is_new(name, value));
    let fault = |&(name, value, effect): &(&'static str, &'static str, Effect)| {
        let call = plain.with(&[(name, value)]);
        std::fs::remove_dir_all(desk.path(WRITTEN)).ok();
        let after = outcome(desk, &call);
        if results(&after) != results(&before) {
            felt.push(name);
        }
        let fault = match (after.status, effect) {
            (Some(1 | 2), Keeps | Writes) => "is refused for no reason",
            (Some(1 | 2), _) if after.errors.starts_with("error: ") || after.errors.starts_with("错误：") =>
            {
                return None;
            }
            (Some(0), Changes) if results(&after) == results(&before) => "is ignored",
            (Some(0), Keeps) if !alike(&results(&after), &results(&before)) => "changes the results",
            (Some(0), Writes) if !desk.path(value).exists() => "writes nothing",
            (Some(0), _) => return None,
            _ => "crashes",
        };
        Some(format!("{name} {fault}: {}\n{}", call.line(), after.errors))
    };
    (tried.filter_map(fault).collect(), felt)
}

/// Shared work may differ from a refit in the last digits.
fn alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-7,
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| alike(a, &b[name]))
        }
        _ => a == b,
    }
}

fn cross(
    start: &'static str,
    options: &[(&'static str, &'static str)],
    schemes: &[&[(&'static str, &'static str)]],
) {
    let mut offered = options_of(start.split(' ').next().unwrap());
    // `--tune` needs keys that are left unset, and the other options of tuning need a grid.
    match options.iter().find(|(name, _)| *name == "--model") {
        Some((_, UNTUNED)) => offered.retain(|option| ["--tune", "--target"].contains(&option.as_str())),
        _ => offered.retain(|option| option != "--tune"),
    }
    let plain = Call { start, options: options.iter().copied().collect() }.with(&[("--threads", "1")]);
    let takes_target = offered.iter().any(|option| option == "--target");
    let on_target = |target: &'static str| {
        let desk = desk_for(target);
        let call = if takes_target { plain.with(&[("--target", target)]) } else { plain.clone() };
        schemes.iter().map(|scheme| faults(&desk, &call.with(scheme), &offered)).collect::<Vec<_>>()
    };
    let (faults, felt): (Vec<_>, Vec<_>) = TARGETS.into_par_iter().flat_map(on_target).unzip();
    let (mut faults, felt) = (faults.concat(), felt.concat());
    let is_idle = |name: &&str| offered.iter().any(|option| option == name) && !felt.contains(name);
    let idle = OPTIONS.iter().filter(|(name, _, effect)| *effect == Sometimes && is_idle(name));
    faults.extend(idle.map(|(name, ..)| format!("{name} is always ignored")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_crossing_knows_every_option() {
    for command in command_names() {
        for option in options_of(&command) {
            let is_known =
                OPTIONS.iter().map(|(name, ..)| name).chain(&TESTED_ELSEWHERE).any(|name| *name == option);
            assert!(is_known, "add {option} of {command} to OPTIONS");
        }
    }
}

#[test]
fn compare_obeys_or_refuses_each_option() {
    cross("compare data.csv --json", &[("--features", "a,b,c"), ("--model", TUNED)], &SCHEMES);
}

#[test]
fn compare_and_fit_tune_a_model_that_has_no_grid() {
    cross("compare data.csv --json", &[("--features", "a,b,c"), ("--model", UNTUNED)], &SCHEMES);
    cross(
        "fit data.csv --json",
        &[("--features", "a,b,c"), ("--model", UNTUNED), ("--out", "new.model")],
        &[&[]],
    );
}

#[test]
fn split_obeys_or_refuses_each_option() {
    cross("split data.csv --json", &[], &SCHEMES);
}

#[test]
fn check_obeys_or_refuses_each_option() {
    cross("check data.csv --json", &[("--features", "a,b,c")], &[&[]]);
}

#[test]
fn score_obeys_or_refuses_each_option() {
    cross("score data.csv --json", &[("--predictions", "made/predictions.csv")], &[&[]]);
}

#[test]
fn fit_obeys_or_refuses_each_option() {
    let options = [("--features", "a,b,c"), ("--model", TUNED), ("--out", "new.model")];
    cross("fit data.csv --json", &options, &[&[]]);
}

#[test]
fn predict_obeys_or_refuses_each_option() {
    cross("predict made.model test.csv", &[], &[&[]]);
}
