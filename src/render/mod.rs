//! Drawings of trees and spans.
