//! Every view and format through the library, on layouts that nothing was tuned on. Each is held
//! against a row-major layout of its size, by the time that it takes for a byte of output.

mod support;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use support::{Report, median};
use tilescope::render::{self, Json, Terminal, Tikz};
use tilescope::view::{Figure, Options, Window};
use tilescope::{Grid, Reader};

/// The last has ten times the elements of the usual one.
const SIDES: [i64; 3] = [8, 128, 408];

/// The first is the one that the others are held against.
fn layouts(n: i64) -> [(&'static str, String); 10] {
    let (h, q) = (n / 2, n / 4);
    [
        ("row-major", format!("({n},{n}):({n},1)")),
        ("odd", format!("({},{}):(1,{})", n - 1, n + 3, n + 5)),
        ("rank 5", format!("({q},{h},2,2,2):({h},1,{},{},{})", q * h, 2 * q * h, 4 * q * h)),
        ("nested", format!("((2,(2,{q})),((2,2),{q})):((1,(8,{})),((2,4),16))", 16 * q)),
        ("overlapping", format!("({n},{n}):({h},1)")),
        ("interleaved", format!("({n},{n}):({},{n})", n + 1)),
        ("tiny panels", format!("(2,2,{h},{h}):(1,2,4,{})", 4 * h)),
        ("negative", format!("({n},{n}):(-{n},1)")),
        ("huge stride", format!("({n},{n}):(1099511627776,1)")),
        ("two swizzles", format!("Sw<2,1,7> o Sw<3,3,3> o ({n},{n}):({n},1)")),
    ]
}

struct Counter(usize);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn draw(
    text: &str,
    is_memory: bool,
    format: &str,
    out: &mut Counter,
) -> Result<(), Box<dyn Error>> {
    let (reading, options) = (Reader::new().layout(text).expect("a layout"), Options::default());
    let grid = || {
        if is_memory {
            Grid::memory(&reading.chain, &options)
        } else {
            Grid::logical(&reading.chain, &options)
        }
    };
    let figure = || {
        if is_memory {
            Figure::memory(&reading, &options)
        } else {
            Figure::logical(&reading, &options)
        }
    };
    match format {
        "plain" => render::plain(&grid()?, out)?,
        "csv" => render::csv(&grid()?, out)?,
        "json" => render::json(&Json::new(&reading.chain, &Window::default())?, out)?,
        "table" => render::table(&figure()?, Terminal { width: 120, has_color: true }, out)?,
        "svg" => render::svg(&figure()?, out)?,
        "html" => render::html(&figure()?, out)?,
        _ => render::tikz(&Tikz::new(&figure()?)?, out)?,
    }
    Ok(())
}

/// The median milliseconds, and the bytes written. There are none past a limit.
fn time(text: &str, is_memory: bool, format: &str) -> Option<(f64, f64)> {
    let mut bytes = 0;
    let run = |_| {
        let (start, mut out) = (Instant::now(), Counter(0));
        draw(text, is_memory, format, &mut out).ok()?;
        bytes = out.0;
        Some(start.elapsed().as_secs_f64() * 1e3)
    };
    Some((median((0..5).map(run).collect::<Option<_>>()?), bytes as f64))
}

fn main() -> ExitCode {
    let mut report = Report::new(&[
        "view",
        "format",
        "8 × 8",
        "128 × 128",
        "408 × 408",
        "worst layout",
        "its ratio",
    ]);
    for (view, is_memory) in [("memory", true), ("logical", false)] {
        let formats = ["plain", "csv", "json", "table", "svg", "html", "tikz"];
        for format in formats.into_iter().filter(|&format| !(is_memory && format == "json")) {
            let (mut cells, mut worst) =
                (vec![view.to_owned(), format.to_owned()], (0.0, String::new()));
            for side in SIDES {
                let times =
                    layouts(side).map(|(name, text)| Some((name, time(&text, is_memory, format)?)));
                let slowest = times.iter().flatten().map(|(_, (ms, _))| *ms).reduce(f64::max);
                cells.push(slowest.map_or("refused".into(), |ms| format!("{ms:.2} ms")));
                let Some((_, (usual_ms, usual_bytes))) = times[0] else { continue };
                for (name, (ms, bytes)) in times.into_iter().flatten() {
                    // A picture is not charged for being smaller than the row-major one.
                    let ratio = (ms / bytes.max(usual_bytes)) / (usual_ms / usual_bytes);
                    if ratio > worst.0 {
                        worst = (ratio, format!("{name}, {side}"));
                    }
                }
            }
            cells.extend([worst.1, format!("{:.1}", worst.0)]);
            report.row(&cells, "4×", worst.0 <= 4.0);
        }
    }
    // Text goes on to sizes that no picture has.
    for (view, text, plain) in [
        ("memory", "(8192,8192):(8193,8192)", "(8192,8192):(8192,1)"),
        ("memory", "(3000,2000):(4999,5003)", "(3000,2000):(2000,1)"),
        ("logical", "(2,2,4,512,512):(1,2,4,16,8192)", "(2048,2048):(2048,1)"),
    ] {
        let [own, usual] = [text, plain].map(|text| {
            let (ms, bytes) = time(text, view == "memory", "plain").expect("within the limits");
            ms / bytes
        });
        let cells =
            [view, "plain", "", "", "", &format!("`{text}`"), &format!("{:.1}", own / usual)];
        report.row(&cells.map(String::from), "4×", own / usual <= 4.0);
    }
    report.finish()
}
