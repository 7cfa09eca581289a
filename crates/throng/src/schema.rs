//! For tests: the layout of stored and sent types as text, checked against the one that their version has.
//!
//! It reads a type from a deserializer that makes up values and notes what it is asked for, again and again until every
//! variant of every enum has been read.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;

use glam::{IVec2, Vec2};
use serde::de::value::{Error, SeqDeserializer};
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};

use crate::level::{Geometry, Grid, Level};

#[derive(Default)]
pub(crate) struct Schema {
    /// The layout of each type or variant, by its name in the text.
    layouts: BTreeMap<String, String>,
    /// The name in the text of each Rust type. It leaves out the module, so that moving a type changes nothing.
    names: BTreeMap<&'static str, String>,
    /// For each enum, how many of its variants have been read with all that is in them.
    finished: BTreeMap<String, usize>,
    /// The types that are being read.
    open: Vec<String>,
    /// How many times an enum has been left with variants to go.
    unfinished: usize,
}

impl Schema {
    /// Adds `T` and every type in it.
    pub fn trace<T: Deserialize<'static>>(&mut self) {
        loop {
            let before = self.unfinished;
            T::deserialize(Tracer { schema: self, layout: &mut String::new(), is_quiet: false })
                .expect("it can be traced");
            if self.unfinished == before {
                return;
            }
        }
    }

    /// Adds a part of the layout that is written by hand.
    pub fn note(&mut self, what: &str, value: impl Debug) {
        self.layouts.insert(format!("({what})"), format!("{value:?}"));
    }

    fn text(&self) -> String {
        self.layouts.iter().map(|(name, layout)| format!("{name}: {layout}\n")).collect()
    }

    /// Fails unless the layout is the one that is kept for `version`, the value of `constant` in `versions.rs`.
    pub fn check(&self, constant: &str, version: u32) {
        let name = format!("tests/schemas/{}_{version}.txt", constant.to_lowercase());
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&name);
        let text = self.text();
        if !path.exists() {
            assert!(std::env::var_os("THRONG_WRITE_SCHEMAS").is_some(), "write {name} with THRONG_WRITE_SCHEMAS=1");
            std::fs::write(&path, &text).unwrap();
        }
        let kept = std::fs::read_to_string(&path).unwrap();
        let only_in = |own: &str, other: &str, sign: char| {
            let lines = own.lines().filter(|line| other.lines().all(|known| known != *line));
            String::from_iter(lines.map(|line| format!("{sign} {line}\n")))
        };
        let changes = only_in(&kept, &text, '-') + &only_in(&text, &kept, '+');
        assert!(
            changes.is_empty(),
            "the layout is not that of {name}:\n{changes}If that version has been released, raise {constant} in \
             src/versions.rs. If not, delete the file. Then run this test with THRONG_WRITE_SCHEMAS=1."
        );
    }

    /// Types of one name are told apart by the order in which they are met.
    fn name_of<T>(&mut self, name: &str) -> String {
        let rust_name = std::any::type_name::<T>();
        if !self.names.contains_key(rust_name) {
            let namesakes = self.names.values().filter(|known| known.trim_end_matches('\'') == name).count();
            self.names.insert(rust_name, name.to_owned() + &"'".repeat(namesakes));
        }
        self.names[rust_name].clone()
    }
}

/// Reads one value, and adds its type to `layout`.
struct Tracer<'a> {
    schema: &'a mut Schema,
    layout: &'a mut String,
    /// Whether it only makes up the smallest value, and notes nothing. That ends recursion.
    is_quiet: bool,
}

impl Tracer<'_> {
    fn inner(&mut self) -> Tracer<'_> {
        Tracer { schema: self.schema, layout: self.layout, is_quiet: self.is_quiet }
    }

    /// Reads a value between brackets.
    fn enclose<T>(mut self, [open, close]: [&str; 2], read: impl FnOnce(Tracer) -> T) -> T {
        self.layout.push_str(open);
        let value = read(self.inner());
        self.layout.push_str(close);
        value
    }

    /// Reads the type `name`, and notes its layout under `entry`.
    fn define<T>(self, name: String, entry: String, read: impl FnOnce(Tracer) -> T) -> T {
        self.layout.push_str(&name);
        let is_quiet = self.is_quiet || self.schema.open.contains(&name);
        let mut layout = String::new();
        self.schema.open.push(name);
        let value = read(Tracer { schema: self.schema, layout: &mut layout, is_quiet });
        self.schema.open.pop();
        if !is_quiet {
            self.schema.layouts.insert(entry, layout);
        }
        value
    }

    fn define_struct<T>(self, name: &str, read: impl FnOnce(Tracer) -> Result<T, Error>) -> Result<T, Error> {
        let name = self.schema.name_of::<T>(name);
        self.define(name.clone(), name, read)
    }

    fn members<V: Visitor<'static>>(self, count: usize, names: &'static [&str], visitor: V) -> Result<V::Value, Error> {
        self.enclose(["(", ")"], |tracer| visitor.visit_seq(Members { tracer, names, next: 0, count }))
    }
}

/// Numbers are 1, since that is a valid width or count where 0 is not.
macro_rules! primitives {
    ($($method:ident $name:literal $visit:ident($($value:expr)?),)*) => {$(
        fn $method<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
            self.layout.push_str($name);
            visitor.$visit($($value)?)
        }
    )*};
}

impl Deserializer<'static> for Tracer<'_> {
    type Error = Error;

