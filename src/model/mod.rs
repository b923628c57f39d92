//! Limits, runs, verdicts and results. No I/O.

mod comparison;
mod encoding;
mod error;
mod failure;
mod hunt;
mod limits;
mod order;
mod points;
mod protection;
mod regrade;
mod results;
mod run;
mod student_view;
mod text;

pub use comparison::{CompareMode, Comparison, Tolerance};
pub use encoding::{decode, without_bom};
pub use error::{Error, Result};
pub use failure::{Exchange, Failure, Hint, Line, LineEnd, Mismatch, Row, Speaker};
pub use hunt::{
    Counterexample, Example, HUNT_FORMAT, Hunt, HuntStatus, Hunted, Original, ProposedCase,
    Shrinking,
};
pub use limits::{Limits, MIB};
pub use order::natural_order;
pub use points::Points;
pub use protection::{Layers, Protection};
pub use regrade::Move;
pub use results::{
    Adjustment, AdjustmentKind, BuildReport, CaseInfo, CaseResult, GroupInfo, GroupScore,
    RESULTS_FORMAT, Record, Results, Status, SubmissionResult, Verdict,
};
pub use run::{Ending, Run, Stop};
pub use student_view::StudentView;
pub use text::{Excerpt, Text, character_start};
