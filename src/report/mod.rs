//! Each report is a function from results to a writer.
