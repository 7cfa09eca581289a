//! Between Godot's types and the simulation's.

use std::fmt::Display;

use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{AgentId, DamageType, SiteId, Terrain, Triangle};

pub fn to_vec3(vector: Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn to_vector3(vector: Vec3) -> Vector3 {
    Vector3::new(vector.x, vector.y, vector.z)
}

pub fn to_points(points: &PackedVector3Array) -> Vec<Vec3> {
    points.as_slice().iter().copied().map(to_vec3).collect()
}

pub fn to_affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols().map(|axis| to_vec3(axis).into());
    Affine3A::from_cols(x, y, z, to_vec3(transform.origin).into())
}

/// Godot's front faces are clockwise.
pub fn to_triangles(faces: &PackedVector3Array) -> Vec<Triangle> {
    faces.as_slice().as_chunks().0.iter().map(|&[a, b, c]| [a, c, b].map(to_vec3)).collect()
}

/// A negative id becomes one that names no agent.
pub fn to_id(id: i64) -> AgentId {
    AgentId(id as u64)
}

pub fn to_ids(ids: &PackedInt64Array) -> Vec<AgentId> {
    ids.as_slice().iter().copied().map(to_id).collect()
}

pub fn from_ids(ids: &[AgentId]) -> PackedInt64Array {
    packed(ids.iter().map(|id| id.0 as i64))
}

/// Collects in one allocation and without a call into the engine for each element.
pub fn packed<T: godot::meta::PackedElement>(items: impl ExactSizeIterator<Item = T>) -> PackedArray<T> {
    let mut array = PackedArray::new();
    array.resize(items.len());
    array.as_mut_slice().iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    array
}

/// A count from a script, or why it is none.
pub fn to_count(name: &str, value: i64) -> Result<u32, String> {
    u32::try_from(value).map_err(|_| format!("{name} is {value}; use a whole number from 0 to {}", u32::MAX))
}

/// The one of `choices` that a script's `value` numbers. `family` is how their constants' names begin.
pub fn to_choice<T: Copy>(name: &str, value: i64, family: &str, choices: &[T]) -> Result<T, String> {
    let choice = usize::try_from(value).ok().and_then(|index| choices.get(index));
    choice.copied().ok_or_else(|| format!("{name} is {value}; use one of the {family} constants"))
}

pub fn to_byte(name: &str, value: i64) -> Result<u8, String> {
    u8::try_from(value).map_err(|_| format!("{name} is {value}; use a whole number from 0 to 255"))
}

pub fn to_cost(value: i64) -> Result<u8, String> {
    to_byte("cost", value)
}

pub fn to_terrain(speed: f64, kind: i64) -> Result<Terrain, String> {
    check_ranges(&[("terrain", kind as f64, 0.0, f64::from(Terrain::KINDS - 1))]).map_err(|error| error.to_string())?;
    let terrain = Terrain { speed: speed as f32, kind: kind as u8 };
    terrain.validate().map(|()| terrain).map_err(|error| error.to_string())
}

/// Shows a refusal as an engine error that names `node` and the `call` that was refused.
pub fn report<T>(node: &Node, call: &str, result: Result<T, impl Display>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            show_error(node, call, &error);
            None
        }
    }
}

/// Not generic, so that the hundreds of callers of `report` share one copy.
#[cold]
#[inline(never)]
pub fn show_error(node: &Node, call: &str, error: &dyn Display) {
    godot_error!("{}: {call}: {error}.", describe(node));
}

pub fn describe(node: &Node) -> String {
    match node.get_name().to_string() {
        name if name.is_empty() || name.starts_with('@') => node.get_class().to_string(),
        name => format!("{} \"{name}\"", node.get_class()),
    }
}

/// A dictionary that a script may leave out.
#[derive(Clone, Debug, Default)]
pub struct Options(pub VarDictionary);

impl GodotConvert for Options {
    type Via = VarDictionary;

    fn godot_shape() -> godot::meta::shape::GodotShape {
        VarDictionary::godot_shape()
    }
}

impl ToGodot for Options {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> VarDictionary {
        self.0.clone()
    }
}

impl FromGodot for Options {
    fn try_from_godot(options: VarDictionary) -> Result<Self, ConvertError> {
        Ok(Self(options))
    }
}

// SAFETY: no function that takes `Options` changes them or hands them on, so every call sees the same empty default.
unsafe impl godot::meta::GodotImmutable for Options {}

