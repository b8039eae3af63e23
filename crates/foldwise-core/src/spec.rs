//! The `name:key=value,key=value` notation for models, schemes and metrics.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, Text, text, usage_error};

/// A parsed spec. Its reader takes the keys that it knows, and [`Spec::finish`] refuses the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The part before the colon.
    pub name: String,
    /// The keys that have not been taken yet, with their values, as typed.
    pub keys: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        // Typed with a Chinese keyboard throughout. A path after an ordinary colon keeps its characters.
        if !typed.contains(':') && typed.contains('：') {
            return typed.replace('：', ":").replace('，', ",").replace('＝', "=").parse();
        }
        let (name, settings) = typed.split_once(':').unwrap_or((typed, ""));
        let mut keys: Vec<(String, String)> = Vec::new();
        for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(usage_error!(
                    "in \"{typed}\", \"{setting}\" has no value; write name:key=value,key=value",
                    "“{typed}”中的“{setting}”没有取值；请写成 名称:键=值,键=值"
                ));
            };
            let key = key.trim().to_lowercase();
            if keys.iter().any(|(earlier, _)| *earlier == key) {
                return Err(usage_error!("\"{typed}\" gives {key} twice", "“{typed}”重复给出了 {key}"));
            }
            keys.push((key, value.trim().to_owned()));
        }
        Ok(Self { name: name.trim().to_lowercase(), keys, known: Vec::new() })
    }
}

impl Spec {
    /// Takes `key` if it was given. `read` returns `None` for a value that is not `expected`.
    pub fn take<T>(
        &mut self,
        key: &'static str,
        expected: Text,
        read: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        self.known.push(key);
        let Some(position) = self.keys.iter().position(|(given, _)| given == key) else {
            return Ok(None);
        };
        let (name, (_, value)) = (&self.name, self.keys.remove(position));
        read(&value).map(Some).ok_or_else(|| {
            usage_error!(
                "{name}: {key} must be {expected}, not \"{value}\"",
                "{name}：{key} 应为{expected}，而不是“{value}”",
                expected = expected
            )
        })
    }

    /// Takes a whole number of at least `least`.
    pub fn count(&mut self, key: &'static str, least: usize) -> Result<Option<usize>> {
        let expected = text!("a whole number of at least {least}", "不小于 {least} 的整数");
        self.take(key, expected, |value| value.parse().ok().filter(|count| *count >= least))
    }

    /// Takes a finite number above zero.
    pub fn positive(&mut self, key: &'static str) -> Result<Option<f64>> {
        self.take(key, text!("a number above 0", "大于 0 的数"), |value| {
            value.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0)
        })
    }

    /// Takes a finite number that is zero or more.
    pub fn non_negative(&mut self, key: &'static str) -> Result<Option<f64>> {
        self.take(key, text!("a number of at least 0", "不小于 0 的数"), |value| {
            value.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
        })
    }

    /// Takes `true` or `false`.
    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>> {
        self.choice(key, &[("true", true), ("false", false)])
    }

    /// Takes one of the named `choices`.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names = choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        self.take(key, text!("one of {names}", " {names} 之一"), |value| {
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|(_, choice)| *choice)
        })
    }

    /// Fails if a key is left that nothing took.
    pub fn finish(self) -> Result<()> {
        let Some((key, _)) = self.keys.first() else { return Ok(()) };
        let (name, known) = (&self.name, self.known.join(", "));
        Err(if known.is_empty() {
            usage_error!(
                "{name} takes no keys, but was given \"{key}\"",
                "{name} 不接受任何键，却给出了“{key}”"
            )
        } else {
            usage_error!(
                "{name} has no key \"{key}\"; its keys are {known}",
                "{name} 没有键“{key}”；可用的键有 {known}"
            )
        })
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        for (position, (key, value)) in self.keys.iter().enumerate() {
            write!(formatter, "{}{key}={value}", if position == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}
