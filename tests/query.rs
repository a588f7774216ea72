//! The library's questions, as its users ask them.
