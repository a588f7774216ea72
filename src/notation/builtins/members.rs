//! What an MMA or a copy tells about itself, under the names of C++ and of the DSL.

use crate::layout::{IntTuple, Layout};
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::thread::{Arrangement, Side};

pub(super) fn member(threads: &Arrangement, name: &str) -> Option<Value> {
    // A tiled MMA or copy has its atom's members too.
    Some(match (threads, name) {
        (Arrangement::Mma(atom), "ThrID" | "AtomThrID" | "thr_id") => atom.threads.clone().into(),
        (Arrangement::Mma(atom), "Shape_MNK" | "AtomShape_MNK" | "shape_mnk") => {
            (&IntTuple::from(atom.shape)).into()
        }
        (
            Arrangement::TiledMma(mma),
            "get_thr_layout_vmnk" | "ThrLayoutVMNK" | "thr_layout_vmnk",
        ) => mma.threads().clone().into(),
        (Arrangement::Mma(atom), _) => super::tensor_memory::kind_of(atom, name)?,
        (Arrangement::TiledMma(mma), _) => member(&Arrangement::Mma(mma.atom().clone()), name)?,
        (Arrangement::Copy(atom), "ThrID" | "AtomThrID" | "thr_id") => atom.threads.clone().into(),
        (Arrangement::Copy(atom), "ValID" | "val_id") => atom.addresses.clone()?.into(),
        (Arrangement::TiledCopy(copy), "TiledLayout_TV" | "layout_tv_tiled") => {
            copy.reference().clone().into()
        }
        (Arrangement::TiledCopy(copy), "TiledNumThr") => {
            Value::Int(copy.reference().modes()[0].size())
        }
        (Arrangement::TiledCopy(copy), "TiledNumVal") => {
            Value::Int(copy.reference().modes()[1].size())
        }
        // C++ keeps a tiler that was given as sizes as those sizes.
        (Arrangement::TiledCopy(copy), "Tiler_MN")
            if copy.tensor().is_none() && copy.tiler().iter().all(is_a_size) =>
        {
            Value::Tuple(copy.tiler().iter().map(|axis| Value::Int(axis.size())).collect())
        }
        (Arrangement::TiledCopy(copy), "Tiler_MN" | "tiler_mn") => {
            Value::Tuple(copy.tiler().iter().cloned().map(Value::from).collect())
        }
        (Arrangement::TiledCopy(copy), _) => member(&Arrangement::Copy(copy.atom().clone()), name)?,
        _ => return None,
    })
}

/// `get_layoutD_TV()` and its kin count in the tiler's own order. That is not the order of the tile
/// in which the end is drawn, if the tiler has gaps or the copy was made for a tensor.
pub(super) fn in_tiler_order(threads: &Arrangement, name: &str) -> Option<Result<Value, Error>> {
    let side = match name {
        "get_layoutS_TV" | "layout_src_tv_tiled" => Side::Source,
        "get_layoutD_TV" | "layout_dst_tv_tiled" => Side::Destination,
        _ => return None,
    };
    let Arrangement::TiledCopy(copy) = threads else { return None };
    let is_in_order =
        |axis: &Layout| axis.size() == 1 || axis.coalesce().is_ok_and(|it| is_a_size(&it));
    let differs = copy.tensor().is_some() || !copy.tiler().iter().all(is_in_order);
    differs.then(|| Ok(copy.side(side)?.into()))
}

fn is_a_size(axis: &Layout) -> bool {
    axis.as_leaf().is_some_and(|mode| mode.stride == 1)
}