pub fn to_number(name: &str, value: &Variant) -> Result<f64, String> {
    let number = value.try_to::<f64>().or_else(|_| value.try_to::<i64>().map(|whole| whole as f64));
    number.map_err(|_| format!("{name} is {value:?}; use a number"))
}

pub fn to_switch(name: &str, value: &Variant) -> Result<bool, String> {
    value.try_to().map_err(|_| format!("{name} is {value:?}; use true or false"))
}

pub fn to_text(name: &str, value: &Variant) -> Result<String, String> {
    let is_text = matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
    is_text.then(|| value.to_string()).ok_or_else(|| format!("{name} is {value:?}; use a string"))
}

/// A dictionary of names and numbers, in its own order.
pub fn to_pairs(name: &str, pairs: &VarDictionary) -> Result<Vec<(String, f64)>, String> {
    let pair = |(key, value): (Variant, Variant)| {
        let key = to_text(&format!("a key of {name}"), &key)?;
        to_number(&format!("\"{key}\" in {name}"), &value).map(|number| (key, number))
    };
    pairs.iter_shared().map(pair).collect()
}

pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, f64)>) -> VarDictionary {
    let mut all = VarDictionary::new();
    pairs.into_iter().for_each(|(name, number)| all.set(name, number));
    all
}

/// `value` as a whole number, which JSON gives as a float.
pub fn to_whole(name: &str, value: &Variant) -> Result<i64, String> {
    let whole = to_number(name, value).ok().filter(|number| number.fract() == 0.0);
    whole.map(|number| number as i64).ok_or_else(|| format!("{name} is {value:?}; use a whole number"))
}

pub fn to_timetable(entries: &VarDictionary) -> Result<Vec<(f64, String)>, String> {
    let entry = |(hour, word): (Variant, Variant)| {
        Ok((to_number("an hour in a timetable", &hour)?, to_text("a word in a timetable", &word)?))
    };
    entries.iter_shared().map(entry).collect()
}

pub fn from_timetable(entries: &[(f64, String)]) -> VarDictionary {
    let mut all = VarDictionary::new();
    entries.iter().for_each(|(hour, word)| all.set(*hour, &**word));
    all
}

pub fn to_site(id: i64) -> SiteId {
    SiteId(id as u64)
}

pub fn from_sites(ids: &[SiteId]) -> PackedInt64Array {
    packed(ids.iter().map(|id| id.0 as i64))
}

pub fn to_team(team: i64) -> Result<u8, String> {
    let known = u8::try_from(team).ok().filter(|&team| team < throng::TEAMS);
    known.ok_or_else(|| format!("team is {team}; use a whole number from 0 to {}", throng::TEAMS - 1))
}

pub fn to_damage_type(name: &impl Display) -> Result<DamageType, String> {
    DamageType::new(&name.to_string()).map_err(|error| error.to_string())
}

/// Refuses the first of `ranges` whose value is not between its least and its most.
pub fn check_ranges(ranges: &[(&'static str, f64, f64, f64)]) -> Result<(), throng::Error> {
    let wrong = ranges.iter().find(|(_, value, min, max)| !(min..=max).contains(&value));
    wrong.map_or(Ok(()), |&(name, value, min, max)| Err(throng::Error::OutOfRange { name, value, min, max }))
}

/// The arrays of a mesh's surface, with only these `channels`.
pub fn surface_arrays(channels: impl IntoIterator<Item = (ArrayType, Variant)>) -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    channels.into_iter().for_each(|(kind, values)| arrays.set(kind.ord() as usize, &values));
    arrays
}

/// The number that `value` was written as, so that a default of 0.4 does not show as 0.4000000059.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// The object with this id, unless it has been freed or is of another class.
pub fn live<T: GodotClass>(id: Option<InstanceId>) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id?).ok()
}

/// [`live`] for each. The engine is asked once for each node.
pub fn each_live<T: Inherits<Node>>(ids: Vec<Option<InstanceId>>) -> Array<Option<Gd<T>>> {
    let mut known = std::collections::BTreeMap::new();
    let nodes = ids.into_iter().map(|id| known.entry(id).or_insert_with(|| live(id)).clone());
    Array::from(&Vec::from_iter(nodes)[..])
}

/// Each of `names` as the engine's text. No two may begin at one address unless they are the same, and those share one.
pub fn packed_names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> PackedStringArray {
    let mut known = std::collections::BTreeMap::<*const u8, GString>::new();
    let text = |name: &str| match name {
        "" => GString::new(),
        name => known.entry(name.as_ptr()).or_insert_with(|| name.into()).clone(),
    };
    packed(names.map(text))
}
