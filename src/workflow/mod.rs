//! The work of each command, from an opened assignment to what is written and shown.

pub mod audit;
mod delivery;
pub mod destination;
pub mod doctor;
pub mod expect;
pub mod export;
pub mod generate;
pub mod gradescope;
pub mod handout;
pub mod hunt;
pub mod merge;
mod publish;
pub mod repair;
mod setup;
pub mod solve;
pub mod watch;

pub use delivery::Delivery;
pub use publish::Publisher;
pub use setup::{DEFAULT_OUT, Setup, SetupOptions};
