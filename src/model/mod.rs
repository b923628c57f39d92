//! Limits, runs, verdicts and results. No I/O.

mod attention;
pub mod audit;
mod comparison;
mod diagnostic;
mod diff_rows;
mod encoding;
mod error;
mod exhibits;
mod exit;
mod expectation;
mod failure;
mod guess;
mod hint;
mod hunt;
mod item;
mod limits;
mod machine;
mod order;
mod pasted;
mod points;
mod progress;
mod protection;
mod regrade;
mod repair;
mod results;
mod run;
mod secret_cases;
mod student_view;
mod suggest;
mod text;
mod verdict;

pub use attention::{Affected, Concern, ConcernKind, ReferenceFailure};
pub use comparison::{CompareMode, Comparison, Tolerance};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use diff_rows::{Line, LineEnd, Row};
pub use encoding::{HOLDS_NUL, decode, without_bom};
pub use error::{Error, Result};
pub use exhibits::{CaseTexts, Exhibits, Highlighter, MOST_TEXT_BYTES, Shade, SourceFile};
pub use exit::Exit;
pub use expectation::{Expectation, Expectations};
pub use failure::{Exchange, Failure, Mismatch, ScreenLine, ScreenRow, Screens, Sought, Speaker};
pub use guess::{Guess, GuessKind};
pub use hint::{Hint, HintKind};
pub use hunt::{
    Counterexample, Example, HUNT_FORMAT, Hunt, HuntStatus, Hunted, Original, ProposedCase,
    Shrinking,
};
pub use item::{ItemInfo, ItemKind, ItemPoints, ItemResult};
pub use limits::{Limits, MIB};
pub use machine::{Machine, ToolchainStatus};
pub use order::natural_order;
pub use pasted::{odd_space, pasted_character};
pub use points::Points;
pub use progress::{CancelToken, Event, Events};
pub use protection::{Layers, Protection};
pub use regrade::Move;
pub use repair::{Change, EditKind, REPAIR_FORMAT, Repair, RepairReport, RepairStatus};
pub use results::{
    Adjustment, AdjustmentKind, BuildReport, GroupInfo, GroupScore, Obstacle, PartResult,
    RESULTS_FORMAT, Record, Results, Status, SubmissionResult,
};
pub use run::{END_KEY, Ending, Left, LeftFile, MAX_TYPED_LINES, Run, Stop, Typing};
pub use secret_cases::hide_secret_cases;
pub use student_view::StudentView;
pub use suggest::{did_you_mean, some_of};
pub use text::{
    Excerpt, Text, TextHash, character_start, escape, is_control, spreadsheet_text,
    without_controls,
};
pub use verdict::Verdict;
