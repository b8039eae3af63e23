//! Keyword options, which arrive as a dictionary with `None` for those not given.

use std::str::FromStr;

use foldwise::{Error, Lang, Result, Settings};
use foldwise_core::task::Roles;
use foldwise_io::ReadOptions;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::caller::Session;

pub fn parsed<T: FromStr<Err = Error>>(typed: Option<&str>) -> Result<Option<T>> {
    typed.map(str::parse).transpose()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SessionOptions {
    threads: Option<usize>,
    lang: Option<String>,
}

impl SessionOptions {
    pub fn session(&self) -> PyResult<Session> {
        let session = Session::with_threads(self.threads);
        let lang = match self.lang.as_deref() {
            None => session.lang,
            Some("en") => Lang::En,
            Some("zh") => Lang::Zh,
            Some(other) => {
                return Err(PyValueError::new_err(format!("lang must be 'en' or 'zh', not '{other}'")));
            }
        };
        Ok(Session { lang, ..session })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct DataOptions {
    target: Vec<String>,
    task: Option<String>,
    positive: Option<String>,
    features: Vec<String>,
    drop: Vec<String>,
    group: Option<String>,
    time: Option<String>,
    date_order: Option<String>,
    sheet: Option<String>,
    encoding: Option<String>,
    separator: Option<String>,
    header: Option<bool>,
    decimal: Option<char>,
}

impl DataOptions {
    pub fn resolve(self) -> Result<(ReadOptions, Roles)> {
        let Self {
            target,
            positive,
            features,
            drop,
            group,
            time,
            sheet,
            encoding,
            separator,
            header,
            decimal,
            ..
        } = self;
        let (task, date_order) = (parsed(self.task.as_deref())?, parsed(self.date_order.as_deref())?);
        let roles =
            Roles { target, task, positive, features, drop, group, time, date_order, ..Roles::default() };
        Ok((ReadOptions { sheet, encoding, separator, header, decimal, ..ReadOptions::default() }, roles))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ModelOptions {
    scale: Option<String>,
    impute: Option<String>,
    balance: Option<String>,
    select: Option<usize>,
    inner: Option<String>,
    metric: Option<String>,
    tune: Option<bool>,
    grid_sample: Option<usize>,
    seed: Option<u64>,
}

impl ModelOptions {
    pub fn settings(self) -> Result<Settings> {
        let Self { select, inner, metric, grid_sample, .. } = self;
        Ok(Settings {
            scale: parsed(self.scale.as_deref())?.unwrap_or_default(),
            impute: parsed(self.impute.as_deref())?.unwrap_or_default(),
            balance: parsed(self.balance.as_deref())?.unwrap_or_default(),
            tune: self.tune.unwrap_or_default(),
            seed: self.seed.unwrap_or(Settings::default().seed),
            select,
            inner,
            metric,
            grid_sample,
        })
    }
}
