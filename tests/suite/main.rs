//! Every test that is not a doc test, in one binary so that linking stays quick.

mod budget;
mod cache;
mod check_reply;
mod classic;
mod commit;
mod docs;
mod edits;
mod endpoint;
mod git;
mod knowledge;
mod layers;
mod leaks;
mod mcp;
mod moves;
mod play;
mod public_data;
mod recall;
mod review;
mod rules;
mod secrets;
mod shell;
mod story;
mod support;
mod turn;
mod undo;
mod watch;
