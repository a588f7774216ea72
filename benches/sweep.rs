//! Every view and format through the library, on layouts that nothing was tuned on. Each is held
//! against a row-major layout of its size, by the time that it takes for a byte of output.

mod support;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use support::{Report, median};
use tilescope::Reader;
use tilescope::query::{self, Subject};
use tilescope::render::{Format, Target};
use tilescope::view::{Options, View};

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

fn draw(text: &str, view: View, format: Format, out: &mut Counter) -> Result<(), tilescope::Error> {
    let layout = Subject::read(text, &Reader::new()).expect("a layout");
    let target = Target { color: Some(true), ..format.into() };
    query::draw(layout, Some(view), &Options::default())?.prepare(target)?.write(out)?;
    Ok(())
}

/// The median milliseconds, and the bytes written. There are none past a limit.
fn time(text: &str, view: View, format: Format) -> Option<(f64, f64)> {
    let mut bytes = 0;
    let run = |_| {
        let (start, mut out) = (Instant::now(), Counter(0));
        draw(text, view, format, &mut out).ok()?;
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
    for (view_name, view) in [("memory", View::Memory), ("logical", View::Logical)] {
        // JSON is the same in both views.
        let is_new = |&(_, format): &(_, Format)| view == View::Logical || format != Format::Json;
        for (format_name, format) in Format::ALL.into_iter().filter(is_new) {
            let (mut cells, mut worst) =
                (vec![view_name.to_owned(), format_name.to_owned()], (0.0, String::new()));
            for side in SIDES {
                let times =
                    layouts(side).map(|(name, text)| Some((name, time(&text, view, format)?)));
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
    for (name, view, text, plain) in [
        ("memory", View::Memory, "(8192,8192):(8193,8192)", "(8192,8192):(8192,1)"),
        ("memory", View::Memory, "(3000,2000):(4999,5003)", "(3000,2000):(2000,1)"),
        ("logical", View::Logical, "(2,2,4,512,512):(1,2,4,16,8192)", "(2048,2048):(2048,1)"),
    ] {
        let [own, usual] = [text, plain].map(|text| {
            let (ms, bytes) = time(text, view, Format::Plain).expect("within the limits");
            ms / bytes
        });
        let cells =
            [name, "plain", "", "", "", &format!("`{text}`"), &format!("{:.1}", own / usual)];
        report.row(&cells.map(String::from), "4×", own / usual <= 4.0);
    }
    report.finish()
}
