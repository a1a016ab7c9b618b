//! The games are in `examples`. This only has the programs of the tutorial's first part compiled as tests.
#![cfg_attr(doctest, doc = include_str!("../../../docs/tutorial.md"))]
