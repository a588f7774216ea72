//! One function for each question. The `tilescope` command only calls these and prints.
//!
//! | Function | Report | Question |
//! |---|---|---|
//! | [`draw`] | [`Picture`] | what does this layout look like? |
//! | [`locate`] | [`Location`] | where is this element, or which threads hold it? |
//! | [`eval`] | [`Evaluated`] | what does this expression of CuTe's algebra give? |
//! | [`info`] | [`Info`] | how large is it, how wide a vector does it allow, can TMA use it? |
//! | [`reach`] | [`Reach`] | which coordinates does this identity tensor or TMA tensor give? |
//! | [`compare`] | [`Comparison`] | are these two layouts the same? |
//! | [`convert`] | [`Conversion`] | can this accumulator feed that operand, or what must move? |
//! | [`banks`] | [`BankReport`] | do these accesses conflict? |
//! | [`swizzle`] | [`SwizzleReport`] | which layout would remove the conflicts? |
//! | [`check`] | [`CheckReport`] | which accesses of this whole kernel conflict? |
//! | [`list`] | [`Listing`] | which layouts and atoms have names? |
//! | [`members`] | [`Members`] | which layouts does this source file offer? |
//!
//! A report is plain data. It displays as the command's text, and [`json`] gives the command's
//! JSON. Its `notes` are what the command writes on standard error, such as that a setting changed
//! nothing. A layout is a [`Subject`]: a [`Layout`](crate::Layout), a [`Chain`](crate::Chain), or
//! text that [`Subject::read`] has read.
//!
//! ```
//! use tilescope::{Reader, query, query::Subject};
//!
//! let reader = Reader::new().extent(vec![64, 64]);
//! let info = query::info(Subject::read("TensorOpMultiplicand<16,64>", &reader)?)?;
//! assert_eq!(info.hardware.map(|mode| mode.name), Some("128B"));
//! assert!(query::json(&info).contains(r#""cosize":4096"#));
//! # Ok::<(), tilescope::Error>(())
//! ```

mod banks;
mod check;
mod compare;
mod convert;
mod draw;
mod eval;
mod idle;
mod in_triton;
mod info;
mod json;
mod list;
mod locate;
mod members;
mod output;
mod prose;
mod reach;
mod subject;
mod swizzle;
mod tensor_memory;
mod tile_use;

pub use banks::{AccessCost, BankReport, BankView, banks};
pub use check::{
    CheckReport, CheckSpec, CheckedAccess, CheckedConversion, CheckedDescriptor, CheckedKernel,
    Site, check,
};
pub use compare::{Comparison, compare};
pub use convert::{Conversion, ConvertView, Converted, Counts, Transfers, convert};
pub use draw::{Picture, draw};
pub use eval::{Evaluated, eval};
pub use in_triton::InTriton;
pub use info::{Held, Info, SwizzleForms, WidestVector, info};
pub use json::json;
pub use list::{Family, Listed, Listing, list};
pub use locate::{Found, Holders, Location, locate};
pub use members::{Members, Offered, members};
pub use output::Output;
pub use reach::{Reach, reach};
pub use subject::Subject;
pub use swizzle::{Proposal, SwizzleReport, swizzle};
pub use tile_use::{TileSpec, TileUse};
