//! Layouts as source code. A cropped chain is written whole, since CuTe has no crop.

use crate::layout::{Chain, IntTuple, Layout, Mode, Stage, Swizzle};

/// CuTe C++, for use after `using namespace cute`.
///
/// ```
/// let chain = "Sw<3,3,3> o (8,64):(64,1)".parse()?;
/// let code = "composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{})";
/// assert_eq!(tilescope::notation::code::cpp(&chain), code);
/// # Ok::<(), tilescope::notation::Error>(())
/// ```
pub fn cpp(chain: &Chain) -> String {
    // Static integers multiply in their own type, and `Int` has only 32 bits.
    let is_large = chain.layouts().any(|layout| {
        layout
            .leaves()
            .iter()
            .map(|mode| mode.size * mode.stride.abs())
            .fold(layout.size(), i64::saturating_add)
            > i32::MAX.into()
    });
    let integer = |number: i64| match number {
        _ if is_large || i32::try_from(number).is_err() => format!("C<{number}ll>"),
        0..=10 | 16 | 32 | 64 | 128 | 256 | 512 | 1024 | 2048 | 4096 | 8192 | 16384 => {
            format!("_{number}")
        }
        _ => format!("Int<{number}>"),
    };
    let layout = |layout: &Layout| {
        let part =
            |tuple, name| nested(&tuple, &integer, &|items| format!("{name}<{}>", items.join(",")));
        format!(
            "Layout<{}, {}>{{}}",
            part(layout.shape(), "Shape"),
            part(layout.stride(), "Stride")
        )
    };
    composed(chain).into_iter().fold(layout(chain.inner()), |inner, (function, offset)| {
        match function {
            Stage::Swizzle(swizzle) => {
                let swizzle = format!("{}{{}}", swizzle.named("Swizzle"));
                match chain.outer() {
                    [_] => format!("composition({swizzle}, {inner})"),
                    _ => {
                        format!("make_composed_layout({swizzle}, {}{{}}, {inner})", integer(offset))
                    }
                }
            }
            Stage::Layout(outer) => format!(
                "make_composed_layout({}, {}{{}}, {inner})",
                layout(&outer),
                integer(offset)
            ),
            Stage::Offset(_) => inner,
        }
    })
}

/// CuTe DSL Python.
pub fn python(chain: &Chain) -> String {
    let tuple = |tuple| {
        nested(&tuple, &|number| number.to_string(), &|items| {
            format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
        })
    };
    let layout = |layout: &Layout| {
        format!("cute.make_layout({}, stride={})", tuple(layout.shape()), tuple(layout.stride()))
    };
    let (function, offset) = match &composed(chain)[..] {
        [] => return layout(chain.inner()),
        [(Stage::Swizzle(it), offset)] => {
            (format!("cute.make_swizzle({}, {}, {})", it.bits(), it.base(), it.shift()), *offset)
        }
        [(Stage::Layout(outer), offset)] => (layout(outer), *offset),
        _ => (lambda(chain.outer(), layout), 0),
    };
    format!("cute.make_composed_layout({function}, {offset}, {})", layout(chain.inner()))
}

/// The DSL composes only a plain layout with a function, so several stages must be one lambda.
fn lambda(stages: &[Stage], layout: impl Fn(&Layout) -> String) -> String {
    let (mut body, mut rest) = ("i".to_owned(), stages);
    while let [stage, later @ ..] = rest {
        rest = later;
        body = match stage {
            Stage::Offset(constant) if body == "i" => format!("i + {constant}"),
            Stage::Offset(constant) => format!("({body}) + {constant}"),
            Stage::Layout(outer) => format!("{}({body})", layout(outer)),
            Stage::Swizzle(first) => {
                // Swizzles that do not read each other's changes can all read the same `i`.
                let (mut xors, mut changed) =
                    (format!("i ^ {}", flips(*first, "i")), first.target_mask());
                while let [Stage::Swizzle(next), later @ ..] = rest
                    && next.source_mask() & changed == 0
                {
                    xors += &format!(" ^ {}", flips(*next, "i"));
                    (rest, changed) = (later, changed | next.target_mask());
                }
                if body == "i" { xors } else { format!("(lambda i: {xors})({body})") }
            }
        };
    }
    format!("lambda i: {body}")
}

/// The bits that `swizzle` flips in `input`, in C or Python.
fn flips(swizzle: Swizzle, input: &str) -> String {
    let way = if swizzle.shift() < 0 { "<<" } else { ">>" };
    format!("(({input} {way} {}) & {})", swizzle.shift().abs(), swizzle.target_mask())
}

