//! What an MMA or a copy tells about itself, under the names of C++ and of the DSL.

use crate::layout::{IntTuple, Layout};
use crate::notation::threads::Threads;
use crate::notation::value::Value;

pub(super) fn member(threads: &Threads, name: &str) -> Option<Value> {
    // A tiled MMA or copy has its atom's members too.
    Some(match (threads, name) {
        (Threads::Mma(atom), "ThrID" | "AtomThrID" | "thr_id") => atom.threads.clone().into(),
        (Threads::Mma(atom), "Shape_MNK" | "AtomShape_MNK" | "shape_mnk") => {
            (&IntTuple::from(atom.shape)).into()
        }
        (Threads::TiledMma(mma), "get_thr_layout_vmnk" | "ThrLayoutVMNK" | "thr_layout_vmnk") => {
            mma.threads().clone().into()
        }
        (Threads::TiledMma(mma), _) => member(&Threads::Mma(mma.atom().clone()), name)?,
        (Threads::Copy(atom), "ThrID" | "AtomThrID" | "thr_id") => atom.threads.clone().into(),
        (Threads::TiledCopy(copy), "TiledLayout_TV" | "layout_tv_tiled") => {
            copy.reference().clone().into()
        }
        (Threads::TiledCopy(copy), "TiledNumThr") => Value::Int(copy.reference().modes()[0].size()),
        (Threads::TiledCopy(copy), "TiledNumVal") => Value::Int(copy.reference().modes()[1].size()),
        // C++ keeps a tiler that was given as sizes as those sizes.
        (Threads::TiledCopy(copy), "Tiler_MN") if copy.tiler().iter().all(is_a_size) => {
            Value::Tuple(copy.tiler().iter().map(|axis| Value::Int(axis.size())).collect())
        }
        (Threads::TiledCopy(copy), "Tiler_MN" | "tiler_mn") => {
            Value::Tuple(copy.tiler().iter().cloned().map(Value::from).collect())
        }
        (Threads::TiledCopy(copy), _) => member(&Threads::Copy(copy.atom().clone()), name)?,
        _ => return None,
    })
}

fn is_a_size(axis: &Layout) -> bool {
    axis.as_leaf().is_some_and(|mode| mode.stride == 1)
}
