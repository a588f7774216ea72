//! The programs that tilescope is checked and timed against.

use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The path of one of the programs that `tests/peers/setup.sh` installs, installing them if need be.
pub fn peer(name: &str) -> PathBuf {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/setup.sh");
    let output = Command::new("bash").arg(script).stderr(Stdio::inherit()).output().expect("bash");
    assert!(output.status.success(), "{script} failed; it needs python3, pip and g++");
    PathBuf::from(String::from_utf8_lossy(&output.stdout).trim()).join(name)
}
