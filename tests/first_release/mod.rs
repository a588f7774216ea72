//! What the manual of 0.1.0 promised still works. A departure needs a step in the "Upgrading" table
//! of CHANGELOG.md, and only then may these tests change.

mod commands;
mod library;
