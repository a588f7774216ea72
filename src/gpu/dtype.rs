//! Element types, under the names that C++, CUDA, CUTLASS, the DSL, MLIR and PyTorch give them.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// An element type. Only its width matters to a layout.
///
/// ```
/// use tilescope::gpu::Dtype;
///
/// let bits = |name| Dtype::named(name).map(|dtype| dtype.bits());
/// assert_eq!([bits("cutlass::half_t"), bits("torch.float32"), bits("e2m1")], [Some(16), Some(32), Some(4)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dtype {
    name: String,
    bits: u32,
    is_integer: bool,
}

impl Dtype {
    /// The type of this name, under any namespace.
    pub fn named(path: &str) -> Option<Self> {
        let name = path.rsplit([':', '.']).next()?;
        let key = name.trim_start_matches('_');
        // The vendors' own narrow floats each fill whole bytes.
        let in_bytes = ["nv_", "hip_"].iter().find_map(|prefix| key.strip_prefix(prefix));
        let key =
            in_bytes.unwrap_or(key).trim_start_matches("unsigned ").trim_start_matches("signed ");
        // `int4` is CUDA's four ints, and `torch.int4` is four bits.
        let is_narrow = !["", "::"].contains(&&path[..path.len() - name.len()])
            && key.trim_start_matches('u').starts_with("int");
        let (bits, is_integer) = match vector(key).filter(|_| !is_narrow) {
            Some(bits) => (bits, false),
            None => scalar(&key.trim_end_matches("_t").to_ascii_lowercase().replace('_', ""))?,
        };
        let is_pythons = matches!(path.split([':', '.']).next(), Some("np" | "numpy"))
            && ["float", "int", "uint"].contains(&key.trim_end_matches('_'));
        let bits = match in_bytes {
            Some(_) => bits.next_power_of_two().max(8),
            None if is_pythons => 64,
            None => bits,
        };
        Some(Self { name: name.into(), bits, is_integer })
    }

    /// A pair of this type.
    pub(crate) fn complex(&self) -> Self {
        Self {
            name: format!("complex<{self}>"),
            bits: self.bits.saturating_mul(2),
            is_integer: false,
        }
    }

    /// A type of which only the width is known.
    pub fn of_bits(bits: u32) -> Self {
        Self { name: format!("b{bits}"), bits: bits.max(1), is_integer: false }
    }

    /// The width.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// How its bits are read, under PTX's name for that: `f16`, `bf16`, `tf32`, `e4m3`, `s8`, `u32`,
    /// `pred`. A vector, a complex number or a bare width has none.
    pub(crate) fn format(&self) -> Option<String> {
        const NARROW: [&str; 7] = ["e2m1", "e2m3", "e3m2", "e4m3", "e5m2", "e3m4", "e8m0"];
        let (name, bits) = (self.name.to_ascii_lowercase(), self.bits);
        let name =
            name.trim_start_matches('_').trim_start_matches("nv_").trim_start_matches("hip_");
        let is_unsigned = name.starts_with('u')
            || name.contains("unsigned")
            || ["size_t", "byte", "bin1_t"].contains(&name);
        let is_float = ["f", "half", "double"].iter().any(|start| name.starts_with(start));
        Some(match NARROW.into_iter().find(|narrow| name.contains(narrow)) {
            _ if name.starts_with("bool") => "pred".into(),
            _ if self.is_integer => format!("{}{bits}", if is_unsigned { 'u' } else { 's' }),
            _ if vector(name).is_some() || name.contains('x') => return None,
            Some(narrow) if name.contains(&format!("u{narrow}")) => format!("u{narrow}"),
            Some(narrow) if name.ends_with("uz") => format!("{narrow}fnuz"),
            Some(narrow) => narrow.into(),
            None if name.starts_with("bf") => format!("bf{bits}"),
            None if name.starts_with("tf") => format!("tf{bits}"),
            None if is_float && bits >= 16 => format!("f{bits}"),
            None => return None,
        })
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.is_integer
    }
}

