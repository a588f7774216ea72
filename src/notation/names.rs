//! What a name stands for, and calls.

use super::builtins::{self, Arguments};
use super::catalogue::suffixes;
use super::eval::{Dimensions, Evaluator, Scope};
use super::parse::syntax::{Argument, Expr, Form, Name};
use super::value::Value;
use super::{Dtype, Error, ErrorKind};
use crate::spelling::nearest;

impl Evaluator<'_> {
    /// The value of `name`, or of `name(arguments)`.
    pub fn name(
        &mut self,
        name: &Name,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let path = &name.path[..];
        let function = suffixes(path).last().and_then(builtins::function);
        let variable = self.variable(path, scope).filter(|_| name.template.is_none());
        // `size = 4` does not hide `size(L)`, as 4 cannot be called.
        let is_callable =
            |value: &Result<Value, _>| !matches!(value, Ok(Value::Int(_) | Value::Tuple(_)));
        if let Some(value) =
            variable.filter(|value| arguments.is_none() || function.is_none() || is_callable(value))
        {
            return self.apply(value?, arguments, scope);
        }
        if let Some((owner, member)) = path.rsplit_once("::")
            && let Some(owner) = self.owner(owner, scope)
        {
            let member = Name { path: member.into(), template: name.template.clone() };
            return self.method(owner?, &member, arguments.unwrap_or_default(), scope);
        }
        let template = self.each(name.template.as_deref().unwrap_or_default(), scope)?;
        // A search that finds nothing has to index every built-in file.
        let entries = match (function, scope.source.is_built_in) {
            (Some(_), true) => Vec::new(),
            (_, built_in_only) => self.reader.catalogue.named(path, built_in_only),
        };
        let value = match function {
            _ if !entries.is_empty() => self.instantiate(&entries, template, scope)?,
            _ if path == "lanes" && arguments.is_some() => {
                return self.lanes(arguments.unwrap_or_default(), scope);
            }
            Some(function) if function.is_type && name.template.is_some() => {
                function.call(self, Vec::new(), positional(template), scope)?
            }
            Some(function) if arguments.is_some() || name.template.is_some() => {
                let arguments = match arguments.unwrap_or_default() {
                    [pointer, rest @ ..]
                        if path.ends_with("make_tensor")
                            && !rest.is_empty()
                            && template.is_empty() =>
                    {
                        [
                            vec![(
                                pointer.keyword.as_deref(),
                                self.any_pointer(&pointer.value, scope)?,
                            )],
                            self.arguments(rest, scope)?,
                        ]
                        .concat()
                    }
                    all => self.arguments(all, scope)?,
                };
                return function.call(self, template, arguments, scope);
            }
            _ => {
                let constant = builtins::constant(path)
                    .filter(|_| !(path == "X" && self.definition_depth > 0));
                if let (None, Some(reason)) = (&constant, builtins::without_rule(path)) {
                    return Err(Error::options(reason));
                }
                let constant = constant.or_else(|| Dtype::named(path).map(Value::Type));
                constant.filter(|_| name.template.is_none()).ok_or_else(|| {
                    self.unknown(
                        path,
                        arguments.is_some_and(|arguments| !arguments.is_empty()),
                        scope,
                    )
                })?
            }
        };
        self.apply(value, arguments, scope)
    }

    /// A tensor's pointer is seldom pasted with it, and seldom matters.
    fn any_pointer(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        match self.eval(expr, scope) {
            Ok(pointer @ Value::Pointer(_)) => Ok(pointer),
            Err(error)
                if matches!(error.kind(), ErrorKind::Limit(_))
                    || scope.source.slice(expr.span).to_lowercase().contains("swizzle") =>
            {
                Err(error)
            }
            _ => {
                self.note(format!(
                    "`{:.40}` is taken as a plain pointer, with no swizzle of its own",
                    scope.source.slice(expr.span)
                ));
                Ok(Value::Pointer(Default::default()))
            }
        }
    }

    /// `--define` also serves a name with a namespace in front. Where the text binds the name too, it
    /// has taken the define's value already.
    pub fn variable(&self, path: &str, scope: &Scope<'_>) -> Option<Result<Value, Error>> {
        let defined = if self.definition_depth == 0 { self.defines.take(path) } else { None };
        scope.names.get(path).cloned().or_else(|| defined.cloned().map(Ok))
    }

    /// The value of `path` if it is a variable, a type, a named layout, or a member of one, and not a namespace.
    fn owner(&mut self, path: &str, scope: &Scope<'_>) -> Option<Result<Value, Error>> {
        let starts = path.match_indices("::").map(|(end, _)| &path[..end]).chain([path]);
        let (start, value) = starts.take(super::MAX_DEPTH).find_map(|start| {
            let entries = self.reader.catalogue.named(start, scope.source.is_built_in);
            let value = self
                .variable(start, scope)
                .or_else(|| Dtype::named(start).map(Value::Type).map(Ok));
            Some((
                start,
                value.or_else(|| {
                    (!entries.is_empty()).then(|| self.instantiate(&entries, Vec::new(), scope))
                })?,
            ))
        })?;
        let mut members = path[start.len()..]
            .split("::")
            .skip(1)
            .map(|member| Name { path: member.into(), template: None });
        Some(value.and_then(|value| {
            members.try_fold(value, |owner, member| self.method(owner, &member, &[], scope))
        }))
    }

    pub fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let blame_name = |error: Error| match error.kind() {
            ErrorKind::UnknownName { .. } => error.at(scope.source, callee.span),
            _ => error,
        };
        match &callee.form {
            Form::Name(name) => self.name(name, Some(arguments), scope).map_err(blame_name),
            Form::Member(owner, name) => self.member(owner, name, arguments, scope),
            _ => {
                self.eval(callee, scope).and_then(|value| self.apply(value, Some(arguments), scope))
            }
        }
    }

    pub fn member(
        &mut self,
        owner: &Expr,
        name: &Name,
        arguments: &[Argument],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        self.eval(owner, scope).and_then(|owner| self.method(owner, name, arguments, scope))
    }

    /// `x.f(y)` is `f(x, y)`, and `x.f` is `f(x)`.
    fn method(
        &mut self,
        owner: Value,
        name: &Name,
        arguments: &[Argument],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if let Value::Threads(threads) = &owner
            && let Some(operand) = builtins::operand(threads, &name.path, self.dtype_bits())
        {
            return self.apply(operand?, Some(arguments), scope);
        }
        let member = match &name.path[..] {
            "Shape" => "shape",
            "Stride" => "stride",
            other => other,
        };
        let function =
            builtins::function(member).filter(|function| !function.is_type || member == "width");
        let function = function.ok_or_else(|| {
            Error::arguments(format!("`{member:.80}`"), "is not a member that tilescope knows")
        })?;
        let template = self.each(name.template.as_deref().unwrap_or_default(), scope)?;
        let mut arguments = self.arguments(arguments, scope)?;
        arguments.insert(0, (None, owner));
        function.call(self, template, arguments, scope)
    }

    fn arguments<'a>(
        &mut self,
        arguments: &'a [Argument],
        scope: &Scope<'_>,
    ) -> Result<Arguments<'a>, Error> {
        arguments
            .iter()
            .map(|Argument { keyword, value }| Ok((keyword.as_deref(), self.eval(value, scope)?)))
            .collect()
    }

    /// `value(arguments)`, if there are arguments.
    fn apply(
        &mut self,
        value: Value,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        // C++ writes `Type()` for `Type{}`.
        let Some(arguments @ [_, ..]) = arguments else { return Ok(value) };
        let arguments = self.arguments(arguments, scope)?;
        if let Value::Class(class) = value {
            let mut given =
                builtins::by_keyword(&class.definition.name, &["extent?", "stride?"], arguments)?
                    .into_iter();
            let mut next = || given.next().flatten().map(Value::ints).transpose();
            return Ok(self
                .complete(class, Dimensions { extent: next()?, stride: next()? }, scope)?
                .into());
        }
        let values: Vec<_> = builtins::by_keyword("this value", &["..."], arguments)?
            .into_iter()
            .flatten()
            .collect();
        match value {
            Value::Type(dtype) if dtype.is_integer() => {
                Ok(Value::Int(dtype.cast(Value::Tuple(values).int()?)))
            }
            Value::Swizzle { swizzle, .. } => {
                Ok(Value::Int(swizzle.apply(Value::Tuple(values).int()?)))
            }
            Value::Access(access) => builtins::under(&access, Value::Tuple(values)),
            layout => self.slice(layout, values, scope),
        }
    }

    fn unknown(&self, path: &str, is_called: bool, scope: &Scope<'_>) -> Error {
        // In `NAME.A` it is the name that is unknown.
        let path = ["::A", "::B", "::C", "::S", "::D"]
            .iter()
            .find_map(|member| path.strip_suffix(member))
            .unwrap_or(path);
        let name = suffixes(path).last().unwrap_or(path);
        let mut variables: Vec<_> =
            scope.names.keys().chain(self.defines.names()).map(String::as_str).collect();
        variables.sort_unstable();
        let entries = || self.reader.catalogue.entries();
        let known = variables
            .into_iter()
            .chain(
                entries()
                    .filter(|entry| entry.resembles(name))
                    .flat_map(|entry| entry.names())
                    .map(|name| suffixes(name).last().unwrap_or(name)),
            )
            .chain(builtins::names().map(|name| -> &str { name }));
        // Python's dots read as `::`, but `self` shows which was written.
        let path = if path.starts_with("self::") { path.replace("::", ".") } else { path.into() };
        let define = match self.definition_depth {
            _ if is_called => {
                "write its result in place of the call, as tilescope has no such function".into()
            }
            0 => format!("bind it with --define={path:.80}=VALUE, or see `tilescope list`"),
            _ => "`tilescope list` shows the named layouts".into(),
        };
        let advice = match nearest(name, known) {
            Some(near) if near == name && builtins::function(name).is_some() => {
                format!("it is a function, so give it arguments, or {define}")
            }
            Some(near) if near == name => {
                format!("it belongs to another namespace; see `tilescope list {name}`")
            }
            Some(near) => {
                let entry = entries().find(|entry| entry.name() == near);
                format!(
                    "did you mean {}? Otherwise {define}",
                    entry.map_or(near, |entry| entry.signature())
                )
            }
            None => define,
        };
        ErrorKind::UnknownName { name: format!("{path:.80}"), advice }.into()
    }
}

fn positional(values: Vec<Value>) -> Arguments<'static> {
    values.into_iter().map(|value| (None, value)).collect()
}
