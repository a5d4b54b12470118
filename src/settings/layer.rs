//! What lets one set of settings lie over another, whatever its fields are.

use std::any::Any;
use std::path::PathBuf;

/// Takes a field's name and one of its paths.
pub type PathVisitor<'a> = &'a mut dyn FnMut(&'static str, &mut PathBuf);

pub trait Layer {
    /// Takes from `under` what this leaves unsaid.
    fn fill_from(&mut self, under: Self);

    fn visit_paths(&mut self, name: &'static str, visit: PathVisitor);
}

impl<T: Any> Layer for Option<T> {
    fn fill_from(&mut self, under: Self) {
        *self = self.take().or(under);
    }

    fn visit_paths(&mut self, name: &'static str, visit: PathVisitor) {
        visit_those_that_are_paths(self, name, visit);
    }
}

/// Lists add up. The upper items come last, where they win.
impl<T: Any + PartialEq> Layer for Vec<T> {
    fn fill_from(&mut self, mut under: Self) {
        under.retain(|item| !self.contains(item));
        self.splice(..0, under);
    }

    fn visit_paths(&mut self, name: &'static str, visit: PathVisitor) {
        visit_those_that_are_paths(self, name, visit);
    }
}

fn visit_those_that_are_paths<'a, T: Any>(
    values: impl IntoIterator<Item = &'a mut T>,
    name: &'static str,
    visit: PathVisitor,
) {
    let paths = values.into_iter().filter_map(|value| (value as &mut dyn Any).downcast_mut());
    paths.for_each(|path| visit(name, path));
}

/// Declares structs whose fields are flags, keys of a file and layers at once.
macro_rules! layered {
    ($(
        $(#[$outer:meta])*
        pub struct $name:ident { $($(#[$($inner:tt)*])* pub $field:ident: $kind:ty,)* }
    )*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "kebab-case")]
        $(#[$outer])*
        pub struct $name { $($(#[$($inner)*])* pub $field: $kind,)* }

        impl $crate::settings::layer::Layer for $name {
            fn fill_from(&mut self, under: Self) {
                $(self.$field.fill_from(under.$field);)*
            }

            fn visit_paths(&mut self, _: &'static str, visit: $crate::settings::layer::PathVisitor) {
                $(self.$field.visit_paths(stringify!($field), visit);)*
            }
        }
    )*};
}
pub(super) use layered;
