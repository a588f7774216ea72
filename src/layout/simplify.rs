//! The simplest chain with the same offsets.
//!
//! Swizzles are taken apart into XORs of one bit. Those that do nothing are dropped, and those that
//! only add become layouts. Each outer layout then moves inwards past the rest, if it keeps their
//! bits apart, and is composed with the inner layout. What is left is joined up again.

use super::{Chain, Error, IntTuple, Layout, Mode, Stage, Swizzle};

/// A composition that is hard to decide is left as a chain.
const TRIES: i64 = 1 << 10;

impl Chain {
    /// Law: the same extent and offsets, in as few stages and modes as can be found.
    pub fn simplify(&self) -> Chain {
        // A form too large to write is just not simpler.
        self.simplified().unwrap_or_else(|_| self.clone())
    }

    fn simplified(&self) -> Result<Chain, Error> {
        let axes = self.inner().modes().iter().zip(self.extent());
        let axes = axes.map(|(mode, &extent)| Layout::flat(&mode.modes_covering(extent)));
        let mut form = Simplifier {
            inner: Layout::tuple(axes.collect::<Result<_, _>>()?)?,
            stages: Vec::new(),
        };
        for stage in self.outer() {
            match stage {
                Stage::Swizzle(swizzle) => swizzle.xors().try_for_each(|xor| form.swizzle(xor))?,
                Stage::Layout(layout) => form.layout(layout)?,
                Stage::Offset(_) => form.stages.push(stage.clone()),
            }
        }
        let mut inner =
            form.inner.coalesce_by(&self.extent().iter().map(|_| 1).collect::<IntTuple>())?;
        if self.inner().as_leaf().is_some() && inner.modes()[0].as_leaf().is_some() {
            inner = inner.modes()[0].clone();
        }
        let simple = Chain::from(inner)
            .then_all(joined(form.stages))?
            .crop(self.extent())?
            .reserve(self.reserved())?;
        Ok(if simple.outer().len() > self.outer().len() { self.clone() } else { simple })
    }
}

/// A chain under construction, whose swizzles have one bit each.
struct Simplifier {
    inner: Layout,
    stages: Vec<Stage>,
}

impl Simplifier {
    fn swizzle(&mut self, xor: Swizzle) -> Result<(), Error> {
        let ones = self.possible_ones();
        if ones & xor.source_mask() == 0 {
            return Ok(());
        }
        // XOR into a bit that is always 0 is addition, which a layout can do.
        if ones & xor.target_mask() == 0
            && self.stages.is_empty()
            && self.inner.leaves().iter().all(|mode| mode.stride >= 0)
        {
            let source = xor.source_mask();
            let adding = Layout::new([source, 2, 1], [1, source + xor.target_mask(), 2 * source])?;
            if let Ok(inner) = adding.compose_within(&self.inner, TRIES) {
                self.inner = inner;
                return Ok(());
            }
        }
        if self.stages.pop_if(|last| *last == Stage::Swizzle(xor)).is_none() {
            self.stages.push(Stage::Swizzle(xor));
        }
        Ok(())
    }

    fn layout(&mut self, layout: &Layout) -> Result<(), Error> {
        let chain = Chain::from(self.inner.clone()).then_all(joined(self.stages.clone()))?;
        let inputs = chain.outer_steps().1;
        let used = Layout::flat(&layout.modes_covering(inputs.high + 1))?;
        if used.as_leaf().is_some_and(|mode| mode.stride == 1) {
            return Ok(());
        }
        match self.absorbing(&used, used.size()).filter(|_| inputs.low >= 0) {
            Some(form) => *self = form,
            None => self.stages.push(Stage::Layout(used)),
        }
        Ok(())
    }

