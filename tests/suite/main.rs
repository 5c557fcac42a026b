//! Tests of the public library and the command, in one binary so that they link once.
mod fetch;
