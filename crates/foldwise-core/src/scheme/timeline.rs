//! Rows in the order of time, cut only between different times.

use std::cmp::Ordering;
use std::ops::Range;

use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use super::{check_limits, coded_groups};
use crate::hash::mix;
use crate::plan::{Coded, Design, Layout, Side, Window};
use crate::task::pick;
use crate::{Plan, Result, Row, Spec, Task, Text, data_error, text, usage_error};

/// The length of a gap or of a window.
pub(super) enum Length {
    Rows(usize),
    /// A stretch of the calendar, for a column of dates.
    Span(Span),
    /// A difference in the numbers of a column such as a year or a step.
    Units(f64),
}

impl Length {
    pub fn take(spec: &mut Spec, key: &'static str, least_rows: usize) -> Result<Option<Self>> {
        let expected = text!(
            "a number of rows, or a length of time such as 12h, 7d, 3mo or 2units",
            "行数，或 12h、7d、3mo、2units 这样的时间长度"
        );
        spec.take(key, expected, |value| {
            if let Ok(rows) = value.parse() {
                return (rows >= least_rows).then_some(Self::Rows(rows));
            }
            if let Some(number) = value.strip_suffix("units").or(value.strip_suffix("unit")) {
                return number
                    .trim()
                    .parse()
                    .ok()
                    .filter(|units| (0.0..f64::INFINITY).contains(units))
                    .map(Self::Units);
            }
            value.parse().ok().filter(|span: &Span| !span.is_negative()).map(Self::Span)
        })
    }

    pub fn describe(&self) -> Text {
        match self {
            Self::Rows(rows) => text!("{rows} rows", "{rows} 行"),
            Self::Span(span) => text!("{span:#}", "{span:#}"),
            Self::Units(units) => text!("{units} time units", "{units} 个时间单位"),
        }
    }

    pub fn describe_gap(&self) -> Option<Text> {
        (!matches!(self, Self::Rows(0)))
            .then(|| text!("a gap of {length}", "间隔 {length}", length = self.describe()))
    }
}

/// The rows of a task from earliest to latest. Without times, that is their order in the file.
pub(super) struct Timeline<'a> {
    task: &'a Task,
    order: Vec<Row>,
    times: Vec<f64>,
    /// The places in `order` where a new time begins.
    starts: Vec<usize>,
}

impl<'a> Timeline<'a> {
    pub fn new(task: &'a Task) -> Self {
        let row_numbers = || task.row_numbers.iter().map(|&number| f64::from(number)).collect();
        let times: Vec<f64> = task.times.as_ref().map_or_else(row_numbers, |times| times.values.clone());
        let mut order = task.every_row();
        order.sort_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
        let times = pick(&times, &order);
        let starts =
            (0..times.len()).filter(|&place| place == 0 || times[place] > times[place - 1]).collect();
        Self { task, order, times, starts }
    }

    /// Moves each of the ascending places `wanted` to the nearest change of time that no other took.
    pub fn cuts(&self, wanted: &[usize]) -> Result<Vec<usize>> {
        let (needed, found) = (wanted.len() + 1, self.starts.len());
        if found < needed {
            return Err(data_error!(
                "these splits need at least {needed} different times, but the data has {found}",
                "这些划分至少需要 {needed} 个不同的时间，但数据只有 {found} 个"
            ));
        }
        let mut taken = 0;
        let cut = |(index, &place): (usize, &usize)| {
            let after = self.starts.partition_point(|&start| start < place).clamp(1, found - 1);
            let earlier = self.starts[after - 1].abs_diff(place) < self.starts[after].abs_diff(place);
            taken = (after - usize::from(earlier)).clamp(taken + 1, found - (wanted.len() - index));
            self.starts[taken]
        };
        Ok(wanted.iter().enumerate().map(cut).collect())
    }

    /// The places from `first` that end at least `gap` before `cut`, and span at most `window`.
    pub fn before(
        &self,
        first: usize,
        cut: usize,
        gap: Option<&Length>,
        window: Option<&Length>,
    ) -> Result<Range<usize>> {
        let place_of = |time: f64| self.times.partition_point(|&earlier| earlier < time);
        let end_time = match gap {
            None => self.times[cut],
            Some(Length::Rows(rows)) => self.times[cut.saturating_sub(*rows)],
            Some(length) => self.earlier(self.times[cut], length)?,
        };
        let end = place_of(end_time);
        let start = match window {
            None => first,
            // One time with more rows than the window is taken whole, since it cannot be cut.
            Some(Length::Rows(rows)) => {
                let fitting = self.starts.partition_point(|&start| start < end.saturating_sub(*rows));
                self.starts[fitting].min(place_of(self.times[end.saturating_sub(1)]))
            }
            Some(length) => place_of(self.earlier(end_time, length)?),
        };
        if start.max(first) >= end {
            let available = cut - first;
            return Err(data_error!(
                "gap and window leave none of the {available} rows before a held-out period; shorten the gap or widen the window",
                "gap 和 window 使留出期之前的 {available} 行全部无法使用；请缩短 gap 或加大 window"
            ));
        }
        Ok(start.max(first)..end)
    }

