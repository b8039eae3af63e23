//! How one scheme's scores, intervals and tests were made, in words for a methods paragraph.

use super::PairedTest;
use super::measure::RARE_SHARE;
use super::schedule::{Pooling, Schedule, Unit};
use crate::document::{BASELINE, Cell};
use crate::metric::class_counts;
use crate::wording::paragraph;
use crate::{Task, Text, text};

const WILSON: &str = "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. Journal of the American Statistical Association, 22, 209–212.";
const MEE: &str = "Mee, R. W. (1984). Confidence bounds for the difference between two probabilities. Biometrics, 40, 1175–1176.";
const DELONG: &str = "DeLong, E. R., DeLong, D. M., and Clarke-Pearson, D. L. (1988). Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric approach. Biometrics, 44, 837–845.";
const NADEAU: &str = "Nadeau, C., and Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52, 239–281.";
const HOLM: &str = "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, 65–70.";
const MCNEMAR: &str = "McNemar, Q. (1947). Note on the sampling error of the difference between correlated proportions or percentages. Psychometrika, 12, 153–157.";
const DIETTERICH: &str = "Dietterich, T. G. (1998). Approximate statistical tests for comparing supervised classification learning algorithms. Neural Computation, 10, 1895–1923.";
const ALPAYDIN: &str = "Alpaydin, E. (1999). Combined 5 × 2 cv F test for comparing supervised classification learning algorithms. Neural Computation, 11, 1885–1892.";
const DIEBOLD: &str = "Diebold, F. X., and Mariano, R. S. (1995). Comparing predictive accuracy. Journal of Business and Economic Statistics, 13, 253–263.";

/// The sentences on pooling and intervals. The works that they cite are added to `references`.
pub(super) fn intervals(
    task: &Task,
    schedule: &Schedule,
    cells: &[Cell],
    references: &mut Vec<&str>,
) -> Text {
    let pooling = match schedule.pooling {
        Pooling::Once => {
            text!("Scores were computed on all test predictions together.", "各指标由全部测试预测合并计算。")
        }
        Pooling::Repeats => text!(
            "Scores were computed on each repeat's predictions together; scores and variances were then averaged over repeats.",
            "各指标先在每次重复内合并计算，再对各次重复的得分和方差取平均。"
        ),
        Pooling::Splits => text!("Scores were averaged over splits.", "各指标取各次划分的平均值。"),
        Pooling::PerRow => text!(
            "Each row's test predictions were averaged first, so that every row counts once.",
            "先对每一行的各次测试预测取平均，使每行只计一次。"
        ),
    };
    let units = schedule.units;
    let unit = match schedule.unit {
        Unit::Row => text!("test rows", "测试样本"),
        Unit::Group => text!("groups", "分组"),
        Unit::TimeBlock => text!("consecutive blocks of time", "连续时间段"),
    };
    let variance = text!(
        "Variances come from the influence values of {units} {unit}.",
        "方差用影响函数法估计，共 {units} 个{unit}。",
        unit = unit
    );
    let factor = schedule.inflation;
    let overlap = (factor > 1.0).then(|| {
        references.push(NADEAU);
        text!(
            "They were multiplied by {factor:.2} to allow for the training rows (see Nadeau and Bengio, 2003).",
            "为计入训练集带来的波动，方差乘以 {factor:.2}（参见 Nadeau 和 Bengio，2003）。"
        )
    });
    let rare = schedule.inflation_for_rare_class();
    let has_rare_class =
        class_counts(task).iter().any(|&rows| (rows as f64) < RARE_SHARE * task.rows() as f64);
    let for_rare = (has_rare_class && rare > factor && schedule.splits() > 1).then(|| {
        text!(
            "For counts that rest on a rare class, the factor was {rare:.2}.",
            "对于主要取决于稀有类别的计数类指标，该系数取 {rare:.2}。"
        )
    });
    let shape = if task.classes().is_some() {
        references.extend([WILSON, MEE]);
        let counts = text!(
            "The 95% intervals are Wilson's (1927) on the matching effective sample size, and metrics that weigh classes unequally also draw on a score interval over the classes (Mee, 1984).",
            "95% 置信区间采用相应有效样本量下的 Wilson（1927）区间；对各类别权重不等的指标，还采用按类别分层的得分区间（Mee，1984）。"
        );
        paragraph([counts].into_iter().chain(ranks(cells, references)))
    } else {
        text!(
            "The 95% intervals were formed on the logarithm of the error, and widened upward for large errors that the sample may lack.",
            "95% 置信区间在误差的对数尺度上构造，并考虑到样本可能漏掉较大的误差，向误差增大的一侧放宽。"
        )
    };
    paragraph([pooling, variance].into_iter().chain(overlap).chain(for_rare).chain([shape]))
}

/// The sentence on AUC, if any model but the baseline has one.
fn ranks(cells: &[Cell], references: &mut Vec<&str>) -> Option<Text> {
    let rivals = cells.iter().filter(|cell| cell.model != BASELINE);
    let auc = rivals.filter_map(|cell| cell.metrics.get("auc")).find(|auc| auc.value.is_some())?;
    if auc.interval.is_none() && auc.reason.is_some() {
        return Some(text!(
            "AUC and average precision were pooled over splits, which biases them low, and have no interval.",
            "AUC 和平均精确率合并各次划分后计算，结果偏低，且未给出区间。"
        ));
    }
    references.push(DELONG);
    Some(text!(
        "AUC was computed within splits wherever they hold both classes, with the variance of DeLong et al. (1988), and so was average precision where every split holds 30 rows of each class.",
        "AUC 在同时含有正反类的划分内计算，其方差按 DeLong 等（1988）的方法估计；若每次划分中各类别都不少于 30 行，平均精确率也在划分内计算。"
    ))
}

/// The sentence on paired tests. The works that it cites are added to `references`.
pub(super) fn tests(test: PairedTest, schedule: &Schedule, references: &mut Vec<&str>) -> Text {
    let (name, source) = match test {
        PairedTest::Auto if schedule.unit == Unit::TimeBlock => (
            text!(
                "a Diebold–Mariano (1995) test on blocks of time",
                "基于时间段的 Diebold–Mariano（1995）检验"
            ),
            Some(DIEBOLD),
        ),
        PairedTest::Auto => (
            text!(
                "a paired test on the differences of their influence values",
                "基于影响函数值之差的配对检验"
            ),
            None,
        ),
        PairedTest::CorrectedT => (
            text!(
                "the corrected t test of Nadeau and Bengio (2003)",
                "校正 t 检验（Nadeau 和 Bengio，2003）"
            ),
            Some(NADEAU),
        ),
        PairedTest::McNemar => {
            (text!("the exact McNemar (1947) test", "精确 McNemar（1947）检验"), Some(MCNEMAR))
        }
        PairedTest::FiveByTwo => (
            text!("the 5 × 2 cv t test (Dietterich, 1998)", "交叉验证 5 × 2 t 检验（Dietterich，1998）"),
            Some(DIETTERICH),
        ),
        PairedTest::FiveByTwoF => (
            text!(
                "the combined 5 × 2 cv F test (Alpaydin, 1999)",
                "交叉验证 5 × 2 联合 F 检验（Alpaydin，1999）"
            ),
            Some(ALPAYDIN),
        ),
    };
    references.extend(source.into_iter().chain([HOLM]));
    text!(
        "Models were compared by {name}, at the 5% level after Holm's (1979) correction for the number of pairs.",
        "模型之间的比较采用{name}，显著性水平为 5%，并用 Holm（1979）方法校正多重比较。",
        name = name
    )
}
