//! How a command ended.

use super::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    FellShort = 1,
    Invalid = 2,
    Fault = 3,
    Interrupted = 130,
}

impl Exit {
    pub fn unless(fell_short: bool) -> Self {
        if fell_short { Self::FellShort } else { Self::Success }
    }

    pub fn of(error: &Error) -> Self {
        match error {
            Error::Invalid(_) => Self::Invalid,
            Error::Fault(_) => Self::Fault,
            Error::Interrupted => Self::Interrupted,
        }
    }
}