    /// `layout o self` with the layout composed into the inner one, given that its inputs lie below
    /// `count`.
    fn absorbing(&self, layout: &Layout, count: i64) -> Option<Simplifier> {
        let (offset, xors) = match &self.stages[..] {
            [Stage::Offset(offset), rest @ ..] => (*offset, rest),
            all => (0, all),
        };
        // The offset is one more mode, taken one step, which must not carry either.
        let with_offset =
            Layout::tuple(vec![self.inner.clone(), Layout::leaf(2, offset).ok()?]).ok()?;
        let inner = layout.compose_within(&with_offset, TRIES).ok()?.into_modes().swap_remove(0);
        let mut form = Simplifier {
            inner,
            stages: Vec::from_iter((offset != 0).then(|| Stage::Offset(layout.at(offset)))),
        };
        let mut reach = Chain::from(self.inner.clone()).then(Stage::Offset(offset)).ok()?;
        for stage in xors {
            let (Stage::Swizzle(xor), inputs) = (stage, reach.outer_steps().1) else { return None };
            reach = reach.then(stage.clone()).ok().filter(|_| inputs.low >= 0)?;
            let count = count.max(inputs.high + 1).max(reach.outer_steps().1.high + 1);
            moved(*xor, layout, count)?.into_iter().try_for_each(|xor| form.swizzle(xor)).ok()?;
        }
        Some(form)
    }

    /// Every bit that is 1 in some offset, and perhaps more.
    fn possible_ones(&self) -> i64 {
        let mut modes = self.inner.leaves();
        let mut stages = &self.stages[..];
        if let [Stage::Offset(offset), rest @ ..] = stages {
            modes.push(Mode { size: 2, stride: *offset });
            stages = rest;
        }
        stages.iter().fold(possible_ones(&modes), |ones, stage| match stage {
            Stage::Swizzle(xor) => ones | xor.target_mask(),
            _ => !0,
        })
    }
}

/// Every bit that is 1 in some offset of `modes`, and perhaps more.
fn possible_ones(modes: &[Mode]) -> i64 {
    let is_possible = |bit: &u32| {
        let low_part =
            |mode: &Mode| i128::from(mode.size - 1) * i128::from(mode.stride & ((2 << bit) - 1));
        modes.iter().map(low_part).sum::<i128>() >= 1 << bit
    };
    (0..62).filter(is_possible).map(|bit| 1 << bit).sum()
}

/// The XOR for which `layout o xor = moved o layout` below `count`. There is one if the layout sends
/// the two bits to two bits that nothing else touches. If it ignores the target, none is needed.
fn moved(xor: Swizzle, layout: &Layout, count: i64) -> Option<Option<Swizzle>> {
    let (low, high) =
        (xor.source_mask().min(xor.target_mask()), xor.source_mask().max(xor.target_mask()));
    let split =
        Layout::compact(&[low, 2, high / low / 2, 2, super::ceil_div(count, 2 * high)].into())
            .ok()?;
    let [below, _, between, _, above] =
        <[Layout; 5]>::try_from(layout.compose_within(&split, TRIES).ok()?.into_modes()).ok()?;
    let [source, target] = [xor.source_mask(), xor.target_mask()].map(|bit| layout.at(bit));
    if target == 0 {
        return Some(None);
    }
    let others =
        possible_ones(&[below, between, above].iter().flat_map(Layout::leaves).collect::<Vec<_>>());
    let are_own_bits = [source, target].iter().all(|bit| bit.count_ones() == 1)
        && source != target
        && others & (source | target) == 0;
    let [source, target] = [source, target].map(|bit| i64::from(bit.trailing_zeros()));
    Swizzle::new(1, source.min(target), source - target).ok().filter(|_| are_own_bits).map(Some)
}

/// `stages` with neighbouring XORs joined into swizzles, wherever their order allows.
fn joined(stages: Vec<Stage>) -> Vec<Stage> {
    let mut all: Vec<Stage> = Vec::new();
    'stages: for stage in stages {
        if let Stage::Swizzle(next) = stage {
            for earlier in all.iter_mut().rev() {
                let Stage::Swizzle(earlier) = earlier else { break };
                if earlier.source_mask() & next.target_mask() != 0
                    || earlier.target_mask() & next.source_mask() != 0
                {
                    break;
                }
                let (first, second) =
                    if earlier.base() < next.base() { (*earlier, next) } else { (next, *earlier) };
                if first.shift() == second.shift()
                    && first.base() + first.bits() == second.base()
                    && let Ok(both) =
                        Swizzle::new(first.bits() + second.bits(), first.base(), first.shift())
                {
                    *earlier = both;
                    continue 'stages;
                }
            }
        }
        all.push(stage);
    }
    all
}
