//! A progress bar on stderr. It shows only on a terminal, and only if a download takes a while.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use hookpack_registry::Progress;
use indicatif::{ProgressBar, ProgressStyle};

const SHOW_AFTER: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct Bar(RefCell<Option<Download>>);

struct Download {
    started: Instant,
    shown: Option<ProgressBar>,
}

fn show(path: &str, total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            "{msg} [{bar:24}] {bytes}/{total_bytes}",
        ),
        None => (ProgressBar::no_length(), "{msg} {bytes}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style.progress_chars("=> "))
        .with_message(format!("Downloading {path}"))
}

impl Progress for Bar {
    fn advance(&self, path: &str, received: u64, total: Option<u64>) {
        let mut current = self.0.borrow_mut();
        let download = current.get_or_insert_with(|| Download {
            started: Instant::now(),
            shown: None,
        });
        if download.started.elapsed() > SHOW_AFTER {
            let bar = download.shown.get_or_insert_with(|| show(path, total));
            bar.set_position(received);
        }
    }

    fn finish(&self) {
        if let Some(bar) = self.0.take().and_then(|download| download.shown) {
            bar.finish_and_clear();
        }
    }
}
