//! Mistakes, exit statuses, languages and pipes.

use std::process::Stdio;

use super::{Desk, Run, classes_csv};

fn is_chinese(words: &str) -> bool {
    words.chars().any(|letter| ('一'..='龥').contains(&letter))
}

#[test]
fn a_mistake_gets_one_sentence_that_names_it_in_either_language() {
    let desk = Desk::new();
    desk.write("single.csv", classes_csv(20, ["a", "b", "y"], &["only"]));
    let mistakes = [
        ("sample:iris --target colour", 2, "colour"),
        ("sample:iris --model boosting", 2, "boosting"),
        ("sample:iris --model knn:neighbours=3", 2, "neighbours"),
        ("sample:iris --cv shuffle", 2, "shuffle"),
        ("sample:iris --scale robust", 2, "robust"),
        ("sample:iris --metric rmse", 2, "rmse"),
        ("single.csv", 1, "only"),
        ("sample:iris --cv kfold:k=151", 1, "150"),
        ("absent.csv", 1, "absent.csv"),
    ];
    for (arguments, status, named) in mistakes {
        for lang in ["en", "zh"] {
            let run = desk.run(&format!("compare {arguments} --lang {lang}"));
            assert_eq!(
                (run.status, run.output.as_str(), run.errors.lines().count()),
                (Some(status), "", 1),
                "{run:?}"
            );
            assert!(run.errors.contains(named), "{run:?}");
            assert_eq!(is_chinese(&run.errors), lang == "zh", "{run:?}");
        }
    }
}

#[test]
fn the_parsers_own_complaints_are_in_chinese_too() {
    let mistakes = [
        ("compare", "<DATA>"),
        ("compair sample:iris", "compare"),
        ("compare sample:iris --modle knn", "--model"),
        ("compare sample:iris --seed many", "many"),
        ("compare sample:iris --png", "--out"),
        ("compare sample:iris --json --show-splits", "--json"),
    ];
    for (arguments, named) in mistakes {
        let run = Desk::new().run(&format!("--lang=zh {arguments}"));
        assert!(
            run.status == Some(2) && run.errors.starts_with("错误：") && run.errors.contains(named),
            "{run:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_language_follows_the_locale_unless_it_is_given() {
    let desk = Desk::new();
    let in_chinese_locale =
        |arguments| Run::from(desk.command(arguments).env("LC_ALL", "zh_CN.UTF-8").output().unwrap());
    assert!(is_chinese(&in_chinese_locale("check sample:iris").output));
    assert!(in_chinese_locale("compare --help").output.starts_with("用多种评估方法比较模型"));
    assert!(!is_chinese(&in_chinese_locale("check sample:iris --lang en").output));
}

#[test]
fn a_closed_pipe_is_no_error_and_the_files_are_still_written() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = desk.command("compare sample:iris --model nb --cv holdout --out out");
    let run = Run::from(command.stdout(writer).stderr(Stdio::piped()).output().unwrap());
    assert!(run.status == Some(0) && !run.errors.contains("error"), "{run:?}");
    assert!(desk.path("out/report.html").exists());
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Desk::new().succeed(&format!("completions {shell}")).contains("show-splits"), "{shell}");
    }
}

#[test]
fn other_spellings_of_an_option_give_the_same_scores() {
    let desk = Desk::new();
    let run = |options: &str| {
        let document = desk.json(&format!("compare sample:diabetes --target sex {options}"));
        let codes: Vec<_> =
            document["findings"].as_array().unwrap().iter().map(|found| found["code"].clone()).collect();
        (document["results"][0]["metrics"].clone(), document["run"]["metric"].clone(), codes)
    };
    assert_eq!(
        run("--model Forest：trees＝9，min_leaf=1 --cv kfold：k=3 --drop age，bmi --metric sensitivity"),
        run("--model forest:trees=9 --cv kfold:k=3 --drop age,bmi --metric recall")
    );
}
