//! Tells the rows of data from totals and notes, below them or on top.

use std::borrow::Cow;

use foldwise_core::table::date::is_date;
use foldwise_core::table::number::{Mark, parse};
use foldwise_core::text;

use super::header::Sample;
use super::{Layout, cell, filled, quote, tally};

/// The labels of rows that sum up the others.
const TOTALS: &str = "total totals grandtotal subtotal sum 合计 总计 小计 汇总 总和 平均分 平均数 平均值 均值 标准差 最高分 最低分 最大值 最小值 中位数";

impl Layout {
    /// Whether `row`, which has no data below it, is a note or a total. If so, that is noted.
    pub fn skip_footer(&mut self, row: &[Cow<str>], above: &[Cow<str>]) -> bool {
        // These may also be a category, and all but the means a name.
        const MEANS: &str = "mean average median 平均";
        const SUMMARIES: &str = "mean average median sd std 平均 min max";
        let first =
            self.positions.iter().map(|&at| cell(row, at)).find(|cell| !cell.is_empty()).unwrap_or_default();
        let label = label_of(first);
        let is_category =
            self.words.contains(&label) || above.iter().any(|cell| cell.to_lowercase() == label);
        if tally([label.as_str()].into_iter()).1 == 0 || is_category {
            return false;
        }
        let is_first = !cell(row, self.positions[0]).is_empty();
        let among_numbers = is_first && self.is_numeric.get(self.positions[0]) == Some(&true);
        let is_among = |words: &str| is_among(&label, words);
        let follows_mean = above.first().is_some_and(|cell| self::is_among(&label_of(cell), MEANS));
        let has_gaps = filled(row) < self.names.len();
        let is_total = (is_among(TOTALS) && (is_first || has_gaps))
            || (is_among(SUMMARIES) && (among_numbers || (has_gaps && !label.is_ascii())))
            || (is_among(SUMMARIES) && is_first && self.has_row_names && (is_among(MEANS) || follows_mean));
        let spaces = |words: &str| words.matches(' ').count();
        let is_like_others = self.is_predicted
            && row.len() == self.width
            && self.words.iter().any(|known| spaces(known) >= spaces(&label));
        let is_prose = among_numbers
            || (is_first && (label.contains([':', '：', '`']) || (label.contains(' ') && !is_like_others)));
        let is_signature = row.iter().all(|cell| cell.is_empty() || (cell.contains('：') && !is_date(cell)));
        let is_short = filled(row) == 1
            || (row.len() != self.width && tally(row.iter().map(|cell| &**cell)).0 == 0 && among_numbers);
        let is_footer = self.names.len() > 1 && (is_total || (is_prose && is_short) || is_signature);
        if is_footer {
            let line = quote(row);
            self.notes.push(text!(
                "Skipped a line below the data: \"{line}\".",
                "已跳过数据下方的一行：“{line}”。"
            ));
        }
        is_footer
    }
}

impl Sample<'_> {
    /// Whether `row` is labelled as the total of those below it, as in a yearbook. `Total` may be a name, and must
    /// tower over them.
    pub fn is_leading_total(&self, row: usize) -> bool {
        let Some((top, below)) = self.rows[row..].split_first() else { return false };
        let label = label_of(cell(top, 0));
        let towers = |at: usize| {
            let size = |cells: &Vec<Cow<str>>| parse(cell(cells, at), Mark::Point).map(f64::abs);
            size(top)
                .zip(below.iter().filter_map(size).reduce(f64::max))
                .is_some_and(|(own, most)| own > 1.5 * most)
        };
        is_among(&label, TOTALS)
            && below.iter().all(|cells| label_of(cell(cells, 0)) != label)
            && (!label.is_ascii() || (0..self.width).any(towers))
    }
}

fn label_of(cell: &str) -> String {
    cell.trim_end_matches([':', '：']).to_lowercase()
}

fn is_among(label: &str, words: &str) -> bool {
    let word: String = label.split_whitespace().collect();
    words.split(' ').any(|known| known == word)
}
