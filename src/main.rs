//! The `tilescope` command.

fn main() -> std::process::ExitCode {
    tilescope::cli::run(std::env::args_os().skip(1).collect())
}