/// CUDA's `float4` and its kin.
fn vector(name: &str) -> Option<u32> {
    const ELEMENTS: [&str; 9] =
        ["char", "short", "int", "long", "longlong", "float", "double", "half", "bfloat16"];
    let name = name.trim_end_matches("_16a").trim_end_matches("_32a").trim_start_matches('u');
    let (element, count) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let count: u32 = count.parse().ok().filter(|count| (1..=4).contains(count))?;
    Some(scalar(element).filter(|_| ELEMENTS.contains(&element))?.0 * count)
}

/// The width of a lower-case name with no underscores, and whether it is an integer.
fn scalar(name: &str) -> Option<(u32, bool)> {
    let width = |digits: &str| {
        digits.trim_end_matches('b').parse().ok().filter(|bits| (1..=1024).contains(bits))
    };
    let numbered =
        |prefixes: &[&str]| prefixes.iter().find_map(|prefix| width(name.strip_prefix(prefix)?));
    Some(match name {
        "bool" | "boolean" | "char" | "uchar" | "byte" => (8, true),
        "short" | "short int" | "ushort" => (16, true),
        "int" | "uint" | "unsigned" | "signed" => (32, true),
        "long" | "long int" | "long long" | "long long int" | "longlong" | "long unsigned int"
        | "ulong" | "size" | "ptrdiff" | "index" => (64, true),
        "bin1" => (1, true),
        "half" => (16, false),
        "float8e4nv" | "float8e4b8" | "float8e4b15" | "float8e5" | "float8e5b16" => (8, false),
        "float" => (32, false),
        "double" | "cfloat" | "cucomplex" | "cufloatcomplex" | "hipfloatcomplex" => (64, false),
        "cdouble" | "cudoublecomplex" | "hipdoublecomplex" => (128, false),
        _ => match numbered(&["int", "uint", "i", "u", "s", "si", "ui"]) {
            Some(bits) => (bits, true),
            None => {
                // `float4_t` is four floats to some and four bits to others.
                let float = numbered(&["float", "bfloat", "tfloat", "complex", "bf", "tf"])
                    .filter(|bits| bits.is_power_of_two() && *bits >= 8);
                (float.or(numbered(&["f", "fp", "b"])).or_else(|| narrow_float(name))?, false)
            }
        },
    })
}

/// `e4m3`, `floate2m1`, `float8e5m2fnuz`, `ue8m0`, `float4e2m1fnx2`, `fp8x4e4m3`.
fn narrow_float(name: &str) -> Option<u32> {
    let format = ["float", "fp", "f", ""].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let format = format.trim_start_matches(['4', '6', '8']);
    let (count, format) = match format.split_at_checked(2)? {
        ("x2", rest) => (2, rest),
        ("x4", rest) => (4, rest),
        _ => (1, format.trim_start_matches('u')),
    };
    let (format, suffix) = format.split_at_checked(4)?;
    let bits = match format {
        "e2m1" => 4,
        "e2m3" | "e3m2" => 6,
        "e4m3" | "e5m2" | "e3m4" | "e8m0" => 8,
        _ => return None,
    };
    // As CUTLASS's sizeof_bits has them.
    match suffix {
        "" | "fn" | "fnu" | "fnuz" | "b11fnuz" | "unpacksmem" => Some(count * bits),
        "unpack8bits" => Some(8),
        "fnx2" => Some(2 * bits),
        _ => None,
    }
}

/// A type's name, or a width in bits.
impl FromStr for Dtype {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim();
        let found = match name.parse() {
            Ok(bits @ 1..=1024) => Some(Self::of_bits(bits)),
            _ if matches!(name.trim_start_matches('u'), "int1" | "int2" | "int4") => {
                return Err(Error::AmbiguousType);
            }
            _ if name.ends_with('>') => {
                let (outer, part) = name[..name.len() - 1].split_once('<').unwrap_or_default();
                let is_complex = outer.trim().rsplit("::").next() == Some("complex");
                Self::named(part.trim()).filter(|_| is_complex).map(|part| part.complex())
            }
            // This is the width in the buffer, where CUTLASS's sizeof_bits gives that of the value.
            _ if name.contains("unpacksmem") => Self::named(name).map(|it| Self { bits: 8, ..it }),
            _ => Self::named(name),
        };
        found.ok_or(Error::UnknownType)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
