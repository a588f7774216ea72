//! Which tiles TMA, wgmma and tcgen05 can use, as `banks`, `info` and `swizzle` tell it.

use crate::support::{json, refuses, rows, run, tilescope};
use serde_json::{Value, json};

const SW128: &str = "Sw<3,4,3> o smem_ptr[16b](unset) o";

/// `K 16 1024 128B`, `[64,128] 2 128B`, or the reason why not.
#[track_caller]
fn verdict(line: &str) -> String {
    let access = &json(&format!("banks {line}"))["accesses"][0];
    let fields = ["major", "lbo", "sbo", "box", "boxes", "mode", "reason"].map(|key| &access[key]);
    let text = |field: &&Value| field.as_str().map_or(field.to_string(), String::from);
    assert_eq!(access["legal"], access["reason"].is_null());
    fields.iter().filter(|field| !field.is_null()).map(text).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_illegal(line: &str, word: &str) {
    assert!(verdict(line).contains(word), "{line}: {}", verdict(line));
    assert_eq!(run(&format!("banks {line} --check")).status, Some(1), "{line}");
}

#[test]
fn operands_agree_with_cute_and_the_ptx_manual() {
    let mut counts = [0; 2];
    for row in rows(include_str!("fixtures/descriptors.tsv")) {
        let line = format!("'{}' --dtype={} --read='{}'", row[0], row[1], row[2]);
        match row[3] {
            "no" => assert_illegal(&line, ""),
            fields => assert_eq!(verdict(&line), fields, "{line}"),
        }
        counts[usize::from(row[3] == "no")] += 1;
    }
    assert_eq!(counts, [39, 32]);
}

#[test]
fn a_buffer_may_be_grouped_as_kernels_group_it() {
    for (layout, operand, boxes) in [
        ("((_128,_16),_1,_4):((_64,_1),_0,_16)", "K 16 1024 128B", "[64,128] 1 128B"),
        ("((64,16),2,4,(1,4)):((64,1),4096,16,(0,8192))", "K 16 1024 128B", "[64,128] 4 128B"),
        ("(((64,4),16),1,4,2):(((1,4096),64),0,1024,16384)", "MN 8192 1024 128B", "[64,64] 8 128B"),
        ("((32,16),2,4):((1,64),32,1024)", "MN 0 1024 128B", "[64,64] 1 128B"),
        (
            "(((8,16),(64,1)),(1,4)):(((64,512),(1,0)),(0,8192))",
            "K 16 1024 128B",
            "[64,128] 4 128B",
        ),
        ("(((128,16),1,4),2):(((64,1),0,16),8192)", "K 16 1024 128B", "[64,128] 2 128B"),
        ("((8,16),(64,1),(1,3)):((64,512),(1,0),(0,8192))", "K 16 1024 128B", "[64,128] 3 128B"),
    ] {
        assert_eq!(verdict(&format!("'{SW128} {layout}' --read=tcgen05")), operand, "{layout}");
        assert_eq!(verdict(&format!("'{SW128} {layout}' --write=tma")), boxes, "{layout}");
    }
    assert_eq!(
        verdict(&format!("'{SW128} ((8192,1),8):((1,0),8192)' --write=tma")),
        "[64,128] 8 128B"
    );
    let cut = format!("'{SW128} ((128,16),1,4):((64,1),0,16)'");
    assert_illegal(
        &format!("{cut} --read=SM90_64x64x16_F32F16F16_SS.A"),
        "cut into blocks of (128,16)",
    );
}

#[test]
fn boxes_are_those_that_cute_makes() {
    let tma = |layout: &str| format!("'{layout}' --dtype=f16 --write=tma");
    for (layout, boxes) in [
        ("(64,(32,2)):(32,(1,2048))", "[32,64] 2 none"),
        ("(64,(256,2)):(256,(1,16384))", "[256,64] 2 none"),
        ("(64,64):(128,1)", "[64,1] 64 none"),
        ("tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>, (128,128))", "[64,128] 2 128B"),
        ("tile_to_shape(GMMA::Layout_K_INTER_Atom<half_t>, (128,64))", "[8,128] 8 interleave"),
        ("tile_to_shape(GMMA::Layout_MN_SW64_Atom<half_t>, (64,16))", "[32,8] 4 64B"),
        ("Sw<3,3,3> o (4,64):(64,1)", "[64,4] 1 128B"),
        ("Sw<3,3,3> o (100,64):(64,1)", "[64,100] 1 128B"),
        ("Sw<1,5,1> o (8,64):(64,1)", "[64,8] 1 128B_64B"),
        ("(512,64):(64,1)", "[64,256] 2 none"),
        ("1024:1", "[256] 4 none"),
        ("(2,3,4,8):(96,32,8,1)", "[8,4,3,2] 1 none"),
    ] {
        assert_eq!(verdict(&tma(layout)), boxes, "{layout}");
    }
    assert_illegal(&tma("(64,512):(512,1)"), "256");
    assert_illegal(&tma("(128,64):(72,1)"), "multiple of 128");
    assert_illegal(&tma("(8,4):(4,1)"), "multiple of 16");
    assert_illegal(&tma("Sw<3,3,3> o (64,128):(128,1)"), "must be 128");
    assert_illegal(&tma("Sw<3,3,3> o (64,32):(32,1)"), "must be 128");
    assert_illegal("'(8,64):(64,1)' --dtype=e3m2 --write=tma", "6 bits");
    assert_illegal("'(8,64):(64,1)' --dtype=e2m1 --write=tma --arch=sm_90", "4 bits");
    let notes = |layout: &str| run(&format!("banks {}", tma(layout))).stderr;
    assert!(notes("Sw<3,3,3> o ((8,2),64):((64,-512),1)").contains("backwards"));
    assert!(notes("Sw<3,3,3> o (8,64,2):(64,1,0)").contains("overlap"));
    assert!(notes("(512,64):(64,1)").contains("make_tma_copy"));
}

#[test]
fn types_and_majors_count_without_an_atom_too() {
    let fp8 = "'Sw<3,4,3> o (128,128):(1,128)' --dtype=e4m3";
    assert_illegal(&format!("{fp8} --read=wgmma"), "MN-major elements of 8 bits");
    assert_eq!(verdict(&format!("{fp8} --read=tcgen05")), "MN 0 1024 128B");
    assert_eq!(verdict(&format!("{fp8} --read='transposed(wgmma)'")), "K 16 1024 128B");
    assert_illegal("'Sw<3,1,3> o (64,16):(16,1)' --dtype=f64 --read=wgmma", "64 bits");
    assert_illegal(
        "'Sw<3,3,3> o ((8,4,2),64):((64,512,4096),1)' --dtype=f16 --read=wgmma",
        "(32,0)",
    );
    let packed = "'Sw<3,5,3> o (128,256):(256,1)' --dtype=e2m1";
    let atom = "SM100_MMA_F8F6F4_SS<e2m1,e2m1,float,128,128>";
    assert_illegal(&format!("{packed} --read='{atom}.A'"), "take 8 bits");
    refuses(&format!("banks {packed} --read='{atom}.C'"), &["tensor memory"]);
    refuses(&format!("banks {packed} --read='{}.A'", atom.replace("SS", "TS")), &["tensor memory"]);
}

#[test]
fn a_printed_mma_is_known_by_its_layouts() {
    let printed = |k: i64| {
        format!(
            "'MMA_Atom\n ThrID: _128:_1\n Shape_MNK: (_64,_8,_{k})\n LayoutA_TV: (_128,(_64,_{k})):(_0,(_1,_64))\n \
             LayoutB_TV: (_128,(_8,_{k})):(_0,(_1,_8))\n LayoutC_TV: ((_4,_8,_4),(_2,_2)):((_128,_1,_16),(_64,_8)).A'"
        )
    };
    let tile = format!("'{SW128} (64,64):(64,1)'");
    assert_eq!(verdict(&format!("{tile} --read={}", printed(16))), "K 16 1024 128B");
    refuses(&format!("banks {tile} --read={}", printed(32)), &["sparse"]);
}

#[test]
fn a_descriptor_needs_an_aligned_buffer_and_a_gpu_with_its_mode() {
    let on_elements = "'Sw<3,3,3> o (128,64):(64,1)' --dtype=f16 --write=tma";
    assert_eq!(verdict(&format!("{on_elements} --base=2048")), "[64,128] 1 128B");
    assert_illegal(&format!("{on_elements} --base=128"), "aligned to 1024 bytes");
    let on_bytes = format!("'{SW128} (_64,_64):(_64,_1)'");
    assert_eq!(verdict(&format!("{on_bytes} --write=tma --base=128")), "[64,64] 1 128B");
    assert_illegal(&format!("{on_bytes} --write=tma --base=16"), "aligned to 128 bytes");
    assert_illegal(&format!("{on_bytes} --read=wgmma --base=16"), "aligned");
    assert!(
        run(&format!("banks {on_bytes} --read=wgmma --base=128")).stderr.contains("base offset")
    );
    let blackwell = "'Sw<2,3,2> o (32,32):(32,1)' --dtype=tf32 --write=tma";
    assert_eq!(verdict(&format!("{blackwell} --arch=sm_100")), "[32,32] 1 128B_32B");
    assert_illegal(&format!("{blackwell} --arch=sm_90"), "not available");
    refuses(&format!("banks {on_bytes} --read=wgmma --arch=sm_100"), &["sm_100 has no wgmma"]);
}

#[test]
fn info_gives_the_same_verdicts() {
    for (layout, mode) in [
        ("'Sw<3,3,3> o (128,64):(64,1)'", json!("128B")),
        ("'tile_to_shape(GMMA::Layout_MN_SW64_Atom<half_t>, (64,32,3))'", json!("64B")),
        ("'Sw<1,3,3> o (8,16):(16,1)'", json!("32B")),
        ("'UMMA::Layout_MN_SW128_32B_Atom<half_t>'", json!("128B_32B")),
        ("'GMMA::Layout_K_INTER_Atom<half_t>' --extent=16,16", json!("interleave")),
        ("'GMMA::Layout_K_SW128_Atom<half_t>' --base=0x480", json!("128B")),
        ("'Sw<3,3,3> o (64,16):(64,1)'", json!("128B")),
        ("'Sw<3,3,3> o (12,64):(64,1)'", json!("128B")),
        ("'Sw<3,3,3> o (64,128):(128,1)'", Value::Null),
        ("'Sw<3,3,3> o (16,32):(32,1)'", Value::Null),
        ("'(8,64):(64,1)'", Value::Null),
    ] {
        let info = json(&format!("info {layout} --dtype=f16"));
        assert_eq!(info["hardware"], mode, "{layout}");
        for by in ["tma", "wgmma", "tcgen05"] {
            let access = &json(&format!("banks {layout} --dtype=f16 --read={by}"))["accesses"][0];
            assert!(info[by].as_object().unwrap().iter().all(|(key, value)| access[key] == *value));
        }
    }
    let text = tilescope("info 'smem_ptr[16b](0x410) o (_8,(_8,_2)):(_8,(_1,_64))'");
    assert!(
        text.contains("interleave") && text.contains("128 bytes for TMA, and 0x410 is not"),
        "{text}"
    );
}

#[test]
fn swizzle_offers_only_what_the_descriptors_can_use() {
    let best = |line: &str| json(&format!("swizzle {line}"))["candidates"][0]["layout"].clone();
    let tile = "'(128,128):(128,1)' --dtype=f16 --write='rows(16)'";
    let wgmma = "--read='SM90_64x64x16_F32F16F16_SS<GMMA::Major::K,GMMA::Major::K>.A'";
    for option in ["--hardware-only", "--read=wgmma", wgmma] {
        assert_eq!(best(&format!("{tile} {option}")), "Sw<3,3,3> o 0 o (128,(64,2)):(64,(1,8192))");
    }
    assert_eq!(
        best("'((128,16),1,4):((64,1),0,16)' --dtype=f16 --read=tcgen05 --write=tma"),
        "Sw<3,3,3> o 0 o ((128,16),1,4):((64,1),0,16)"
    );
    for line in
        ["'(5,7):(7,1)' --dtype=f16 --write=tma", "'(128,64):(1,128)' --dtype=e4m3 --read=wgmma"]
    {
        let none = run(&format!("swizzle {line}"));
        assert_eq!((none.status, none.stdout.starts_with("No tiling")), (Some(1), true));
    }
    let text = tilescope("swizzle '(128,64):(1,128)' --dtype=e4m3 --write=tma --read=tcgen05");
    assert!(text.contains("128B (TMA and tcgen05 only)"), "{text}");
}

#[test]
fn the_code_for_a_descriptor_has_its_swizzle_on_bytes() {
    let best =
        &json("swizzle '(128,64):(64,1)' --dtype=f16 --write=tma --read=wgmma")["candidates"][0];
    let [cpp, layout] = ["cpp", "layout"].map(|key| best[key].as_str().unwrap());
    assert!(cpp.contains("Swizzle<3,4,3>{}, smem_ptr_flag_bits<16>"), "{cpp}");
    assert_eq!(tilescope(&format!("compare '{cpp}' '{layout}'")), "equal\n");
}

#[test]
fn a_long_column_from_tile_to_shape_is_not_taken_for_a_partition() {
    let tile = "'tile_to_shape(Layout<Shape<_512,_8>>{}, Shape<_512,_64>{})' --dtype=f16";
    assert_illegal(&format!("{tile} --write=tma"), "at most 256");
}

#[test]
fn a_tiled_mma_needs_whole_tiles_in_its_own_order() {
    let line = |tile, tiling| {
        format!("'{SW128} {tile}' --read='make_tiled_mma(SM90_64x128x16_F32F16F16_SS, {tiling}).A'")
    };
    let (plain, interleaved) = ("(128,64):(64,1)", "(2,1,1), ((64,2):(2,1), 128, 16)");
    assert_eq!(verdict(&line(plain, "(2,1,1)")), "K 16 1024 128B");
    assert_illegal(&line(plain, "(3,1,1)"), "not whole blocks of (192,16)");
    assert_illegal(&line(plain, interleaved), "must lie 128 bytes after");
    assert_eq!(verdict(&line("((2,64),64):((4096,64),1)", interleaved)), "K 16 1024 128B");
}

#[test]
fn threads_see_a_cut_buffer_as_rows_and_columns() {
    let costs = |tile| json(&format!("banks '{SW128} {tile}' --read=ldmatrix --write='rows(2)'"));
    let [cut, plain] = ["((128,16),1,4):((64,1),0,16)", "(128,64):(64,1)"].map(costs);
    assert_eq!(cut["accesses"], plain["accesses"]);
}
