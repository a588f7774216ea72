//! One function for each question. The `tilescope` command only calls these and prints.
//!
//! | Function | Report | Question |
//! |---|---|---|
//! | [`draw`] | [`Picture`] | what does this layout look like? |
//! | [`locate`] | [`Location`] | where is this element, or which threads hold it? |
//! | [`eval`] | [`Evaluated`] | what does this expression of CuTe's algebra give? |
//! | [`info`] | [`Info`] | how large is it, how wide a vector does it allow, can TMA use it? |
//! | [`compare`] | [`Comparison`] | are these two layouts the same? |
//! | [`banks`] | [`BankReport`] | do these accesses conflict? |
//! | [`swizzle`] | [`SwizzleReport`] | which layout would remove the conflicts? |
//! | [`list`] | [`Listing`] | which layouts and atoms have names? |
//!
//! A report is plain data. It displays as the command's text, and [`json`] gives the command's
//! JSON. Its `notes` are what the command writes on standard error, such as that a setting changed
//! nothing. A layout is a [`Subject`]: a [`Layout`](crate::Layout), a [`Chain`](crate::Chain), or
//! text that [`Settings`] have read.
//!
//! ```
//! use tilescope::query::{self, Settings};
//!
//! let settings = Settings { extent: Some(vec![64, 64]), ..Settings::default() };
//! let info = query::info(settings.read("TensorOpMultiplicand<16,64>")?)?;
//! assert_eq!(info.hardware.map(|mode| mode.name), Some("128B"));
//! assert!(query::json(&info).contains(r#""cosize":4096"#));
//! # Ok::<(), tilescope::Error>(())
//! ```

mod banks;
mod compare;
mod draw;
mod eval;
mod idle;
mod info;
mod json;
mod list;
mod locate;
mod output;
mod prose;
mod settings;
mod swizzle;
mod tile_use;

pub use banks::{AccessCost, BankReport, BankView, banks};
pub use compare::{Comparison, compare};
pub use draw::{Picture, draw};
pub use eval::{Evaluated, eval};
pub use info::{Info, SwizzleForms, WidestVector, info};
pub use json::json;
pub use list::{Family, Listed, Listing, list};
pub use locate::{Found, Holders, Location, locate};
pub use output::Output;
pub use settings::{Settings, Subject};
pub use swizzle::{Proposal, SwizzleReport, swizzle};
pub use tile_use::{TileSpec, TileUse};
