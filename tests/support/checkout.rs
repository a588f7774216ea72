//! Programs built against a checkout of CUTLASS.

use std::process::Command;

use super::peers::peer;

/// What a host-only program prints, built against the CUTLASS checkout that `CUTLASS_DIR` names.
/// PyPI has none later than 4.2.
pub fn newer_cute(program: &str) -> String {
    let cutlass =
        std::env::var("CUTLASS_DIR").expect("CUTLASS_DIR names a checkout of CUTLASS 4.7");
    let (folder, site) = (tempfile::tempdir().unwrap(), peer("site"));
    let [source, binary] = ["main.cpp", "main"].map(|name| folder.path().join(name));
    std::fs::write(&source, program).unwrap();
    let mut compile = Command::new("g++");
    compile.args(["-std=c++20", "-w", "-DNDEBUG", &format!("-I{cutlass}/include")]);
    for part in ["cuda_runtime", "cuda_cccl", "cuda_nvcc"] {
        compile.arg("-I").arg(site.join("nvidia").join(part).join("include"));
    }
    let built = super::finish(compile.arg(&source).arg("-o").arg(&binary), b"");
    assert_eq!(built.status, Some(0), "{:.3000}", built.stderr);
    super::finish(&mut Command::new(binary), b"").stdout
}
