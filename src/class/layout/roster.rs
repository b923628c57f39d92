//! What a layout may ask of the gradebook, where a name in the download can be read in two ways.

/// Takes an id, and gives the name in its row, which may be empty. `None` if no row has the id.
pub type Roster<'a> = &'a dyn Fn(&str) -> Option<&'a str>;
