//! What a name stands for, and calls.

use super::frames::{Found, heads};
use super::function::by_keyword;
use super::{Arguments, Dimensions, Evaluator, Scope, Site, Value};
use crate::notation::formula::Node;
use crate::notation::syntax::{Argument, Content, Expr, Form, Name, Operator, Role, last_part};
use crate::notation::{Dtype, Error, ErrorKind, Language};

/// A name with what follows it, and where those arguments stand.
#[derive(Clone, Copy)]
struct Mention<'u> {
    path: &'u str,
    template: Option<&'u [Expr]>,
    arguments: Option<&'u [Argument]>,
    scope: &'u Scope<'u>,
}

impl Evaluator<'_> {
    /// The value of `name`, or of `name(arguments)`.
    pub(super) fn name(
        &mut self,
        name: &Name,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        self.resolve(
            Mention { path: &name.path, template: name.template.as_deref(), arguments, scope },
            scope.site,
        )
    }

    /// The value of `expr` if it is a name that a text binds, or a type. No time goes into advice.
    pub(super) fn if_bound(&mut self, expr: &Expr, scope: &Scope<'_>) -> Option<Value> {
        let Form::Name(Name { path, template: None }) = &expr.form else { return None };
        let bound = self
            .bound(Mention { path, template: None, arguments: None, scope }, scope.site)
            .ok()?;
        bound.or_else(|| Dtype::named(path).map(Value::Type))
    }

    /// The text's own names come first, then defines, the catalogue and the builtins.
    fn resolve(&mut self, name: Mention<'_>, site: Option<Site>) -> Result<Value, Error> {
        if let Some(value) = self.bound(name, site)? {
            return Ok(value);
        }
        let Mention { path, template, arguments, scope } =
            Mention { path: name.path.trim_start_matches("::"), ..name };
        let name = Mention { path, ..name };
        for owner in heads(path).into_iter().skip(1).rev() {
            let entries = self.settings.catalogue.named(owner, scope.source.is_built_in);
            // An enumerator has members, where a space such as `smem` is more likely a namespace.
            let constant = (self.library.constant)(owner, true).and_then(Result::ok);
            let constant =
                constant.filter(|it| matches!(it, Value::Word(_)) && owner.contains("::"));
            let value = match Dtype::named(owner).map(Value::Type).or(constant) {
                Some(value) => value,
                None if entries.is_empty() => continue,
                None => self.instantiate(&entries, Vec::new(), scope)?,
            };
            return self.members_of(value, owner.len(), name);
        }
        let constant = (self.library.constant)(path, self.definition_depth > 0);
        // `Major::K` is no `K` that the user has defined.
        if site.is_some()
            && !matches!(constant, Some(Ok(Value::Word(_))))
            && let Some(value) = self.by_define(name, true)?
        {
            return Ok(value);
        }
        let function = self
            .library
            .function(last_part(path))
            .filter(|_| arguments.is_some() || template.is_some());
        // In `copy.get_slice(3)`, `copy` may be a name inside a struct or a function.
        if let (Some(_), Some(site), Some((owner, _))) = (function, site, path.rsplit_once("::"))
            && let Some((found, len)) = self.find_enclosed(owner, site)?
            && let Some(value) = self.by_item(found, len, name)?
        {
            return Ok(value);
        }
        // A search that finds nothing has to index every built-in file.
        let is_indexed = function.is_none() || !scope.source.is_built_in;
        let entries = if is_indexed {
            self.settings.catalogue.named(path, scope.source.is_built_in)
        } else {
            Vec::new()
        };
        if !entries.is_empty() {
            let template = self.each(template.unwrap_or_default(), scope)?;
            let value = self.instantiate(&entries, template, scope)?;
            return self.apply(value, arguments, scope);
        } else if let Some(function) = function {
            return function.evaluate(self, template, arguments, scope);
        }
        let simple =
            site.and_then(|_| self.axis(path).or_else(|| self.launch(path))).map(Ok).or(constant);
        if let Some(value) = simple.filter(|_| template.is_none()) {
            return self.apply(value?, arguments, scope);
        }
        if let Some((found, len)) =
            site.map(|site| self.find_enclosed(path, site)).transpose()?.flatten()
            && let Some(value) = self.by_item(found, len, name)?
        {
            return Ok(value);
        }
        let dtype = Dtype::named(path).filter(|_| template.is_none());
        let dtype = dtype.ok_or_else(|| {
            self.unknown(path, arguments.is_some_and(|all| !all.is_empty()), scope)
        })?;
        self.apply(Value::Type(dtype), arguments, scope)
    }

    /// The value of `name` if a definition, a text or a define binds it, or its start.
    fn bound(&mut self, name: Mention<'_>, site: Option<Site>) -> Result<Option<Value>, Error> {
        let head = name.path.split("::").next().unwrap_or_default();
        if let Some(value) = name.scope.names.get(head)
            && let Some(value) = self.by_value(Ok(value.clone()), head.len(), name)?
        {
            return Ok(Some(value));
        }
        let Some(site) = site else { return Ok(None) };
        let value = match self.find(name.path, site)? {
            Some((_, len)) if len < name.path.len() && self.is_defined(name.path) => None,
            Some((found, len)) => match self.by_item(found, len, name) {
                // What cannot be had from its owner can still be defined.
                Err(error) if len < name.path.len() && !error.is_limit() => {
                    Some(self.by_define(name, true)?.ok_or(error)?)
                }
                other => other?,
            },
            None => None,
        };
        value.map_or_else(|| self.by_define(name, false), |value| Ok(Some(value)))
    }

    /// With `is_loose`, a define also serves a name that has namespaces in front.
    fn by_define(&mut self, name: Mention<'_>, is_loose: bool) -> Result<Option<Value>, Error> {
        for head in heads(name.path) {
            let own = self.defines.serving(head).filter(|&own| is_loose || own == head);
            if let Some(value) = own
                .filter(|_| name.template.is_none() || head != name.path)
                .and_then(|own| self.defined(own))
            {
                return self.by_value(value, head.len(), name);
            }
        }
        Ok(None)
    }

    /// `name`, whose first `len` bytes mean what was found.
    fn by_item(
        &mut self,
        found: Found,
        len: usize,
        name: Mention<'_>,
    ) -> Result<Option<Value>, Error> {
        let (slot, is_whole) = (found.slots[0], len == name.path.len());
        let value = match &self.item(slot).content {
            Content::Alias(target) if found.slots.len() == 1 => {
                let (path, site) = (format!("{target}{}", &name.path[len..]), self.site(slot));
                return self
                    .with_room(|this| this.resolve(Mention { path: &path, ..name }, Some(site)))
                    .map(Some);
            }
            Content::Block(_) if is_whole => {
                let value = self.use_block(&found, name.template, name.arguments, name.scope)?;
                if value.is_none() && self.library.function(last_part(name.path)).is_none() {
                    return Err(Error::no_value(
                        name.path,
                        format!("does not take these arguments; see {}", self.places(&found.slots)),
                    ));
                }
                return Ok(value);
            }
            Content::Block(_) => {
                return self
                    .use_block(&found, None, None, name.scope)?
                    .map(|owner| self.members_of(owner, len, name))
                    .transpose();
            }
            // `using Layout = Layout<…>` does not hide the template.
            _ if is_whole
                && name.template.is_some()
                && self.item(slot).role != Role::TemplateParameter =>
            {
                return Ok(None);
            }
            _ => self.check_settled(slot, name.scope).and_then(|()| self.force_found(found)),
        };
        self.by_value(value, len, name)
    }

    /// `name`, whose first `len` bytes have this value.
    fn by_value(
        &mut self,
        value: Result<Value, Error>,
        len: usize,
        name: Mention<'_>,
    ) -> Result<Option<Value>, Error> {
        if len < name.path.len() {
            return self.members_of(value?, len, name).map(Some);
        }
        // `size = 4` does not hide `size(L)`, as 4 cannot be called.
        let is_number = matches!(value, Ok(Value::Int(_) | Value::Typed(_) | Value::Tuple(_)));
        if is_number && name.arguments.is_some() && self.library.function(name.path).is_some() {
            return Ok(None);
        }
        let value = value?;
        name.template.is_none().then(|| self.apply(value, name.arguments, name.scope)).transpose()
    }

    /// The rest of `name`, whose first `len` bytes are `owner`.
    fn members_of(
        &mut self,
        mut owner: Value,
        len: usize,
        name: Mention<'_>,
    ) -> Result<Value, Error> {
        let rest = name.path[len..].trim_start_matches("::");
        let (inner, last) = rest.rsplit_once("::").unwrap_or(("", rest));
        for path in inner.split("::").filter(|part| !part.is_empty()) {
            owner =
                self.method(owner, Mention { path, template: None, arguments: None, ..name })?;
        }
        self.method(owner, Mention { path: last, ..name })
    }

    pub(super) fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let with_tile = self.with_tile(callee, arguments, scope);
        let scope = with_tile.as_ref().unwrap_or(scope);
        let blame_name = |error: Error| match error.kind() {
            ErrorKind::UnknownName { .. } => error.at(scope.source, callee.span),
            _ => error,
        };
        match &callee.form {
            Form::Name(name) => self.name(name, Some(arguments), scope).map_err(blame_name),
            Form::Member(owner, name) => self.member(owner, name, Some(arguments), scope),
            _ => {
                self.eval(callee, scope).and_then(|value| self.apply(value, Some(arguments), scope))
            }
        }
    }

    pub(super) fn member(
        &mut self,
        owner: &Expr,
        name: &Name,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let name =
            Mention { path: &name.path, template: name.template.as_deref(), arguments, scope };
        match self.eval(owner, scope) {
            Err(error)
                if scope.site.is_some()
                    && matches!(error.kind(), ErrorKind::UnknownName { .. }) =>
            {
                self.by_define(name, false)?.ok_or(error)
            }
            owner => self.method(owner?, name),
        }
    }

    /// A member of a struct. Of anything else, `x.f(y)` is `f(x, y)`, and `x.f` is `f(x)`.
    fn method(&mut self, owner: Value, name: Mention<'_>) -> Result<Value, Error> {
        let Mention { path, template, arguments, scope } = name;
        if let Value::Block(block) = &owner {
            let found = self.find_member(block.frame, path)?;
            // The accesses that go with a layout may use the names beside it.
            if scope.site.is_some_and(|site| {
                self.frames[site.frame].block == 0 && !self.frames[site.frame].unit.is_file()
            }) && self.access.is_none()
            {
                self.home = Some(block.frame);
            }
            let value =
                found.map(|found| self.by_item(found, path.len(), name)).transpose()?.flatten();
            return value.ok_or_else(|| self.no_member(block, path));
        } else if let Some(value) = (self.library.member)(self, &owner, path) {
            return self.apply(value?, arguments, scope);
        }
        let member = match path {
            "Shape" => "shape",
            "Stride" => "stride",
            other => other,
        };
        let function = self.library.function(member).filter(|function| function.is_method());
        let function = function.ok_or_else(|| {
            Error::arguments(format!("`{member:.80}`"), "is not a member that tilescope knows")
        })?;
        let template = self.each(template.unwrap_or_default(), scope)?;
        let mut arguments = self.arguments(arguments.unwrap_or_default(), false, scope)?;
        arguments.insert(0, (None, owner));
        function.call(self, template, arguments, scope)
    }

    /// With `keeps_types`, integers stay as C++ typed them.
    pub fn arguments<'a>(
        &mut self,
        arguments: &'a [Argument],
        keeps_types: bool,
        scope: &Scope<'_>,
    ) -> Result<Arguments<'a>, Error> {
        let mut all = Vec::with_capacity(arguments.len());
        for Argument { keyword, value } in arguments {
            match value.form {
                Form::Spread(_) => all.extend(
                    self.each(std::slice::from_ref(value), scope)?
                        .into_iter()
                        .map(|item| (None, item)),
                ),
                _ if keeps_types => all.push((keyword.as_deref(), self.typed(value, scope)?)),
                _ => all.push((keyword.as_deref(), self.eval(value, scope)?)),
            }
        }
        Ok(all)
    }

    /// `value(arguments)`, if there are arguments.
    pub(super) fn apply(
        &mut self,
        value: Value,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        // C++ writes `Type()` for `Type{}`.
        let Some(arguments @ [_, ..]) = arguments else { return Ok(value) };
        let arguments = self.arguments(arguments, matches!(value, Value::Type(_)), scope)?;
        if let Value::Class(class) = value {
            let mut given =
                by_keyword(&class.definition.name, &["extent?", "stride?"], arguments)?.into_iter();
            let mut next = || given.next().flatten().map(Value::ints).transpose();
            return Ok(self
                .complete(class, Dimensions { extent: next()?, stride: next()? }, scope)?
                .into());
        }
        let values: Vec<_> =
            by_keyword("this value", &["..."], arguments)?.into_iter().flatten().collect();
        let is_python = self.language(scope) == Some(Language::Python);
        match value {
            // Python's own integers have no width.
            Value::Type(dtype) if is_python && dtype.to_string() == "int" => {
                Ok(Value::Tuple(values).unwrapped())
            }
            Value::Type(dtype) => Value::Tuple(values).unwrapped().stored_as(&dtype),
            Value::Swizzle { swizzle, .. } => match Value::Tuple(values).unwrapped() {
                Value::Formula(offset) => {
                    let with = |operator, left, number: i64| {
                        Node::Binary(operator, [left, Node::Number(number.into()).into()]).into()
                    };
                    let way = if swizzle.shift() < 0 {
                        Operator::ShiftLeft
                    } else {
                        Operator::ShiftRight
                    };
                    let flips = with(
                        way,
                        with(Operator::BitAnd, offset.clone(), swizzle.source_mask()),
                        swizzle.shift().abs(),
                    );
                    Ok(Node::Binary(Operator::BitXor, [offset, flips]).into())
                }
                offset => Ok(Value::Int(swizzle.apply(offset.int()?))),
            },
            Value::Access(access) => {
                (self.library.under)(&access, self.on_tile(Value::Tuple(values), false)?)
            }
            layout => self.slice(layout, values, scope),
        }
    }
}
