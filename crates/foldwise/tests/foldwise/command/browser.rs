//! The report as a browser shows it.
#![cfg(unix)]

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::plain_text::{CLASSES, score_awkward_names};
use super::{Desk, classes_csv, noise};

const LAYOUT_FAULTS: &str = include_str!("layout_faults.js");
const WIDTHS: [u32; 2] = [360, 1200];

/// Opens the report on a phone and on a desktop, and expects nothing to go wrong on either.
fn open_report(browser: &mut Chromium, desk: &Desk) {
    for width in WIDTHS {
        assert_eq!(browser.open(&desk.path("out/report.html"), width), [""; 0]);
        assert_eq!(browser.evaluate(LAYOUT_FAULTS), json!([]), "at {width} pixels");
    }
}

fn texts(browser: &mut Chromium, selector: &str) -> Vec<String> {
    let found = browser
        .evaluate(&format!("[...document.querySelectorAll('{selector}')].map((node) => node.textContent)"));
    serde_json::from_value(found).unwrap()
}

fn sections(browser: &mut Chromium) -> Value {
    browser.evaluate("[...document.querySelectorAll('section')].map((section) => section.id).join(' ')")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn rounded(number: &Value) -> String {
    format!("{:.3}", number.as_f64().unwrap())
}

#[test]
fn every_section_has_the_documents_numbers() {
    let (desk, mut browser) = (Desk::new(), Chromium::start());
    desk.write("data.csv", classes_csv(120, ["size", "weight", "诊断"], &["患病", "健康"]));
    for lang in ["en", "zh"] {
        let command = format!(
            "compare data.csv --model nb --model knn:k=1/9 --cv kfold:k=4 --importance --out out --lang {lang}"
        );
        let document = desk.json(&command);
        open_report(&mut browser, &desk);
        assert_eq!(
            sections(&mut browser),
            "verdict scores folds differences classes curves splits models hard-rows methods"
        );
        assert_eq!(json!(texts(&mut browser, ".verdict p")), document["verdict"]["sentences"]);
        check_scores(&mut browser, &document);
        check_details(&mut browser, &document);
        check_hardest_rows(&mut browser, &desk.read("out/predictions.csv"));
        let methods = texts(&mut browser, "#methods").concat();
        let facts = [
            &document["data"]["hash"],
            &document["run"]["version"],
            &document["schemes"][0]["description"],
            &document["models"][1]["description"],
        ];
        assert!(
            facts.iter().all(|fact| methods.contains(fact.as_str().unwrap())) && methods.contains(&command),
            "{methods}"
        );
    }
}

fn check_scores(browser: &mut Chromium, document: &Value) {
    for (row, result) in (1..).zip(items(&document["results"])) {
        let (metrics, accuracy) = (&result["metrics"], &result["metrics"]["accuracy"]);
        let dagger = if result["tied_with_best"] == true { "†" } else { "" };
        let mut expected = vec![
            format!("{} ± {}{dagger}", rounded(&accuracy["value"]), rounded(&accuracy["sd"])),
            format!("[{}, {}]", rounded(&accuracy["interval"][0]), rounded(&accuracy["interval"][1])),
        ];
        let shown = |value: &Value| if value.is_null() { "-".to_owned() } else { rounded(value) };
        let others = ["precision", "recall", "specificity", "f1", "auc"].into_iter();
        let others =
            others.filter(|metric| *metric != "specificity" || document["data"]["positive"].is_string());
        expected.extend(others.map(|metric| shown(&metrics[metric]["value"])));
        assert_eq!(texts(browser, &format!("#scores tbody tr:nth-child({row}) td"))[2..], expected);
        assert_eq!(
            texts(browser, &format!("#scores tbody tr:nth-child({row}) b")).len() == 1,
            result["best"] == true
        );
        let by_split: Vec<_> =
            items(&result["splits"]).map(|split| rounded(&split["metrics"]["accuracy"])).collect();
        assert_eq!(texts(browser, &format!("#folds td:nth-child({})", row + 3)), by_split);
    }
    assert_eq!(texts(browser, "#folds td:nth-child(3)"), ["30"; 4]);
}

fn check_details(browser: &mut Chromium, document: &Value) {
    let differences: Vec<_> =
        items(&document["comparisons"]).map(|pair| rounded(&pair["difference"])).collect();
    assert_eq!(texts(browser, "#differences td:nth-child(3)"), differences);
    let bayes = &document["results"][0];
    let counts: Vec<_> = items(&bayes["confusion"]).flat_map(items).map(Value::to_string).collect();
    assert!(texts(browser, "#figure-confusion-nb text").ends_with(&counts));
    let recalls: Vec<_> = items(&bayes["per_class"]).map(|class| rounded(&class["recall"])).collect();
    assert_eq!(texts(browser, "#classes td:nth-child(3)"), recalls);
    assert!(
        texts(browser, "#figure-roc")
            .concat()
            .contains(&format!("({})", rounded(&bayes["metrics"]["auc"]["value"])))
    );
    assert!(texts(browser, "#figure-shares-kfold text").contains(&"4 (n = 30)".to_owned()));
    assert_eq!(texts(browser, "#models td")[3], rounded(&document["results"][1]["tuning"]["inner_score"]));
    let chosen: Vec<_> =
        items(&document["results"][1]["tuning"]["choices"]).map(|choice| &choice["keys"]).collect();
    assert_eq!(json!(texts(browser, "#folds td:last-child")), json!(chosen));
    assert_eq!(texts(browser, "#figure-importance-nb text")[..2], ["weight", "size"]);
}

/// With two models, the rows that most get wrong are those that both do.
fn check_hardest_rows(browser: &mut Chromium, predictions: &str) {
    let records: Vec<Vec<_>> = predictions.lines().map(|line| line.split(',').collect()).collect();
    let mistakes = |row: &String| {
        records
            .iter()
            .filter(|cells| cells[0] != "baseline" && cells[3] == row && cells[4] != cells[5])
            .count()
    };
    let hardest: Vec<_> =
        (1..=120).map(|row| row.to_string()).filter(|row| mistakes(row) == 2).take(15).collect();
    assert!(!hardest.is_empty());
    assert_eq!(texts(browser, "#hard-rows td:first-child"), hardest);
}

#[test]
fn nothing_overlaps_or_is_cut_off_with_many_classes_long_names_groups_or_a_regression() {
    let (desk, mut browser) = (Desk::new(), Chromium::start());
    let letters: Vec<_> = ('A'..='Z').map(String::from).collect();
    desk.write("letters.csv", classes_csv(260, ["a", "b", "letter"], &letters));
    let long = ["WIDE_MEASUREMENT_".repeat(9), "非常长的中文名称".repeat(9), "word ".repeat(30) + "end"];
    desk.write("long.csv", classes_csv(60, [&long[0], &long[1], &long[2]], &long));
    let rows =
        (0..60).map(|row| format!("{},{}\n", noise(row, 0), 1e14 + 1e12 * (noise(row, 0) + noise(row, 1))));
    desk.write("huge.csv", "x,y\n".to_owned() + &rows.collect::<String>());
    let runs = [
        "huge.csv --model knn --cv kfold:k=3",
        "letters.csv --model nb --cv kfold:k=2,repeats=30",
        "long.csv --model nb --model tree:max_depth=4,min_leaf=2,criterion=entropy,max_splits=12 --cv kfold:k=3 --cv kfold:k=3,shuffle=false,stratify=false --importance --rules",
        "sample:penguins --target sex --group island --model nb --cv loo",
        "sample:diabetes --model knn --cv holdout --cv bootstrap:repeats=20",
    ];
    for (arguments, lang) in runs.iter().flat_map(|arguments| [(arguments, "en"), (arguments, "zh")]) {
        println!("{arguments} --lang {lang}");
        desk.succeed(&format!("compare {arguments} --no-audit --out out --lang {lang}"));
        open_report(&mut browser, &desk);
    }
    assert_eq!(sections(&mut browser), "verdict scores folds differences residuals splits hard-rows methods");
}

#[test]
fn names_that_look_like_code_stay_text_in_the_page_and_its_charts() {
    let (desk, mut browser) = (Desk::new(), Chromium::start());
    score_awkward_names(&desk);
    open_report(&mut browser, &desk);
    assert_eq!(texts(&mut browser, "script, img, r"), [""; 0]);
    assert!(texts(&mut browser, "h1")[0].contains("<img src=x>"));
    for place in ["#classes td", "#scores td", "#figure-scores text", "#classes text"] {
        let found = texts(&mut browser, place);
        assert!(
            CLASSES.iter().all(|name| found.contains(&name.replace('\x1b', "\\u{1b}"))),
            "{place}: {found:?}"
        );
    }
    assert_eq!(browser.open(&desk.path("out/figures/scores.svg"), 600), [""; 0]);
    assert_eq!(texts(&mut browser, "parsererror, script"), [""; 0]);
}

#[test]
fn the_checks_notice_a_faulty_page() {
    let (desk, mut browser) = (Desk::new(), Chromium::start());
    let labels =
        r#"<text x="9" y="20">one</text><text x="9" y="22">two</text><text x="95" y="60">three</text>"#;
    desk.write("faulty.html", format!(r#"<figure id="f"><svg width="99">{labels}</svg></figure><img src="absent.png"><script>console.error("no")</script>"#));
    let trouble = browser.open(&desk.path("faulty.html"), 600).concat();
    assert!(trouble.contains("requestWillBeSent") && trouble.contains("consoleAPICalled"), "{trouble}");
    assert_eq!(
        browser.evaluate(LAYOUT_FAULTS),
        json!([r#"f: "two" overlaps "one""#, r#"f: "three" is cut off"#])
    );
}
