//! The worker as an operator meets it: limits, faults, drain, TLS, settings and reports.

#[path = "../common/mod.rs"]
mod common;
mod support;

mod admission;
mod drain;
mod memory;
mod peers;
mod reports;
mod searches;
mod settings;
mod sharing;
mod stopping;
mod tables;
mod tls;
mod transport;
mod web;
