//! A site's settings as a dictionary. Nodes and bulk calls both go through this.

use throng::glam::Vec3;
use throng::{Good, SiteSettings, SiteSlot};

use crate::prelude::*;

/// The height in metres of a 2D footprint.
const FLAT_HEIGHT: f32 = 2.0;

/// The names of the options, which are also those of a site node's properties. It lists its values in this order.
pub const OPTIONS: [&str; 28] = [
    "kind",
    "key",
    "capacity",
    "radius",
    "footprint",
    "door",
    "hides_occupants",
    "risk",
    "comfort_distance",
    "priority",
    "enabled",
    "stocks",
    "limits",
    "regrowth",
    "work",
    "repeats",
    "inputs",
    "outputs",
    "output_kind",
    "accepts",
    "stock_capacity",
    "refill_below",
    "haul_capacity",
    "temporary",
    "queue_length",
    "queue_direction",
    "slots",
    "slot_facings",
];

fn typed<T: FromGodot>(name: &str, value: &Variant, what: &str) -> Result<T, String> {
    value.try_to().map_err(|_| format!("{name} is {value:?}; use {what}"))
}

/// Replaces one number of every good. Those that `pairs` leaves out get `otherwise`.
fn set_goods(goods: &mut Vec<Good>, pairs: Vec<(String, f64)>, otherwise: f64, number: fn(&mut Good) -> &mut f64) {
    goods.iter_mut().for_each(|good| *number(good) = otherwise);
    for (name, value) in pairs {
        let place = goods.iter().position(|good| good.name == name).unwrap_or(goods.len());
        if place == goods.len() {
            goods.push(Good::new(&name, 0.0));
        }
        *number(&mut goods[place]) = value;
    }
}

/// The elements of an array of any type.
fn elements(name: &str, value: &Variant) -> Result<Vec<Variant>, String> {
    let array = value.try_to::<AnyArray>().or_else(|_| value.try_to_relaxed::<VarArray>().map(Array::upcast_any_array));
    array.map(|array| array.iter_shared().collect()).map_err(|_| format!("{name} is {value:?}; use an array"))
}

/// There is one of `facings` for all slots, or one for each of the first.
fn set_slots(
    slots: &mut Vec<SiteSlot>,
    positions: Option<Vec<Vec3>>,
    facings: Option<Vec<Vec3>>,
) -> Result<(), String> {
    if let Some(positions) = positions {
        slots.resize(positions.len(), SiteSlot::default());
        slots.iter_mut().zip(positions).for_each(|(slot, position)| slot.position = position);
    }
    let Some(facings) = facings else { return Ok(()) };
    if facings.len() > slots.len().max(1) {
        return Err(format!(
            "there are {} slots and {} slot_facings; give the slots first",
            slots.len(),
            facings.len()
        ));
    }
    for (place, slot) in slots.iter_mut().enumerate() {
        slot.facing = facings.get(if facings.len() == 1 { 0 } else { place }).copied().unwrap_or_default();
    }
    Ok(())
}

