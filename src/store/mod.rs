//! What is kept between commands: built programs and recorded runs.
