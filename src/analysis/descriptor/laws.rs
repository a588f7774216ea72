//! The verdicts against the address formulas of the PTX manual, on seeded random tiles.

use fastrand::Rng;

use super::*;
use crate::layout::laws::cases;
use crate::layout::{Grouping, Layout, Tiler};

/// A tiling of a random mode's atom, sometimes with one stride spoilt.
fn random_buffer(rng: &mut Rng) -> Buffer {
    let (mode, bits) = (rng.choice(HardwareMode::ALL).unwrap(), 8 << rng.u32(0..3));
    let width = 8 * mode.line_bytes / i64::from(bits);
    let atom = match rng.bool() {
        true => Layout::new([mode.lines, width], [width, 1]),
        false => Layout::new([width, mode.lines], [1, width]),
    };
    let shape = [64 << rng.u32(0..2), (256 / i64::from(bits)) << rng.u32(0..3), rng.i64(1..3)];
    let order = [[0, 1, 2], [1, 0, 2]][rng.usize(..2)];
    let tiled = atom.unwrap().tile_to_shape(&shape.into(), Some(&order.into())).unwrap();
    let mut leaves = tiled.leaves();
    if rng.u8(..3) == 0 {
        let spoilt = rng.usize(..leaves.len());
        leaves[spoilt].stride += [1, 8, 64, 1024][rng.usize(..4)];
    }
    let modes = leaves.chunks(2).map(|pair| Layout::flat(pair).unwrap()).collect();
    let swizzle = Stage::Swizzle(mode.swizzle(bits).unwrap());
    Buffer::new(Chain::from(Layout::tuple(modes).unwrap()).then(swizzle).unwrap(), bits)
}

fn verdict(buffer: &Buffer, instruction: Instruction) -> Verdict {
    buffer.descriptor(&Access::new(Direction::Read, Pattern::Whole(None)).by(instruction)).unwrap()
}

/// The byte at which the hardware finds (r, k) of a block, counted from the block's start.
fn formula(descriptor: &Descriptor, bytes: i64, [r, k]: [i64; 2]) -> i64 {
    let Fields::Mma { major, lbo, sbo, .. } = descriptor.fields else { panic!("not an MMA's") };
    let (w, h) = (descriptor.mode.line_bytes, descriptor.mode.lines);
    match (major, descriptor.mode.name) {
        (Major::K, "interleave") => {
            16 * (r % 8) + sbo * (r / 8) + k * bytes % 16 + lbo * (k * bytes / 16)
        }
        (Major::K, _) => w * (r % 8) + sbo * (r / 8) + k * bytes,
        (Major::Mn, "interleave") => {
            r * bytes % w + sbo * (r * bytes / w) + w * (k % h) + lbo * (k / h)
        }
        (Major::Mn, _) => r * bytes % w + lbo * (r * bytes / w) + w * (k % h) + sbo * (k / h),
    }
}

#[test]
fn a_legal_operand_is_read_where_its_layout_puts_it() {
    let (mut rng, mut legal) = (Rng::with_seed(11), 0);
    for _ in 0..400 {
        let buffer = random_buffer(&mut rng);
        let Ok(descriptor) = verdict(&buffer, Instruction::Tcgen05) else { continue };
        let Fields::Mma { block, .. } = descriptor.fields else { panic!("not an MMA's") };
        let (bytes, swizzle) = (i64::from(buffer.bits / 8), descriptor.mode.swizzle(8).unwrap());
        for _ in 0..200 {
            let at: Vec<_> = buffer.chain.extent().iter().map(|&size| rng.i64(0..size)).collect();
            let within = [at[0] % block[0], at[1] % block[1]];
            let corner =
                buffer.chain.offset(&[at[0] - within[0], at[1] - within[1], at[2]]).unwrap();
            let read =
                swizzle.apply(swizzle.apply(corner * bytes) + formula(&descriptor, bytes, within));
            assert_eq!(read, buffer.chain.offset(&at).unwrap() * bytes, "{}", buffer.chain);
        }
        legal += 1;
    }
    assert!((150..350).contains(&legal), "{legal}");
}

#[test]
fn a_box_fills_the_buffer_however_its_modes_are_grouped() {
    let (mut rng, mut legal) = (Rng::with_seed(12), 0);
    for _ in 0..cases(400) {
        let buffer = random_buffer(&mut rng);
        let Ok(descriptor) = verdict(&buffer, Instruction::Tma) else { continue };
        let Fields::Tma { extent, boxes } = &descriptor.fields else { panic!("not TMA's") };
        assert_eq!(extent.iter().product::<i64>() * boxes, buffer.chain.size(), "{}", buffer.chain);
        assert!(
            extent.iter().all(|&size| size <= 256) && extent[0] * i64::from(buffer.bits) % 128 == 0
        );

        if verdict(&buffer, Instruction::Tcgen05).is_ok() {
            let block = Tiler::of_shape(&[64, 256 / i64::from(buffer.bits)].into()).unwrap();
            let cut = buffer.chain.map_inner(|layout| layout.divide(&block, Grouping::Tiled));
            let cut = Buffer::new(cut.unwrap(), buffer.bits);
            assert_eq!(verdict(&cut, Instruction::Tma), Ok(descriptor), "{}", cut.chain);
            assert!(verdict(&cut, Instruction::Tcgen05).is_ok(), "{}", cut.chain);
            legal += 1;
        }
    }
    assert!(legal > cases(150), "{legal}");
}
