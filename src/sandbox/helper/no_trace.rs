//! Stands in for `trace.rs` on a system whose runs cannot be traced.

use crate::model::Ending;
use crate::sandbox::{command::Command, trouble::Trouble};

pub const WAIT_FLAGS: i32 = 0;

pub struct Tracer;

pub fn submit() {}

impl Tracer {
    pub fn new(_: &Command, _: i32) -> Self {
        Self
    }

    pub fn has_worked(&self) -> bool {
        false
    }

    pub fn follow(&mut self, _: i32, _: i32, _: impl FnOnce(Trouble) -> bool) -> Option<Trouble> {
        None
    }

    pub fn trouble_in_loading(&self, _: Ending) -> Option<Trouble> {
        None
    }
}
