//! The lambdas that tilescope prints for the DSL, read back as the stages that they stand for.

use super::cursor::Parser;
use super::{Expr, Form, Kind, Name, Operator};
use crate::notation::{Error, ErrorKind};

impl Parser<'_> {
    /// `lambda NAME: BODY`, as a chain that ends in `1:1`, which changes nothing.
    pub(super) fn lambda(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        self.expect("lambda")?;
        let parameter = self.take(Kind::Name, "a name")?;
        self.expect(":")?;
        let body = self.deeper(Self::expression)?;
        let mut stages = stages(&body, parameter).ok_or_else(|| {
            let reason = "a lambda is read only as swizzles, `i ^ ((i >> SHIFT) & MASK)`, added constants and calls of layouts";
            Error::from(ErrorKind::Unsupported(reason)).at(self.source, body.span)
        })?;
        let one = self.node(start, Form::Static(1));
        stages.push(self.node(start, Form::Strided([one.clone(), one].into())));
        Ok(self.node(start, Form::Chain(stages)))
    }
}

/// What `body` does to `parameter`, the last step first.
fn stages(body: &Expr, parameter: &str) -> Option<Vec<Expr>> {
    let node = |form| Expr { form, span: body.span };
    let is_parameter =
        |expr: &Expr| matches!(&expr.form, Form::Name(name) if name.path == parameter);
    let (last, inner) = match &body.form {
        _ if is_parameter(body) => return Some(Vec::new()),
        Form::Group { item, .. } => (Vec::new(), &**item),
        Form::Call(callee, arguments) if arguments.len() == 1 => {
            (vec![(**callee).clone(), node(Form::Static(0))], &arguments[0].value)
        }
        Form::Arithmetic(inner, rest) => match &rest[..] {
            [(Operator::Add, constant @ Expr { form: Form::Int(_) | Form::Prefixed(..), .. })] => {
                (vec![constant.clone()], &**inner)
            }
            _ if is_parameter(inner) => {
                let (mut swizzles, mut changed) = (Vec::new(), 0);
                for (operator, term) in rest {
                    let (shift, mask) = masked_shift(term, &is_parameter)
                        .filter(|_| *operator == Operator::BitXor)?;
                    let (bits, low) = (mask.count_ones(), mask.trailing_zeros());
                    let source = if shift < 0 { mask >> -shift } else { mask << shift };
                    // Every term reads the parameter, which a swizzle does only if no earlier one changed its bits.
                    if (mask >> low).trailing_ones() != bits || source & changed != 0 {
                        return None;
                    }
                    changed |= mask;
                    let numbers = [bits.into(), i64::from(low) + shift.min(0), shift];
                    let template = Some(numbers.map(|number| node(Form::Static(number))).into());
                    swizzles.insert(0, node(Form::Name(Name { path: "Sw".into(), template })));
                }
                (swizzles, &**inner)
            }
            _ => return None,
        },
        _ => return None,
    };
    Some([last, stages(inner, parameter)?].concat())
}

/// The shift to the right, and the mask, of `(i >> SHIFT) & MASK`.
fn masked_shift(term: &Expr, is_parameter: &impl Fn(&Expr) -> bool) -> Option<(i64, i64)> {
    fn binary(expr: &Expr) -> Option<(&Expr, Operator, i64)> {
        let Form::Arithmetic(left, rest) = &expr.form else { return None };
        let [(operator, Expr { form: Form::Int(right), .. })] = rest[..] else { return None };
        Some((left, operator, right.bits))
    }
    let (shifted, Operator::BitAnd, mask @ 1..) = binary(term)? else { return None };
    match binary(shifted).filter(|(input, ..)| is_parameter(input))? {
        (_, Operator::ShiftRight, shift @ 0..62) => Some((shift, mask)),
        (_, Operator::ShiftLeft, shift @ 0..62) => Some((-shift, mask)),
        _ => None,
    }
}
