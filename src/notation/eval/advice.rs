//! What to say about a name that means nothing.

use super::value::BlockValue;
use super::{Evaluator, Scope};
use crate::message::message;
use crate::notation::syntax::{Dialect, last_part};
use crate::notation::{Error, ErrorKind};
use crate::spelling::nearest;
use crate::{Message, Setting};

impl Evaluator<'_> {
    pub(super) fn unknown(&self, path: &str, is_called: bool, scope: &Scope<'_>) -> Error {
        // In `NAME.A` it is the name that is unknown.
        let path = ["::A", "::B", "::C", "::S", "::D"]
            .iter()
            .find_map(|member| path.strip_suffix(member))
            .unwrap_or(path);
        let (name, unit) = (last_part(path), scope.site.map(|site| &self.frames[site.frame].unit));
        let has_dots = ["self::", "blockIdx::", "gridDim::"].iter().any(|it| path.starts_with(it))
            || unit.is_some_and(|unit| unit.dialect == Dialect::Python);
        let path = format!("{:.80}", if has_dots { path.replace("::", ".") } else { path.into() });
        let otherwise: Message = match (unit, name) {
            _ if name.starts_with(['#', '!']) && name.contains('.') => {
                "it is no type or encoding that tilescope reads".into()
            }
            _ if is_called => {
                "write its result in place of the call, since tilescope has no such function".into()
            }
            _ if name.starts_with(['#', '%']) => {
                message!(
                    "paste the line that defines it first, or add ",
                    Setting::Source.to("FILE.ttgir")
                )
            }
            (None, _) => "`tilescope list` shows the named layouts".into(),
            (_, "i" | "j" | "k" | "r" | "c" | "row" | "col") if self.access.is_some() => {
                message!(
                    "write its values after the access, as in `…, {path}=0..31`, or add ",
                    Setting::Define.to(format!("{path}=VALUE"))
                )
            }
            (_, "i" | "j" | "r" | "c" | "row" | "col") => {
                message!(
                    "to read the text as an index formula, give its ",
                    Setting::Extent,
                    "; or add ",
                    Setting::Define.to(format!("{path}=VALUE"))
                )
            }
            _ => message!("give it a value with ", Setting::Define.to(format!("{path}=VALUE"))),
        };
        // In a file that compiles, the name is no slip, and stands in some header that was not read.
        let advice = match unit
            .is_none_or(|unit| !unit.is_file())
            .then(|| self.nearest(name, scope))
            .flatten()
        {
            Some(near) if near == name && self.library.function(name).is_some() => {
                message!("it is a function, so give it arguments, or ", otherwise)
            }
            Some(near) if near == name && self.all_names().contains(&name) => {
                message!("the text has that name only later, or in another scope; ", otherwise)
            }
            Some(near) if near == name => {
                message!("it belongs to another namespace; see `tilescope list {name}`")
            }
            Some(near) => message!("did you mean {near}? Otherwise ", otherwise),
            None => otherwise,
        };
        ErrorKind::UnknownName { name: path, advice }.into()
    }

    /// The known name that `name` is most likely a slip for, with any template parameters.
    fn nearest(&self, name: &str, scope: &Scope<'_>) -> Option<String> {
        let mut own: Vec<_> =
            scope.names.keys().chain(self.defines.0.keys()).map(String::as_str).collect();
        own.sort_unstable();
        own.extend(scope.site.map(|_| self.all_names()).unwrap_or_default());
        let entries = || self.settings.catalogue.entries();
        let named = entries()
            .filter(|entry| entry.resembles(name))
            .flat_map(|entry| entry.names())
            .map(|name| last_part(name));
        let near = nearest(
            name,
            own.into_iter().chain(named).chain(self.library.names().map(|name| -> &str { name })),
        )?;
        Some(
            entries()
                .find(|entry| entry.name() == near && near != name)
                .map_or(near, |entry| entry.signature())
                .into(),
        )
    }

    pub(super) fn no_member(&self, owner: &BlockValue, name: &str) -> Error {
        let mut members: Vec<_> =
            self.frames[owner.frame].block().named.keys().map(String::as_str).collect();
        members.sort_unstable();
        let advice = match nearest(name, members) {
            Some(near) if near == name => "it stands in a branch that is not taken".into(),
            Some(near) => format!("did you mean {near}?"),
            None => "`tilescope list` with the same source file shows its layouts".into(),
        };
        Error::no_value(&owner.name, format!("has no member `{name:.80}`; {advice}"))
    }
}
