//! Sweeps paddings and swizzles for a transpose through shared memory, which writes a tile by rows
//! and reads it by columns. The last row is the solver's choice.
//!
//! cargo run --release --example 06_bank_conflicts -- --side=64 --bytes=8 --pad=0:4 --arch=gfx942

use std::process::ExitCode;

use tilescope::analysis::banks::{Arch, Buffer};
use tilescope::analysis::search;
use tilescope::command_line::Sweep;
use tilescope::harness::{self, Error, Report};
use tilescope::thread::{Access, Direction, Pattern};
use tilescope::{Chain, CommandLine, Layout, Stage, Swizzle};

fn main() -> ExitCode {
    harness::run("Counts the bank conflicts of a transpose under each padding and swizzle.", run)
}

fn run(mut cmd: CommandLine) -> Result<Report, Error> {
    let side: i64 = cmd.get_or(("side", "the tile's rows and columns"), 32)?;
    let bytes: u8 = cmd.get_or(("bytes", "the width of an element"), 4)?;
    let pads: Vec<Sweep<u16>> =
        cmd.get_or_parse(("pad", "elements added to each row"), "0,1,2,4")?;
    let arch: String = cmd.get_or_parse(("arch", "nvidia, gfx942, …"), "nvidia")?;
    harness::finish(cmd)?;

    let (arch, bits, bytes): (Arch, _, _) = (arch.parse()?, 8 * u32::from(bytes), i64::from(bytes));
    let accesses = [
        Access::new(Direction::Write, Pattern::Rows { bytes, lanes: None }),
        Access::new(Direction::Read, Pattern::Columns { bytes }),
    ];
    let buffer = |chain| Buffer { arch, ..Buffer::new(chain, bits) };
    let padded =
        |pad: u16| Layout::new([side, side], [side.saturating_add(pad.into()), 1]).map(Chain::from);

    let mut layouts = pads.into_iter().flatten().map(padded).collect::<Result<Vec<_>, _>>()?;
    let (plain, row_bits) = (padded(0)?, i64::from(side.ilog2()));
    for count in 1..=row_bits {
        layouts.push(plain.clone().then(Stage::Swizzle(Swizzle::new(count, 0, row_bits)?))?);
    }
    let mut layouts: Vec<_> = layouts.into_iter().map(|chain| ("swept", chain)).collect();
    let found = search(&buffer(plain), &accesses, false)?;
    layouts.extend(found.into_iter().take(1).map(|best| ("solver", best.chain)));

    let widest = layouts.iter().map(|(_, chain)| chain.to_string().len()).max().unwrap_or(0);
    let mut report =
        Report::new(["from", "layout", "bytes", "write ways", "read ways", "wavefronts"])
            .widths([6, widest, 7]);
    for (origin, chain) in layouts {
        let (text, size, tile) = (chain.to_string(), chain.cosize()? * bytes, buffer(chain));
        let (write, read) = (tile.measure(&accesses[0])?.cost, tile.measure(&accesses[1])?.cost);
        let numbers = [size, write.ways, read.ways, write.total + read.total];
        report
            .row([origin.into(), text].into_iter().chain(numbers.map(|number| number.to_string())));
    }
    Ok(report)
}
