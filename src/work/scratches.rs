//! The working memory that runs of a job have left, for the next.

use std::sync::{Mutex, MutexGuard};

#[derive(Default)]
pub(super) struct Scratches<T>(Mutex<Vec<T>>);

impl<T: Default> Scratches<T> {
    pub fn take(&self) -> T {
        self.lock().pop().unwrap_or_default()
    }

    pub fn put_back(&self, scratch: T) {
        self.lock().push(scratch);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().expect("nothing panics while it holds the scratches")
    }
}
