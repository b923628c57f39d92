//! A gradebook as the command line names it.

use crate::class::sheet::Document;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GradebookFile {
    #[serde(rename = "document")]
    pub document: Document,
    #[serde(rename = "column")]
    pub column: Option<String>,
    #[serde(rename = "id_column")]
    pub id_column: Option<String>,
}