    primitives! {
        deserialize_bool "bool" visit_bool(false),
        deserialize_u8 "u8" visit_u8(1),
        deserialize_u16 "u16" visit_u16(1),
        deserialize_u32 "u32" visit_u32(1),
        deserialize_u64 "u64" visit_u64(1),
        deserialize_u128 "u128" visit_u128(1),
        deserialize_i8 "i8" visit_i8(1),
        deserialize_i16 "i16" visit_i16(1),
        deserialize_i32 "i32" visit_i32(1),
        deserialize_i64 "i64" visit_i64(1),
        deserialize_f32 "f32" visit_f32(1.0),
        deserialize_f64 "f64" visit_f64(1.0),
        deserialize_char "char" visit_char('a'),
        deserialize_str "text" visit_borrowed_str(""),
        deserialize_string "text" visit_borrowed_str(""),
        deserialize_bytes "bytes" visit_borrowed_bytes(&[]),
        deserialize_byte_buf "bytes" visit_borrowed_bytes(&[]),
        deserialize_unit "()" visit_unit(),
    }

    fn deserialize_any<V: Visitor<'static>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("postcard cannot read a value of no stated type"))
    }

    fn deserialize_identifier<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_quiet { visitor.visit_none() } else { self.enclose(["", "?"], |tracer| visitor.visit_some(tracer)) }
    }

    fn deserialize_seq<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        let count = usize::from(!self.is_quiet);
        self.enclose(["[", "]"], |tracer| visitor.visit_seq(Members { tracer, names: &[], next: 0, count }))
    }

    fn deserialize_map<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Error> {
        let count = 2 * usize::from(!self.is_quiet);
        self.enclose(["{", "}"], |tracer| visitor.visit_map(Members { tracer, names: &[], next: 0, count }))
    }

    fn deserialize_tuple<V: Visitor<'static>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.members(count, &[], visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'static>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        self.define_struct(name, |tracer| tracer.deserialize_unit(visitor))
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == "LevelBytes" {
            self.layout.push_str("the bytes of a level");
            let grid = Grid { origin: Vec2::ZERO, cell_size: 1.0, size: IVec2::ONE, costs: vec![1] };
            let level = Level::flat(&grid, &Geometry::default()).expect("a valid grid").to_bytes();
            return visitor.visit_newtype_struct(SeqDeserializer::new(level.into_iter()));
        }
        self.define_struct(name, |tracer| visitor.visit_newtype_struct(tracer))
    }

    fn deserialize_tuple_struct<V: Visitor<'static>>(
        self,
        name: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.define_struct(name, |tracer| tracer.members(count, &[], visitor))
    }

    fn deserialize_struct<V: Visitor<'static>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.define_struct(name, |tracer| tracer.members(fields.len(), fields, visitor))
    }

    fn deserialize_enum<V: Visitor<'static>>(
        mut self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let name = self.schema.name_of::<V::Value>(name);
        let finished = self.schema.finished.get(&name).copied().unwrap_or(0);
        self.is_quiet |= finished == variants.len() || self.schema.open.contains(&name);
        let index = if self.is_quiet { 0 } else { finished };
        let entry = format!("{name} {index:02} {}", variants[index]);
        let before = self.schema.unfinished;
        let value = self.inner().define(name.clone(), entry, |tracer| visitor.visit_enum(Variant { tracer, index }));
        if !self.is_quiet {
            let finished = if self.schema.unfinished == before { finished + 1 } else { finished };
            self.schema.finished.insert(name, finished);
            self.schema.unfinished += usize::from(finished < variants.len());
        }
        value
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of a struct, the members of a tuple, or the one entry that is read of a list or a map.
struct Members<'a> {
    tracer: Tracer<'a>,
    names: &'static [&'static str],
    next: usize,
    count: usize,
}

impl de::SeqAccess<'static> for Members<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'static>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        if self.next == self.count {
            return Ok(None);
        }
        if self.next > 0 {
            self.tracer.layout.push_str(", ");
        }
        if let Some(name) = self.names.get(self.next) {
            self.tracer.layout.push_str(name);
            self.tracer.layout.push(' ');
        }
        self.next += 1;
        seed.deserialize(self.tracer.inner()).map(Some)
    }
}

impl de::MapAccess<'static> for Members<'_> {
    type Error = Error;

    fn next_key_seed<T: DeserializeSeed<'static>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<T: DeserializeSeed<'static>>(&mut self, seed: T) -> Result<T::Value, Error> {
        Ok(de::SeqAccess::next_element_seed(self, seed)?.expect("a value follows its key"))
    }
}

struct Variant<'a> {
    tracer: Tracer<'a>,
    index: usize,
}

impl de::EnumAccess<'static> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'static>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize((self.index as u32).into_deserializer())?, self))
    }
}

impl de::VariantAccess<'static> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        <()>::deserialize(self.tracer)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'static>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.tracer)
    }

    fn tuple_variant<V: Visitor<'static>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.tracer.members(count, &[], visitor)
    }

    fn struct_variant<V: Visitor<'static>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.tracer.members(fields.len(), fields, visitor)
    }
}

#[test]
fn it_reaches_every_variant_of_nested_and_recursive_enums() {
    #[derive(Deserialize)]
    #[allow(dead_code, reason = "only their layout is read")]
    enum Tree {
        Leaf,
        Fork { left: Box<Tree>, colors: Vec<Option<Color>> },
        Named(BTreeMap<String, (u8, f32)>),
    }
    #[derive(Deserialize)]
    enum Color {
        Red,
        Black,
    }
    let mut schema = Schema::default();
    schema.trace::<Tree>();
    let expected = "Color 00 Red: ()\nColor 01 Black: ()\nTree 00 Leaf: ()\n\
                    Tree 01 Fork: (left Tree, colors [Color?])\nTree 02 Named: {text, (u8, f32)}\n";
    assert_eq!(schema.text(), expected);
}