    fn earlier(&self, time: f64, length: &Length) -> Result<f64> {
        match (length, self.task.times.as_ref().map(|times| times.dates)) {
            (Length::Units(units), Some(false)) => Ok(time - units),
            (Length::Span(span), Some(true)) => Ok(subtract(time, *span).unwrap_or(f64::NEG_INFINITY)),
            (_, Some(true)) => Err(usage_error!(
                "the time column holds dates; give the length as 12h, 7d or 3mo, or in rows",
                "时间列是日期；请把长度写成 12h、7d、3mo 的形式，或写行数"
            )),
            (_, Some(false)) => Err(usage_error!(
                "the time column holds plain numbers, not dates; give the length as 7units, or in rows",
                "时间列是普通数字而不是日期；请把长度写成 7units 的形式，或写行数"
            )),
            (_, None) => {
                Err(usage_error!("a length of time needs --time", "按时间给出长度时需要指定 --time"))
            }
        }
    }

    /// The plan of `windows`, less the rows that would put a group on two sides.
    pub fn into_plan(self, windows: Vec<Window>, seed: u64) -> Result<Plan> {
        let rows = self.order.len();
        let Some(groups) = coded_groups(self.task) else {
            return Ok(Plan::new(rows, Design::Time, Layout::Windows { order: self.order, windows }));
        };
        check_limits(windows.len(), windows.len() * rows)?;
        let separate = |(number, window): (u64, &Window)| {
            let mut sides = window.sides(&self.order);
            let later_sides = [Side::Test, Side::Validation];
            for later in &later_sides[..1 + usize::from(!window.validation.is_empty())] {
                separate_groups(&mut sides, &groups, *later, mix(seed, number));
            }
            let has = |side| sides.contains(&side);
            if has(Side::Train) && has(Side::Test) && (window.validation.is_empty() || has(Side::Validation))
            {
                return Ok(sides);
            }
            Err(data_error!(
                "the periods of split {number} hold too few groups to give each side its own; use fewer splits, or leave out --group",
                "第 {number} 次划分的时间段内分组太少，无法让各部分都有各自的分组；请减少划分次数，或去掉 --group"
            ))
        };
        let splits = (1..).zip(&windows).map(separate).collect::<Result<_>>()?;
        Ok(Plan::new(rows, Design::Time, Layout::Sides(splits)).with_groups(true))
    }
}

/// `None` when the result lies before the calendar begins.
fn subtract(seconds: f64, span: Span) -> Option<f64> {
    let moment = Offset::UTC.to_datetime(Timestamp::from_second(seconds as i64).ok()?);
    Some(seconds - moment.duration_since(moment.checked_sub(span).ok()?).as_secs_f64())
}

/// Gives each group that has rows on the side `later` and before it to one of the two, and drops its other rows.
///
/// Groups go to `later` in order of how much of them lies there, as far as makes the product of the
/// two sizes largest. That keeps most rows where few groups straddle, and both sides where all do.
fn separate_groups(sides: &mut [Side], groups: &Coded, later: Side, seed: u64) {
    let is_earlier = |side| side == Side::Train || (side == Side::Validation && later == Side::Test);
    let mut counts = vec![(0_u64, 0_u64); groups.levels()];
    for (&side, &group) in sides.iter().zip(&groups.codes) {
        counts[group as usize].0 += u64::from(is_earlier(side));
        counts[group as usize].1 += u64::from(side == later);
    }
    let mut candidates: Vec<usize> = (0..counts.len()).filter(|&group| counts[group].1 > 0).collect();
    let by_share =
        |a: usize, b: usize| -> Ordering { (counts[a].0 * counts[b].1).cmp(&(counts[b].0 * counts[a].1)) };
    candidates.sort_by(|&a, &b| by_share(a, b).then_with(|| mix(seed, a as u64).cmp(&mix(seed, b as u64))));
    let mut kept = (counts.iter().map(|count| count.0).sum::<u64>(), 0);
    let product = |(taken, &group): (usize, &usize)| {
        kept = (kept.0 - counts[group].0, kept.1 + counts[group].1);
        (kept.0 * kept.1, taken)
    };
    let taken = (1..).zip(&candidates).map(product).max().map_or(0, |(_, taken)| taken);
    let mut goes_later = vec![false; counts.len()];
    candidates[..taken].iter().for_each(|&group| goes_later[group] = true);
    for (side, &group) in sides.iter_mut().zip(&groups.codes) {
        if if goes_later[group as usize] { is_earlier(*side) } else { *side == later } {
            *side = Side::Unused;
        }
    }
}
