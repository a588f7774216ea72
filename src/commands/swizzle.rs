//! `tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS`

use std::process::ExitCode;

use serde_json::json;

use super::kernel::{self, table};
use super::output::Output;
use super::{Error, progress, tell_notes};
use crate::CommandLine;
use crate::analysis::{Candidate, HardwareMode, search};
use crate::layout::Stage;
use crate::notation::code;
use crate::thread::Instruction;
use crate::view::Window;

const ABOUT: &str = "\
Finds the simplest swizzle or padding that frees every access of bank conflicts.
Exits with 1 if none does.

Usage:
  tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS [OPTIONS]

`tilescope banks --help` lists the accesses.

Example:
  tilescope swizzle '(64,64):(64,1)' --dtype=f16 --write=tma --read=ldmatrix";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let options = kernel::Options::read(&mut cmd)?;
    let window: Option<Window> = cmd.get_argument((
        "window",
        "the accesses cover only these rows and columns, ends included",
    ))?;
    let hardware_only =
        cmd.check_flag(("hardware-only", "only the layouts of TMA, wgmma and tcgen05"))?;
    let output = Output::read_report(&mut cmd)?;
    let kernel = options.kernel(cmd.finish()?, &window.unwrap_or_default())?;
    if !kernel.has_layout {
        return Err(Error::Usage("expected the layout to improve".into()));
    }
    let given = kernel.measure();
    let candidates =
        match progress::timed(|| search(&kernel.buffer, &kernel.accesses, hardware_only)) {
            Ok(candidates) => candidates,
            Err(error) => return Err(given.err().unwrap_or(Error::Usage(error.to_string()))),
        };
    let excess = given.as_ref().ok().map(|all| all.iter().map(|it| it.cost.excess).sum::<i64>());
    let mut before = match &given {
        Err(error) => format!("The layout as given will not do for {error}."),
        Ok(all) => {
            let named = kernel.names.iter().zip(all);
            let mut illegal = named
                .filter_map(|(name, it)| Some((name, it.descriptor.as_ref()?.as_ref().err()?)));
            match illegal.next() {
                Some((name, reason)) => {
                    format!("The layout as given is not legal for {name}: {reason}.")
                }
                None => format!("The layout as given has an excess of {}.", excess.unwrap_or(0)),
            }
        }
    };
    let chain = &kernel.buffer.chain;
    if let (reach, allocated) = (chain.cosize()?, chain.allocated()?.end)
        && reach > allocated
    {
        before += &format!(
            "\nIts swizzle reaches index {}, past the {allocated} elements that its type allocates.",
            reach - 1
        );
    }
    let needs_descriptor =
        hardware_only || kernel.accesses.iter().any(|it| it.instruction.takes_descriptor());
    let (arch, bits) = (kernel.buffer.arch, Some(kernel.buffer.bits).filter(|_| needs_descriptor));

    if needs_descriptor && kernel.buffer.base % 1024 != 0 {
        super::tell(
            "note",
            "at an address that is a multiple of 1024, every hardware mode would be open",
        );
    }

    let is_solved = candidates.first().is_some_and(|best| best.excess() == 0);
    let text = match candidates.first() {
        None if needs_descriptor => format!(
            "No tiling of a hardware atom fits this extent, this contiguous axis, this address and these accesses on {arch}.\n{before}"
        ),
        None => format!("No layout was found that fits these accesses on {arch}.\n{before}"),
        Some(best) => {
            tell_notes(&kernel.caveats(&best.measurements));
            let verdict = if is_solved {
                "Conflict-free"
            } else {
                "Nothing found is conflict-free. The best"
            };
            let header = ["change", "total", "excess", "bytes", "TMA, wgmma", "layout"];
            let [cpp, python, c] = sources(best, bits);
            let unit = best.hardware.filter(|_| needs_descriptor).map(|mode| {
                let alignment = mode.alignment();
                let place = match kernel.buffer.base % alignment {
                    0 => format!("Align the buffer to {alignment} bytes."),
                    _ => "The C holds only for a buffer at this address.".into(),
                };
                format!("\nIn the C++ and the Python the swizzle acts on bytes, as a descriptor needs. {place}")
            });
            let growth = |it: &Candidate| {
                format!(
                    "\n{} needs more memory: the buffer must grow by {} bytes.",
                    it.chain, it.extra_bytes
                )
            };
            let growths: String =
                candidates.iter().filter(|it| it.extra_bytes > 0).map(growth).collect();
            format!(
                "{verdict} on {arch}: {}\n{before}\n\n{}{growths}\n\nC++     {cpp}\nPython  {python}\nC       {c}{}",
                best.chain,
                table(&header, candidates.iter().map(row).collect(), 1..4),
                unit.unwrap_or_default(),
            )
        }
    };
    let candidates: Vec<_> = candidates.iter().map(|it| data(it, bits)).collect();
    output.report(
        &text,
        json!({ "arch": arch.to_string(), "excess": excess, "candidates": candidates }),
    )?;
    Ok(ExitCode::from(u8::from(!is_solved)))
}

/// C++, Python and C. With `bits`, the first two are in the form that a descriptor is made from.
fn sources(it: &Candidate, bits: Option<u32>) -> [String; 3] {
    let c = code::c(&it.chain).unwrap_or("too long to write as one expression".into());
    let on_bytes = it.hardware.zip(bits).and_then(|(mode, bits)| {
        // The chain may spell the mode's addresses in some other way, and is then left as it is.
        let own = Stage::Swizzle(mode.swizzle(bits)?);
        let is_spelt = match it.chain.outer() {
            [] => !mode.is_swizzled(),
            [swizzle] => *swizzle == own,
            [Stage::Offset(phase), swizzle, Stage::Offset(back)] => {
                *swizzle == own && phase + back == 0
            }
            _ => false,
        };
        code::on_bytes(it.chain.inner(), mode.swizzle(8).filter(|_| is_spelt)?, bits)
    });
    match on_bytes {
        Some([cpp, python]) => [cpp, python, c],
        None => [code::cpp(&it.chain), code::python(&it.chain), c],
    }
}

fn row(it: &Candidate) -> Vec<String> {
    let has = |instruction| it.legal_for.contains(&instruction);
    let mode = match it.hardware {
        None => "no".into(),
        Some(mode) if mode == HardwareMode::PLAIN_BOX => "TMA only".into(),
        Some(mode) if has(Instruction::Tma) && has(Instruction::Wgmma) => mode.name.into(),
        Some(mode) => {
            let names: Vec<_> = it.legal_for.iter().map(|it| it.name()).collect();
            format!("{} ({} only)", mode.name, names.join(" and "))
        }
    };
    let numbers = [it.total(), it.excess(), it.bytes].map(|number| number.to_string());
    [it.change.to_string()].into_iter().chain(numbers).chain([mode, it.chain.to_string()]).collect()
}

fn data(it: &Candidate, bits: Option<u32>) -> serde_json::Value {
    let [cpp, python, c] = sources(it, bits);
    json!({
        "layout": it.chain.to_string(), "change": it.change.to_string(), "total": it.total(),
        "excess": it.excess(), "bytes": it.bytes, "extra_bytes": it.extra_bytes, "hardware": it.hardware.map(|mode| mode.name),
        "cpp": cpp, "python": python, "c": c,
    })
}
