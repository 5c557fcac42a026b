//! Scores for parses, tags and spans.
