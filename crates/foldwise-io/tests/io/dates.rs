//! The time column.

use foldwise_core::table::{Column, Table, date};
use foldwise_core::task::{DateOrder, Roles, prepare, times_of};

use super::*;

fn times(cells: &[&str], order: Option<DateOrder>) -> Result<Vec<String>> {
    let every_row: Vec<u32> = (1..=cells.len() as u32).collect();
    let times = times_of(&Column::from_text("date", cells)?, &every_row, order)?;
    Ok(times
        .values
        .iter()
        .map(|&time| if times.dates { date::spell(time) } else { time.to_string() })
        .collect())
}

#[test]
fn dates_are_read_as_people_write_them() {
    let days = [
        "2024-03-25",
        "2024/3/25",
        "2024.3.25",
        "25/03/2024",
        "25.3.2024",
        "3/25/2024",
        "3/25/24",
        "2024年3月25日",
        "２０２４年３月２５号",
        "25 March 2024",
        "Mon, Mar 25th 2024",
        "25-Mar-24",
        "25MAR2024",
        "20240325",
        "45376",
    ];
    for cell in days {
        assert_eq!(times(&[cell], None).unwrap(), ["2024-03-25"], "{cell}");
    }
    let moments = [
        "2024-03-25 14:05",
        "2024-03-25T22:05:00+08:00",
        "2024-03-25T14:05:00.000Z",
        "3/25/2024 2:05 PM",
        "2024年3月25日 下午2时5分",
    ];
    for cell in moments {
        assert_eq!(times(&[cell], None).unwrap(), ["2024-03-25 14:05:00"], "{cell}");
    }
    assert_eq!(
        times(&["2024-03", "Apr 2024", "2024年5月"], None).unwrap(),
        ["2024-03-01", "2024-04-01", "2024-05-01"]
    );
    assert_eq!(times(&["2019", "2020.5"], None).unwrap(), ["2019", "2020.5"]);
}

#[test]
fn one_day_past_the_twelfth_settles_the_order_of_the_whole_column() {
    assert_eq!(times(&["01-02-2011", "13-02-2011"], None).unwrap(), ["2011-02-01", "2011-02-13"]);
    assert_eq!(times(&["01-02-2011", "02-13-2011"], None).unwrap(), ["2011-01-02", "2011-02-13"]);
}

#[test]
fn dates_that_could_be_either_order_need_the_option() {
    let cells = ["01/01/2024", "01/02/2024"];
    assert_refused(times(&cells, None), &["row 2, column \"date\"", "--date-order dmy", "--date-order mdy"]);
    assert_eq!(times(&cells, Some(DateOrder::MonthFirst)).unwrap()[1], "2024-01-02");
    assert_eq!(times(&["24/03/05"], Some(DateOrder::YearFirst)).unwrap(), ["2024-03-05"]);
    assert_refused(times(&["13/01/2024"], Some(DateOrder::MonthFirst)), &["row 1", "--date-order"]);
}

#[test]
fn a_time_that_is_missing_or_impossible_is_named() {
    let with = |last| times(&["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04", last], None);
    assert_refused(with(""), &["row 5", "missing"]);
    assert_refused(with("2024-02-30"), &["row 5", "2024-02-30"]);
    assert_refused(times(&["13/01/2024", "01/13/2024"], None), &["row 2"]);
}

#[test]
fn dates_that_were_saved_as_numbers_are_left_out_like_any_others() {
    let data = |name: &str, cell: &dyn Fn(u32) -> String| {
        let days = [3, 9, 4, 4, 27, 11, 0, 15];
        let table = Table::new(vec![
            Column::from_text(name, days.map(|day| if day > 0 { cell(day) } else { String::new() })).unwrap(),
            Column::numbers("dose", vec![0.5, 1.5, 0.7, 2.0, 0.1, 0.9, 1.1, 1.3]),
            Column::numbers("cured", vec![0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]),
        ]);
        prepare(&table, &Roles::default()).unwrap().data
    };
    let (written, packed) = (|day| format!("2024-03-{day:02}"), |day| format!("202403{day:02}"));
    let serial = |day: u32| (45_351 + day).to_string();
    for name in ["date", "VisitDate", "date_of_birth", "to_date", "入院日期", "日期（首次）"] {
        assert_eq!(data(name, &serial), data(name, &written));
    }
    assert_eq!(data("admitted", &packed), data("admitted", &written));
    assert_eq!(data("admitted", &written).features, ["dose"]);
    for name in ["age_in_days", "candidate_votes", "Sales to date", "price_at_sale_date", "到期日期余额"]
    {
        assert_eq!(data(name, &serial).features, [name, "dose"]);
    }
    assert_eq!(data("date_total", &|day| (2_000 * day + 15_000).to_string()).features.len(), 2);
}

fn times_in(cells: &[&str]) -> Result<Vec<f64>> {
    let table = read(lines("t,y", cells.len(), |row| format!("{},{row}", cells[row])));
    foldwise_core::task::times_of(&table.columns[0], &Vec::from_iter(1..=cells.len() as u32), None)
        .map(|times| times.values)
}

#[test]
fn times_that_do_not_sort_as_written_are_read_in_their_true_order() {
    for cells in [
        ["20112019", "01122019", "15012020", "02022020"],
        ["11202019", "12012019", "01152020", "02022020"],
        ["11.1990", "12.1990", "01.1991", "02.1991"],
        ["111990", "121990", "011991", "021991"],
        ["01/13/60", "02/14/68", "03/15/69", "04/16/84"],
        ["01/13/98", "02/14/99", "03/15/00", "04/16/45"],
        ["Mar-15", "Mar-16", "Mar-17", "Mar-18"],
        ["Nov-19", "Dec-19", "Jan-20", "Feb-20"],
    ] {
        assert!(times_in(&cells).unwrap().is_sorted_by(|a, b| a < b), "{cells:?}");
    }
}

#[test]
fn times_whose_order_is_lost_are_refused() {
    assert_refused(times_in(&["1990.9", "1990.10", "1990.11", "1991.1"]), &["row 3", "2024-10"]);
    assert_refused(times_in(&["Jan-01", "Jan-15", "Jan-29", "Feb-12"]), &["Jan-01", "write dates as"]);
}
