//! A class from its download to its gradebook: who handed in what, and what they finally get.

mod basis;
mod download;
mod exceptions;
mod gradebook;
mod history;
mod intake;
mod layout;
pub mod out_folder;
mod settle;
mod shards;
mod sheet;
mod staging;
mod student;

pub use basis::Basis;
pub use exceptions::{ExceptionFiles, Repairs};
pub use gradebook::GradebookFile;
pub use history::History;
pub use intake::Intake;
pub use layout::Class;
pub use out_folder::OutFolder;
pub use settle::{Graded, Paperwork, Settled};
pub use shards::{Joined, Part, Shard};
pub use sheet::Document;
pub use staging::{Staged, stage};
pub use student::{Student, file_name};