/// `site`, with `options` changed.
pub fn read_site(space: Space, mut site: SiteSettings, options: &VarDictionary) -> Result<SiteSettings, String> {
    let (mut slots, mut facings) = (None, None);
    for (name, value) in options.iter_shared() {
        let name = &*name.to_string();
        let number = || to_number(name, &value);
        let text = || to_text(name, &value);
        let flag = || typed::<bool>(name, &value, "true or false");
        let vector_type = space.dimension.pick("Vector2", "Vector3");
        let point =
            |value: &Variant| space.point(value).ok_or_else(|| format!("{name} is {value:?}; use a {vector_type}"));
        let vector = || point(&value);
        let vectors = || elements(name, &value)?.iter().map(point).collect::<Result<Vec<_>, String>>();
        let count = || to_count(name, typed(name, &value, "a whole number")?);
        let pairs = || to_pairs(name, &typed(name, &value, "a Dictionary")?);
        match name {
            "kind" => site.kind = text()?,
            "key" => site.key = text()?,
            "capacity" => site.capacity = count()?,
            "radius" => site.radius = space.metres(number()?),
            "footprint" => site.footprint = vector()?,
            "rotation" => site.rotation = number()? as f32 * space.turn(),
            "door" => site.door = Some(vector()?).filter(|&door| door != Vec3::ZERO),
            "hides_occupants" => site.hides = flag()?,
            "risk" => site.risk = number()? as f32,
            "comfort_distance" => site.comfort = space.metres(number()?),
            "priority" => site.priority = number()? as f32,
            "enabled" => site.enabled = flag()?,
            "loaded" => site.loaded = flag()?,
            "stocks" => set_goods(&mut site.goods, pairs()?, 0.0, |good| &mut good.amount),
            "limits" => set_goods(&mut site.goods, pairs()?, Good::MOST, |good| &mut good.limit),
            "regrowth" => set_goods(&mut site.goods, pairs()?, 0.0, |good| &mut good.regrowth),
            "work" => site.work = number()?,
            "repeats" => site.repeats = flag()?,
            "inputs" => site.inputs = pairs()?,
            "outputs" => site.outputs = pairs()?,
            "output_kind" => site.output_kind = text()?,
            "accepts" => {
                let goods = elements(name, &value)?;
                site.accepts = goods.iter().map(|good| to_text("a good in accepts", good)).collect::<Result<_, _>>()?;
            }
            "stock_capacity" => site.stock_capacity = number()?,
            "refill_below" => site.refill_below = number()?,
            "haul_capacity" => site.haul_capacity = count()?,
            "temporary" => site.temporary = flag()?,
            "queue_length" => site.queue_length = count()?,
            "queue_direction" => site.queue_direction = vector()?,
            "slots" => slots = Some(vectors()?),
            "slot_facings" => facings = Some(vectors()?),
            _ => {
                return Err(format!(
                    "there is no option \"{name}\"; use one of: {}, loaded, rotation",
                    OPTIONS.join(", ")
                ));
            }
        }
    }
    set_slots(&mut site.slots, slots, facings)?;
    if space.is_2d() {
        site.footprint.y = if site.footprint.with_y(0.0) == Vec3::ZERO { 0.0 } else { FLAT_HEIGHT };
    }
    // A limit that is lowered under the first amount is no fault.
    site.goods.iter_mut().filter(|good| good.amount > good.limit).for_each(|good| good.amount = good.limit);
    space.explained(site.validate()).map(|()| site)
}

/// The inverse of [`read_site`].
pub fn describe_site(space: Space, site: &SiteSettings) -> VarDictionary {
    let goods = |number: fn(&Good) -> Option<f64>| {
        from_pairs(site.goods.iter().filter_map(|good| Some((&*good.name, number(good)?))))
    };
    let recipe = |parts: &[(String, f64)]| from_pairs(parts.iter().map(|part| (&*part.0, part.1)));
    vdict! {
        "kind" => &*site.kind,
        "key" => &*site.key,
        "capacity" => site.capacity,
        "radius" => decimal(site.radius * space.unit),
        "footprint" => &space.vector(site.footprint),
        "rotation" => decimal(site.rotation * space.turn()),
        "door" => &space.vector(site.door.unwrap_or_default()),
        "hides_occupants" => site.hides,
        "risk" => decimal(site.risk),
        "comfort_distance" => decimal(site.comfort * space.unit),
        "priority" => decimal(site.priority),
        "enabled" => site.enabled,
        "loaded" => site.loaded,
        "limits" => &goods(|good| Some(good.limit).filter(|&limit| limit < Good::MOST)),
        "regrowth" => &goods(|good| Some(good.regrowth).filter(|&regrowth| regrowth > 0.0)),
        "work" => site.work,
        "repeats" => site.repeats,
        "inputs" => &recipe(&site.inputs),
        "outputs" => &recipe(&site.outputs),
        "output_kind" => &*site.output_kind,
        "accepts" => &packed(site.accepts.iter().map(GString::from)),
        "stock_capacity" => site.stock_capacity,
        "refill_below" => site.refill_below,
        "haul_capacity" => site.haul_capacity,
        "temporary" => site.temporary,
        "queue_length" => site.queue_length,
        "queue_direction" => &space.vector(site.queue_direction),
        "slots" => &space.vectors(site.slots.iter().map(|slot| slot.position)),
        "slot_facings" => &space.vectors(site.slots.iter().map(|slot| slot.facing)),
    }
}
