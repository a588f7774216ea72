//! Layouts as source code. A cropped chain is written whole, since CuTe has no crop.

use crate::layout::{Chain, IntTuple, Layout, Stage};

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
                let swizzle = swizzle.to_string().replace("Sw", "Swizzle") + "{}";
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
    composed(chain).into_iter().fold(layout(chain.inner()), |inner, (function, offset)| {
        let function = match function {
            Stage::Swizzle(swizzle) => format!(
                "cute.make_swizzle({}, {}, {})",
                swizzle.bits(),
                swizzle.base(),
                swizzle.shift()
            ),
            Stage::Layout(outer) => layout(&outer),
            Stage::Offset(_) => return inner,
        };
        format!("cute.make_composed_layout({function}, {offset}, {inner})")
    })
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
