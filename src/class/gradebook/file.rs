//! A gradebook as the command line names it.

use crate::class::sheet::Document;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GradebookFile {
    pub document: Document,
    pub column: Option<String>,
    pub id_column: Option<String>,
}
