//! Property tests whose checks call a worker. A failing input is shrunk before it is reported.

use std::cell::Cell;

use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use tokio::runtime::{Builder, Runtime};

use crate::{client::Client, reference::seeded};

/// One worker, for any number of checks.
pub struct Checker {
    client: Client,
    runtime: Runtime,
    /// Each check has a seed of its own, so that similar strategies do not repeat each other.
    checks: Cell<u64>,
}

impl Checker {
    pub fn start() -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        Self { client: runtime.block_on(async { Client::start() }), runtime, checks: Cell::new(0) }
    }

    /// Tries the same `cases` inputs on every run. The property fails by panicking.
    pub fn check<S: Strategy>(&self, cases: u32, inputs: S, property: impl AsyncFn(&Client, S::Value)) {
        self.checks.update(|checks| checks + 1);
        let mut runner =
            TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(self.checks.get()), ..seeded(cases) });
        let outcome = runner.run(&inputs, |input| {
            self.runtime.block_on(property(&self.client, input));
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{failure}"));
    }
}
