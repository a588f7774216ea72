//! Paul Tol's "light" scheme, made for colour-blind readers and for black text on top.

/// Each colour in hexadecimal, and the nearest of a terminal's 256. Neighbours contrast.
pub(super) const PALETTE: [(&str, u8); 8] = [
    ("77AADD", 110),
    ("EE8866", 209),
    ("EEDD88", 222),
    ("44BB99", 72),
    ("FFAABB", 217),
    ("99DDFF", 117),
    ("DDDDDD", 253),
    ("BBCC33", 149),
];

/// For a cell that has no colour.
pub(super) const NEUTRAL: &str = "F6F6F6";

/// For frames and marks.
pub(super) const INK: &str = "222222";

/// For axes and captions.
pub(super) const FAINT: &str = "666666";
