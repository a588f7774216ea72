//! Triton's types and attributes, and Gluon's classes. An attribute and its class share a body.
//!
//! Every parameter is listed as optional, so that the body can name the one that is missing.

pub(super) mod distributed;
mod keys;
pub(super) mod memory;
pub(super) mod types;

/// These parameters, and those that say how the blocks of a cluster share a tensor. Gluon had the
/// older three in the place of `cga_layout`.
macro_rules! with_cga {
    (ttgir $($key:literal)*) => {
        &[$($key,)* "CGALayout?", "CTAsPerCGA?", "CTASplitNum?", "CTAOrder?"]
    };
    (gluon $($key:literal)* $(; $($later:literal)*)?) => {
        &[$($key,)* "cga_layout?", "cta_split_num?", "cta_order?", "ctas_per_cga?" $($(, $later)*)?]
    };
}
use with_cga;
