//! A layout together with the accesses that a kernel makes to it.

use super::eval::Names;
use super::{Dtype, Error, Reader, Reading, builtins};
use crate::thread::{Access, Direction};

/// What the texts of a layout and its accesses say.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The tile, if a text was given for it.
    pub layout: Option<Reading>,
    /// In the order given.
    pub accesses: Vec<Access>,
    /// What the user should know about how the texts were read.
    pub notes: Vec<crate::Message>,
}

impl Reader {
    /// The names that the layout's text binds serve every access. `warp` is the lanes in one. If
    /// the layout does not give the width of an element, an atom among the accesses may.
    pub fn kernel(
        &self,
        layout: Option<&str>,
        accesses: &[(Direction, String)],
        warp: usize,
    ) -> Result<Kernel, Error> {
        let mut reader = Reader { warp: Some(warp), ..self.clone() };
        let mut stated = None;
        let kernel = reader.read_kernel(layout, accesses, &mut stated);
        let has_width =
            kernel.as_ref().is_ok_and(|it| it.layout.iter().all(|it| it.element_bits.is_some()));
        if self.dtype.is_some() || has_width || stated.is_none() {
            return kernel;
        }
        // What a swizzle acts on can depend on the width, so the layout is read again with it.
        reader.dtype = stated.map(Dtype::of_bits);
        let again = reader.read_kernel(layout, accesses, &mut None);
        if kernel.is_err() { again.or(kernel) } else { again }
    }

    /// Sets `stated` to the width that an access gives, even if the layout cannot be read without it.
    fn read_kernel(
        &self,
        layout: Option<&str>,
        accesses: &[(Direction, String)],
        stated: &mut Option<u32>,
    ) -> Result<Kernel, Error> {
        let (mut evaluator, mut names) = (self.evaluator()?, Names::new());
        let layout = layout.map(|text| {
            evaluator.read(text, &mut names, |this, value, _, scope| this.finish(value, scope))
        });
        let used_stride = evaluator.used[1] || evaluator.filled[1] > 0;
        let read = |(direction, text): &(Direction, String)| {
            let access = evaluator.read(text, &mut names.clone(), |_, value, _, _| {
                builtins::access(value, *direction)
            });
            access.map_err(|error| error.within(format!("--{direction}")))
        };
        let accesses = accesses.iter().map(read).collect::<Result<Vec<_>, _>>();
        *stated = accesses.iter().flatten().find_map(Access::element_bits);
        let (layout, accesses) = (layout.transpose()?, accesses?);
        if layout.is_none()
            && (self.dimensions.extent.is_some() || self.dimensions.stride.is_some())
        {
            return Err(Error::options(
                "--extent and --stride describe a layout, and none was given; without one, lanes(…) gives byte addresses",
            ));
        }
        evaluator.check_options(used_stride, &names)?;
        Ok(Kernel { layout, accesses, notes: evaluator.notes })
    }
}
