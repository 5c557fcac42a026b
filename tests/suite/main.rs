//! Tests of the public library and the command, in one binary so that they link once.
mod compare;
mod drawing;
mod fetch;
mod laws;
mod paths;
mod tag_commands;
mod tagging;
mod transitions;
mod trees;
