//! A bar on standard error that leaves nothing behind.

use super::escape::visible;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::sync::{PoisonError, RwLock};

const DRAWS_A_SECOND: u8 = 10;
const TEMPLATE: &str = "{msg} {wide_bar} {pos}/{len} · {elapsed}";

pub struct Progress {
    visible: bool,
    bar: RwLock<Option<ProgressBar>>,
}

impl Progress {
    pub fn new(visible: bool) -> Self {
        Self { visible, bar: RwLock::new(None) }
    }

    /// Begins a stage, in place of any earlier one.
    pub fn start(&self, label: &str, total: u64) {
        self.finish();
        if !self.visible {
            return;
        }
        let style = ProgressStyle::with_template(TEMPLATE);
        let target = ProgressDrawTarget::stderr_with_hz(DRAWS_A_SECOND);
        let bar = ProgressBar::with_draw_target(Some(total), target)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(visible(label))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        *self.bar.write().unwrap_or_else(PoisonError::into_inner) = Some(bar);
    }

    pub fn advance(&self) {
        if let Some(bar) = &*self.bar.read().unwrap_or_else(PoisonError::into_inner) {
            bar.inc(1);
        }
    }

    pub fn finish(&self) {
        if let Some(bar) = self.bar.write().unwrap_or_else(PoisonError::into_inner).take() {
            bar.finish_and_clear();
        }
    }
}
