//! Learners that share work between splits, yet give the result of refitting.
//!
//! A learner is a type that implements `Method`, and one line in `METHODS`. The pipeline around it
//! adds feature selection, balancing, tuning and the threshold, each inside the training rows.

mod baseline;
mod copies;
mod description;
mod knn;
mod linear;
mod method;
mod naive_bayes;
mod pipeline;
mod preprocess;
mod probabilities;
mod settings;
mod svm;
mod trees;

use foldwise_core::{Learner, Model, Result, Spec, Target, Task, Text, text, usage_error};

use method::Method;
pub use settings::{Balance, Impute, Scale, Settings};

const METHODS: &[Entry] = &[
    Entry::of::<trees::Tree>("tree", || text!("Decision tree", "决策树")),
    Entry::of::<knn::Knn>("knn", || text!("kNN", "K 近邻")),
    Entry::of::<naive_bayes::NaiveBayes>("nb", || text!("Naive Bayes", "朴素贝叶斯")),
    Entry::of::<svm::Svm>("svm", || text!("SVM", "支持向量机")),
    Entry::of::<trees::Forest>("forest", || text!("Random forest", "随机森林")),
    Entry::of::<linear::Logistic>("logistic", || text!("Logistic regression", "逻辑回归")),
    Entry::of::<linear::Lda>("lda", || text!("LDA", "线性判别分析")),
    Entry::of::<linear::Qda>("qda", || text!("QDA", "二次判别分析")),
    Entry::of::<linear::Linear>("linear", || text!("Linear regression", "线性回归")),
    Entry::of::<linear::Ridge>("ridge", || text!("Ridge regression", "岭回归")),
    Entry::of::<baseline::Baseline>("baseline", || text!("Baseline", "基线")),
];

struct Entry {
    name: &'static str,
    title: fn() -> Text,
    build: fn(Spec, &Task, &Settings) -> Result<Box<dyn Learner>>,
    load: fn(&[u8]) -> Result<Box<dyn Model>>,
}

impl Entry {
    const fn of<M: Method>(name: &'static str, title: fn() -> Text) -> Self {
        Self { name, title, build: pipeline::build::<M>, load: pipeline::load::<M> }
    }

    fn named(name: &str) -> Result<&'static Self> {
        METHODS.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let known = model_names().collect::<Vec<_>>().join(", ");
            usage_error!(
                "there is no model \"{name}\"; the models are {known}, each given by a --model of its own",
                "没有模型“{name}”；可用的模型有 {known}，每个模型各用一个 --model 给出"
            )
        })
    }
}

/// The name of every built-in model.
pub fn model_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|entry| entry.name)
}

/// What a textbook calls the built-in model that `spec` names.
pub fn title(spec: &str) -> Option<Text> {
    Entry::named(&spec.parse::<Spec>().ok()?.name).ok().map(|entry| (entry.title)())
}

/// The models that are compared when none is named. The baseline is not among them.
pub fn default_models(task: &Task) -> &'static [&'static str] {
    match task.target {
        Target::Numbers(_) => &["ridge", "tree", "knn", "svm", "forest"],
        _ => &["tree", "knn", "nb", "svm", "forest"],
    }
}

/// The learner that `spec` names, such as `svm:c=0.1/1/10`, checked against `task` and `settings`.
pub fn build(spec: &str, task: &Task, settings: &Settings) -> Result<Box<dyn Learner>> {
    let spec: Spec = spec.parse()?;
    (Entry::named(&spec.name)?.build)(spec, task, settings)
}

/// The model whose [`Model::save`] gave `bytes`.
pub fn load(bytes: &[u8]) -> Result<Box<dyn Model>> {
    (Entry::named(pipeline::saved_name(bytes)?)?.load)(bytes)
}
