//! What the sandbox enforced.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    pub namespaces: bool,
    pub landlock: bool,
    pub seccomp: bool,
    /// Programs run under a user id of their own; only root can arrange that.
    pub separate_user: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protection {
    #[serde(flatten)]
    pub layers: Layers,
    /// No program could read cases, expected outputs or other submissions.
    pub answers_hidden: bool,
}
