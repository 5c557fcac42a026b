//! The `arcwise` command.

fn main() {}
