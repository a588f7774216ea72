//! Triton's tensors as accesses to shared memory.

use serde_json::Value;
use tilescope::Reader;
use tilescope::query::{self, TileSpec, TileUse};

#[test]
fn recorded_pairs_have_their_vector_and_ways() {
    let mut faults = Vec::new();
    for line in include_str!("fixtures/triton-conflicts.jsonl").lines().skip(1) {
        let row: Value = serde_json::from_str(line).unwrap();
        let tensor = [row["tensor"].as_str().unwrap()];
        let (layout, arch) = (row["shared"].as_str(), "sm_90".parse().unwrap());
        let spec =
            TileSpec { layout, reads: &tensor, writes: &tensor, arch, ..TileSpec::default() };
        let report = TileUse::read(&spec, &Reader::new()).and_then(|tile| query::banks(&tile));
        for access in report.unwrap_or_else(|error| panic!("{line}: {error}")).accesses {
            if (Some(access.width), access.ways) != (row["bytes"].as_i64(), row["ways"].as_i64()) {
                faults.push(format!(
                    "{}: {} B, {:?}: {line}",
                    access.access, access.width, access.ways
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
