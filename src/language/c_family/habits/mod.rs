//! What students of C and C++ bring along from Windows, an IDE or an online judge.

mod errors;
mod live;
mod porting;
mod signs;

use crate::language::{
    code::Code,
    habits::{BuildError, Cause, Habits, Sign},
};

pub struct CHabits;

impl Habits for CHabits {
    fn port(&self, code: &mut Code) {
        porting::port(code);
    }

    fn explain(&self, error: &BuildError) -> Option<Cause> {
        errors::explain(error)
    }

    fn signs(&self, code: &Code, commands: &str) -> Vec<Sign> {
        signs::signs(code, commands)
    }
}
