//! Printed atoms, tiled MMAs and tiled copies, rewritten as the calls that make them.

/// Each field as C++ and the DSL print it, without spaces or underscores, and its keyword.
const FIELDS: [(&str, &str); 19] = [
    ("thrlayoutvmnk", "tiled_threads"),
    ("permutationmnk", "permutation"),
    ("thrid", "threads"),
    ("shapemnk", "shape"),
    ("layoutatv", "A"),
    ("layoutbtv", "B"),
    ("layoutctv", "C"),
    ("tvlayouta", "A"),
    ("tvlayoutb", "B"),
    ("tvlayoutc", "C"),
    ("tilermn", "tiler"),
    ("tiledlayouttv", "tiled_layout"),
    ("tvlayouttiled", "tiled_layout"),
    ("vallayoutsrc", "S"),
    ("vallayoutdst", "D"),
    ("vallayoutref", "reference"),
    ("tvlayoutsrc", "S"),
    ("tvlayoutdst", "D"),
    ("valuetype", "element"),
];

const HEADINGS: [(&str, &str); 8] = [
    ("TiledMMA", "printed_mma"),
    ("Tiled MMA", "printed_mma"),
    ("MMA_Atom", "printed_mma"),
    ("MMA Atom", "printed_mma"),
    ("TiledCopy", "copy"),
    ("Tiled Copy", "copy"),
    ("Copy_Atom", "copy"),
    ("Copy Atom", "copy"),
];

fn field(line: &str) -> Option<(&'static str, &str)> {
    let (name, value) = line.split_once(':')?;
    let name = name.replace([' ', '\t', '_', '\u{a0}'], "").to_lowercase();
    FIELDS
        .iter()
        .find(|(spelling, _)| *spelling == name)
        .map(|&(_, keyword)| (keyword, value.trim()))
}

/// What stands before the heading, and the function that it stands for.
fn heading(line: &str) -> Option<(&str, &'static str)> {
    HEADINGS
        .iter()
        .find_map(|&(spelling, function)| Some((line.trim_end().strip_suffix(spelling)?, function)))
}

/// Line for line, so that an error still has its line's number.
pub(super) fn as_calls(lines: &[&str]) -> Vec<String> {
    let (mut rewritten, mut is_open) = (Vec::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let mut later = lines[index + 1..].iter().take(4).filter(|line| !line.trim().is_empty());
        let (next, after) =
            (later.next().copied().unwrap_or(""), later.next().copied().unwrap_or(""));
        rewritten.push(match (heading(line), field(line)) {
            (Some(_), _) if is_open => String::new(),
            (Some((label, function)), _) if field(next).is_some() => {
                is_open = true;
                format!("{label}{function}(")
            }
            (_, Some((keyword, value))) if is_open => {
                // The atom's own heading and fields follow those of its tiling.
                let is_tiling = ["permutation", "tiled_layout"].contains(&keyword);
                is_open = field(next).is_some()
                    || (is_tiling && heading(next).is_some() && field(after).is_some());
                let (value, member) =
                    value.split_at(value.rfind('.').filter(|_| !is_open).unwrap_or(value.len()));
                let value = if keyword == "element" {
                    value.strip_suffix('b').unwrap_or(value)
                } else {
                    value
                };
                format!("  {keyword} = {value}{}{member}", if is_open { "," } else { ")" })
            }
            _ => (*line).to_owned(),
        });
    }
    rewritten
}
