//! A setting that is given either takes effect or is reported.

use super::subject::Unused;
use crate::message::{Message, Setting, message};
use crate::render::Target;
use crate::view::{ColorBy, Options};

/// The settings that were given, but that an answer does not depend on.
#[derive(Debug, Default)]
pub(super) struct Idle(Vec<Setting>);

impl Idle {
    pub fn when(mut self, is_idle: bool, setting: Setting) -> Self {
        self.0.extend(is_idle.then_some(setting));
        self
    }

    /// Those that neither the text nor the answer used. The answer may depend on the width of an
    /// element, and may show addresses.
    pub fn unused(self, unused: Unused, uses_width: bool, shows_addresses: bool) -> Self {
        self.when(unused.dtype && !uses_width, Setting::Dtype)
            .when(unused.base && !shows_addresses, Setting::Base)
    }

    /// The colour settings that do nothing in `target`. Only a figure has colours.
    pub fn colors(self, options: &Options, target: Target, is_figure: bool) -> Self {
        let has_color = is_figure && target.has_color();
        let wants_meaning = options.color_by.is_some_and(|by| by != ColorBy::None);
        self.when(wants_meaning && !has_color, Setting::ColorBy)
            .when(target.color.is_some_and(|wanted| wanted != has_color), Setting::Color)
    }

    /// The note that they change nothing in `answer`, if there are any.
    pub fn note(self, answer: &str) -> Option<Message> {
        match self.0[..] {
            [] => None,
            [only] => Some(message!(only, " changes nothing in {answer}")),
            [ref first @ .., last] => {
                let first = Message::join(first.iter().map(|&setting| setting.into()), ", ");
                Some(message!(first, " and ", last, " change nothing in {answer}"))
            }
        }
    }
}
