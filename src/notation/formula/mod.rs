//! Integer expressions over a coordinate or a thread's index, and the layouts that they amount to.

mod fit;

use std::sync::Arc;

pub(super) use fit::layout;

use super::syntax::{Conversion, Integer, Operator, Prefix};

/// An expression that has variables in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// How many nodes it has, counting shared ones each time.
    size: usize,
    node: Arc<Node>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Node {
    Number(Integer),
    Variable(Variable),
    Prefixed(Prefix, [Formula; 1]),
    Converted(Conversion, [Formula; 1]),
    Binary(Operator, [Formula; 2]),
    Conditional([Formula; 3]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Variable {
    pub name: String,
    /// Its place among the values: an axis, or else threadIdx's x, y and z and then loop counters.
    pub place: usize,
    pub is_axis: bool,
}

impl Node {
    fn operands(&self) -> &[Formula] {
        match self {
            Node::Number(_) | Node::Variable(_) => &[],
            Node::Prefixed(_, operands) | Node::Converted(_, operands) => operands,
            Node::Binary(_, operands) => operands,
            Node::Conditional(operands) => operands,
        }
    }
}

impl From<Node> for Formula {
    fn from(node: Node) -> Self {
        let size = node.operands().iter().map(Formula::size).fold(1, usize::saturating_add);
        Self { size, node: node.into() }
    }
}

impl Formula {
    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// Its value when the variables have `values`, or why it has none.
    pub(super) fn at(&self, values: &[i64]) -> Result<Integer, &'static str> {
        match &*self.node {
            Node::Number(number) => Ok(*number),
            Node::Variable(variable) => Ok(values[variable.place].into()),
            Node::Prefixed(prefix, [operand]) => prefix.apply(operand.at(values)?),
            Node::Converted(conversion, [operand]) => Ok(conversion.apply(operand.at(values)?)),
            Node::Binary(operator, [left, right]) => {
                let left = left.at(values)?;
                operator.short_cut(left).map_or_else(|| operator.apply(left, right.at(values)?), Ok)
            }
            Node::Conditional([condition, yes, no]) => {
                if condition.at(values)?.bits != 0 { yes } else { no }.at(values)
            }
        }
    }

    /// Its first variable that `is_wanted` accepts.
    pub(super) fn variable(&self, is_wanted: &impl Fn(&Variable) -> bool) -> Option<&Variable> {
        match &*self.node {
            Node::Variable(variable) => Some(variable).filter(|it| is_wanted(it)),
            node => node.operands().iter().find_map(|operand| operand.variable(is_wanted)),
        }
    }

    /// Whether it is `threadIdx.x` and no more.
    pub(super) fn is_thread(&self) -> bool {
        match &*self.node {
            Node::Converted(Conversion::Signed(16..) | Conversion::Unsigned(16..), [operand]) => {
                operand.is_thread()
            }
            node => matches!(node, Node::Variable(Variable { place: 0, is_axis: false, .. })),
        }
    }

    /// With each outermost part that `replacement` has something for replaced by that.
    fn replaced(&self, replacement: &impl Fn(&Formula) -> Option<Formula>) -> Formula {
        let within = |operand: &Formula| operand.replaced(replacement);
        replacement(self).unwrap_or_else(|| match &*self.node {
            Node::Number(_) | Node::Variable(_) => self.clone(),
            Node::Prefixed(prefix, operands) => {
                Node::Prefixed(*prefix, operands.each_ref().map(within)).into()
            }
            Node::Converted(to, operands) => {
                Node::Converted(*to, operands.each_ref().map(within)).into()
            }
            Node::Binary(operator, operands) => {
                Node::Binary(*operator, operands.each_ref().map(within)).into()
            }
            Node::Conditional(operands) => {
                Node::Conditional(operands.each_ref().map(within)).into()
            }
        })
    }
}
