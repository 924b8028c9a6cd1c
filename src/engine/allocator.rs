//! Keeps the allocator's spare memory from taking a full worker past its limit.
//!
//! Mimalloc keeps freed pages for some seconds, since using them again is much faster than getting new ones. Under a
//! mix of large requests they come to more than the budget itself. So while a budget is tight, they go back at once.

use std::{
    ffi::c_long,
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use mimalloc::sys::mi_option_purge_delay;

use super::lock;

/// The allocator is shared by all the budgets of the process.
static TIGHT_BUDGETS: Mutex<usize> = Mutex::new(0);
static USUAL_DELAY: LazyLock<c_long> = LazyLock::new(|| mimalloc::option_get(mi_option_purge_delay));

/// Whether one budget is tight.
#[derive(Default)]
pub(super) struct Pressure(AtomicBool);

impl Pressure {
    /// It ends only well below where it begins, so that it seldom changes.
    pub fn update(&self, used: usize, threshold: usize) {
        let was_tight = self.0.load(Relaxed);
        let is_tight = used > if was_tight { threshold / 2 } else { threshold };
        if is_tight != was_tight {
            self.set(is_tight);
        }
    }

    #[cold]
    fn set(&self, is_tight: bool) {
        let mut budgets = lock(&TIGHT_BUDGETS);
        let usual_delay = *USUAL_DELAY;
        *budgets += usize::from(is_tight);
        *budgets -= usize::from(self.0.swap(is_tight, Relaxed));
        mimalloc::option_set(mi_option_purge_delay, if *budgets > 0 { 0 } else { usual_delay });
        if is_tight {
            mimalloc::collect(true);
        }
    }
}

impl Drop for Pressure {
    fn drop(&mut self) {
        self.update(0, 0);
    }
}
