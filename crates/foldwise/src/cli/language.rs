//! Settles the language before the arguments are parsed, so that help and usage errors follow it.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldwise_core::Lang;

/// clap builds its help from expressions that take no argument, so the choice has to be global.
static HELP_IN_CHINESE: AtomicBool = AtomicBool::new(false);

/// The language named by `--lang`, or else that of the locale.
pub fn choose(args: &[OsString]) -> Lang {
    let lang = named(args).unwrap_or_else(of_locale);
    HELP_IN_CHINESE.store(lang == Lang::Zh, Relaxed);
    lang
}

/// A piece of help in the chosen language.
pub fn say(english: &'static str, chinese: &'static str) -> &'static str {
    if HELP_IN_CHINESE.load(Relaxed) { chinese } else { english }
}

/// As [`say`], with a list of `names` in the place of `{}`.
pub fn naming(
    names: impl Iterator<Item = &'static str>,
    english: &'static str,
    chinese: &'static str,
) -> String {
    say(english, chinese).replace("{}", &names.collect::<Vec<_>>().join(say(", ", "、")))
}

/// The end of a command's help: each of `commands` as it would be typed.
pub fn examples(commands: &[&str]) -> String {
    let title = say("Examples:", "示例：").to_owned();
    commands.iter().fold(title, |help, command| format!("{help}\n  foldwise {command}"))
}

/// Reads the value of `--lang`.
pub fn parse(name: &str) -> Result<Lang, &'static str> {
    match name.to_lowercase().as_str() {
        "en" => Ok(Lang::En),
        "zh" => Ok(Lang::Zh),
        _ => Err(say("the languages are en and zh", "可用的语言有 en 和 zh")),
    }
}

fn named(args: &[OsString]) -> Option<Lang> {
    let mut words = args.iter().filter_map(|word| word.to_str());
    let name = match words.find_map(|word| word.strip_prefix("--lang"))? {
        "" => words.next()?,
        joined => joined.strip_prefix('=')?,
    };
    parse(name).ok()
}

/// The language of the user's locale.
pub fn of_locale() -> Lang {
    if sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh")) { Lang::Zh } else { Lang::En }
}
