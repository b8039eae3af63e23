//! A long run as the user meets it: a progress bar with the time left, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use foldwise_core::{Lang, Watch, text};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::{SigId, low_level};

/// A run that ends sooner never shows a bar.
const PATIENCE: Duration = Duration::from_millis(1200);
const REDRAW: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;

/// A process may run several commands in turn, and only the latest may answer Ctrl-C.
static ANSWERING: Mutex<Option<SigId>> = Mutex::new(None);

/// A watch that Ctrl-C stops. With nothing done yet, or the second time, Ctrl-C ends the process.
pub fn stopped_by_ctrl_c() -> Watch {
    let watch = Watch::default();
    let running = watch.clone();
    let answer = move || match running.progress() > 0.0 && !running.is_stopped() {
        true => running.stop(),
        false => low_level::exit(super::INTERRUPTED.into()),
    };
    // SAFETY: the answer only uses atomics and `_exit`, as a signal handler may.
    // Without it, Ctrl-C still ends the process.
    let latest = unsafe { low_level::register(SIGINT, answer) }.ok();
    let earlier = std::mem::replace(&mut *ANSWERING.lock().unwrap_or_else(PoisonError::into_inner), latest);
    earlier.map(low_level::unregister);
    watch
}

/// Runs `work`, and shows the progress of `watch` if that takes long and a person is looking.
pub fn showing<T>(watch: &Watch, lang: Lang, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender wakes the other thread at once, so the bar never delays the result.
        let (_running, finished) = mpsc::channel();
        scope.spawn(move || draw_until(&finished, watch, lang));
        work()
    })
}

fn draw_until(finished: &Receiver<()>, watch: &Watch, lang: Lang) {
    let start = Instant::now();
    let still_running = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !still_running(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}%  {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style.progress_chars("=> "));
    while still_running(REDRAW) {
        let done = watch.progress();
        let words = match (watch.check(), time_left(start.elapsed(), done)) {
            (Err(_), _) => {
                text!("stopping; press Ctrl-C again to quit at once", "正在停止；再按一次 Ctrl-C 立即退出")
            }
            (Ok(()), Some(left)) => text!("about {left} left", "约剩 {left}"),
            (Ok(()), None) => text!("working", "正在计算"),
        };
        bar.set_position((done * STEPS as f64) as u64);
        bar.set_message(words.get(lang).to_owned());
    }
    bar.finish_and_clear();
}

/// As minutes and seconds, once enough is done to judge by.
fn time_left(elapsed: Duration, done: f64) -> Option<String> {
    let seconds = (elapsed.as_secs_f64() * (1.0 - done) / done).ceil() as u64;
    (0.001..1.0).contains(&done).then(|| match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_is_in_proportion_to_the_work_left() {
        assert_eq!(time_left(Duration::from_secs(25), 0.25).as_deref(), Some("1:15"));
        assert_eq!(time_left(Duration::from_secs(3700), 0.5).as_deref(), Some("1:01:40"));
        assert_eq!(time_left(Duration::from_secs(5), 0.0), None);
    }
}
