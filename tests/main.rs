//! The binary and the library, as users call them. One program holds every test, since each further
//! one would be compiled and linked on its own.

mod architecture;
mod banks;
mod basis;
mod command_line;
mod compilers;
mod convert;
mod cutlass;
mod definitions;
mod descriptors;
mod docs;
mod draw;
mod examples;
mod first_release;
mod formulas;
mod functions;
mod fuzz;
mod harness;
mod inspect;
mod notation;
mod options;
mod options_abseil;
mod options_cutlass;
mod options_llvm_cl;
mod options_llvm_opt;
mod options_onert;
mod pictures;
mod query;
mod scale_factors;
mod source;
mod sparse_and_scaled;
mod support;
mod tensor_memory;
mod tensor_memory_peers;
mod threads;
