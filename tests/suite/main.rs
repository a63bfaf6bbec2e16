//! Every test that is not a doc test.
