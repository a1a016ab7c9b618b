//! The games are in `examples`. This only has the tutorial's programs compiled as tests.
#![cfg_attr(doctest, doc = include_str!("../../../docs/tutorial.md"))]
