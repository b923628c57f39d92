//! A class from its download to its gradebook: who handed in what, and what they finally get.

mod basis;
mod download;
mod exceptions;
pub mod exhibits;
mod gradebook;
mod history;
mod intake;
mod layout;
mod marks;
pub mod out_folder;
mod paperwork;
mod settle;
mod shards;
mod sheet;
mod staging;
mod student;
mod uploads;

pub use basis::Basis;
pub use exceptions::{ExceptionFiles, REPAIRED, Repairs};
pub use history::History;
pub use intake::Intake;
pub use layout::{Class, Layout};
pub use marks::MarkSheets;
pub use out_folder::OutFolder;
pub use paperwork::{Paperwork, PaperworkSources};
pub use settle::{Graded, Settled};
pub use shards::{Joined, Part, Shard};
pub use staging::{Staged, stage};
pub use student::file_name;