/// C++ and Python for `layout` under a swizzle of byte addresses, which is how CuTe's TMA and wgmma
/// take one.
pub(crate) fn on_bytes(layout: &Layout, swizzle: Swizzle, bits: u32) -> Option<[String; 2]> {
    let plain = Chain::from(layout.clone());
    let swizzled = plain.clone().then(Stage::Swizzle(swizzle)).ok()?;
    let function = swizzle.named("Swizzle");
    let cpp = format!(
        "make_composed_layout({function}{{}}, smem_ptr_flag_bits<{bits}>{{}}, {})",
        cpp(&plain)
    );
    Some([cpp, python(&swizzled)])
}

/// A C expression for the offset at `row` and `col`, or at `i0`, `i1`, … if the rank is not 2. Each
/// stage may repeat all that came before, so a long chain has none.
///
/// ```
/// let chain = "Sw<3,3,3> o (8,64):(64,1)".parse()?;
/// let code = "(row * 64 + col) ^ (((row * 64 + col) >> 3) & 56)";
/// assert_eq!(tilescope::notation::code::c(&chain).unwrap(), code);
/// # Ok::<(), tilescope::notation::Error>(())
/// ```
pub fn c(chain: &Chain) -> Option<String> {
    const LONGEST: usize = 1 << 14;
    let name = |axis: usize| {
        if chain.rank() == 2 { ["row", "col"][axis].into() } else { format!("i{axis}") }
    };
    let terms = chain
        .inner()
        .modes()
        .iter()
        .enumerate()
        .flat_map(|(axis, mode)| c_terms(mode, &name(axis)));
    let sum = |terms: Vec<String>| if terms.is_empty() { "0".into() } else { terms.join(" + ") };
    let mut code = sum(terms.collect());
    // Swizzles that do not read each other's changes can all read the offset from before the first.
    let (mut before, mut changed) = (None, 0);
    for stage in chain.outer() {
        if !matches!(stage, Stage::Swizzle(swizzle) if swizzle.source_mask() & changed == 0) {
            (before, changed) = (None, 0);
        }
        code = match stage {
            Stage::Offset(constant) => format!("({code}) + {constant}"),
            Stage::Layout(layout) => sum(c_terms(layout, &format!("({code})"))),
            Stage::Swizzle(swizzle) => {
                let input = before.get_or_insert_with(|| {
                    code = format!("({code})");
                    code.clone()
                });
                changed |= swizzle.target_mask();
                format!("{code} ^ {}", flips(*swizzle, input))
            }
        };
        if code.len() > LONGEST {
            return None;
        }
    }
    Some(code)
}

/// What each mode of `layout` adds for this index.
fn c_terms(layout: &Layout, index: &str) -> Vec<String> {
    let modes = Mode::coalesce(layout.leaves());
    let term = |(place, (mode, weight)): (usize, (Mode, i64))| {
        let step = |is_needed: bool, text: String| if is_needed { text } else { String::new() };
        let divided = step(weight > 1, format!(" / {weight}"));
        let wrapped = step(place + 1 < modes.len(), format!(" % {}", mode.size));
        let scaled = step(mode.stride != 1, format!(" * {}", mode.stride));
        (mode.stride != 0).then(|| format!("{index}{divided}{wrapped}{scaled}"))
    };
    Mode::weighted(&modes).enumerate().filter_map(term).collect()
}

/// The outer stages as CuTe takes them: each a function, with the offset that is added before it.
fn composed(chain: &Chain) -> Vec<(Stage, i64)> {
    let (mut pairs, mut offset) = (Vec::new(), 0);
    for stage in chain.outer() {
        match stage {
            Stage::Offset(constant) => offset = *constant,
            function => pairs.push((function.clone(), std::mem::take(&mut offset))),
        }
    }
    // A last offset has no function after it, so it gets the one that changes nothing.
    pairs.extend(
        Layout::leaf(1, 1)
            .ok()
            .filter(|_| offset != 0)
            .map(|identity| (Stage::Layout(identity), offset)),
    );
    pairs
}

fn nested(
    tuple: &IntTuple,
    integer: &dyn Fn(i64) -> String,
    join: &dyn Fn(&[String]) -> String,
) -> String {
    match tuple {
        IntTuple::Int(number) => integer(*number),
        IntTuple::Tuple(items) => {
            join(&items.iter().map(|item| nested(item, integer, join)).collect::<Vec<_>>())
        }
    }
}
