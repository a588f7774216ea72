//! The three calls, and nothing else.
//!
//! cargo run --example 00_command_line -- --m 64 --tile=32,16 --verify input.bin

use tilescope::CommandLine;
use tilescope::command_line::Error;

fn run() -> Result<(), Error> {
    let mut cmd = CommandLine::from_env()?;
    let verify: bool = cmd.check_flag("verify")?;
    let m: usize = cmd.get_argument("m")?.unwrap_or(128);
    let tile: Vec<u32> = cmd.get_list("tile")?.unwrap_or(vec![64, 64]);
    let words = cmd.finish()?;

    println!("verify: {verify}\nm: {m}\ntile: {tile:?}\nwords: {words:?}");
    Ok(())
}

fn main() {
    // `exit` prints help with status 0, and a mistake with status 2.
    run().unwrap_or_else(|error| error.exit());
}
