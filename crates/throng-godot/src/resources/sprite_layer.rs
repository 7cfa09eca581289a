//! `ThrongSpriteLayer`.

use godot::classes::{SpriteFrames, Texture2D};
use throng::Outfit;
use throng::view::VariantField;

use crate::prelude::*;

const MAX_LAYERS: usize = 8;

/// An extra sprite that is drawn with each 2D agent, such as its clothes or the good that it carries. An agent and its
/// layers sort by y as one. Add layers to [member ThrongGroup2D.sprite_layers].
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ThrongSpriteLayer {
    /// The layer's name, for [method ThrongWorld2D.set_variant].
    #[export]
    name: GString,
    /// The layer's alternative pictures. Each agent shows one, chosen at random. The choice is the same after a load
    /// and on every co-op peer. An empty entry is a chance to show nothing.
    ///
    /// A [SpriteFrames] plays the animation with the same name as the agent's, and shows nothing if it lacks that
    /// animation. A [Texture2D] of the same size as [member ThrongGroup2D.texture] is cut into the same frames. Any
    /// other texture is one still picture.
    #[export]
    variants: Array<Option<Gd<Resource>>>,
    /// Makes the layer show what an agent carries. List the name of one good for each of the [member variants]. An
    /// agent then shows the variant for the good in its hands, or nothing. If empty, variants are chosen at random.
    #[export]
    goods: PackedStringArray,
    /// The offset from the centre of the agent's own picture to the centre of the layer, in that picture's pixels. The
    /// offset is mirrored when the agent's picture is.
    #[export]
    offset: Vector2,
    /// Whether the layer is drawn behind the agent's own picture.
    #[export]
    behind: bool,
    /// Whether the layer takes the agent's tint.
    #[export]
    #[init(val = true)]
    tinted: bool,
}

pub(crate) type SpriteLayers = Array<Option<Gd<ThrongSpriteLayer>>>;

impl ThrongSpriteLayer {
    fn source(&self) -> Result<LayerSource, String> {
        let Self { name, offset, .. } = self;
        let look = |variant: Option<Gd<Resource>>| match variant.map(Gd::try_cast::<SpriteFrames>) {
            None => Ok(Look::Nothing),
            Some(Ok(frames)) => Ok(Look::Frames(frames)),
            Some(Err(other)) => other.try_cast::<Texture2D>().map(Look::Texture).map_err(|other| {
                format!(
                    "a variant of the layer \"{name}\" is a {}; use a SpriteFrames or a Texture2D",
                    other.get_class()
                )
            }),
        };
        let (goods, variants) = (self.goods.len(), self.variants.len());
        if goods > 0 && goods != variants {
            return Err(format!("the layer \"{name}\" has {goods} goods and {variants} variants; give each good one"));
        } else if !offset.is_finite() {
            return Err(format!("the offset of the layer \"{name}\" is {offset}; use finite numbers"));
        }
        Ok(LayerSource {
            name: name.to_string(),
            variants: self.variants.iter_shared().map(look).collect::<Result<_, _>>()?,
            goods: self.goods.as_slice().iter().map(GString::to_string).collect(),
            offset: *offset,
            is_behind: self.behind,
            is_tinted: self.tinted,
        })
    }
}

fn fields_of(layers: &[LayerSource]) -> Result<Vec<VariantField>, String> {
    let counts = layers.iter().map(|layer| (layer.variants.len(), !layer.goods.is_empty()));
    let too_many = "the layers have too many variants; keep the product of their counts, as powers of two, to 2²⁴";
    VariantField::lay_out(counts).ok_or_else(|| too_many.into())
}

pub(crate) fn read_layers(layers: &SpriteLayers) -> Result<Vec<LayerSource>, String> {
    if layers.len() > MAX_LAYERS {
        return Err(format!("there are {} layers; use at most {MAX_LAYERS}", layers.len()));
    }
    let sources = layers.iter_shared().flatten().map(|layer| layer.bind().source()).collect::<Result<Vec<_>, _>>()?;
    fields_of(&sources).map(|_| sources)
}

/// The choice of a `variant` of the layer with this `name`.
pub(crate) fn choose_variant(layers: &[LayerSource], name: &str, variant: i64) -> Result<Outfit, String> {
    let Some((layer, field)) = layers.iter().zip(fields_of(layers)?).find(|(layer, _)| layer.name == name) else {
        let known = Vec::from_iter(layers.iter().map(|layer| format!("\"{}\"", layer.name)));
        return Err(format!("there is no layer \"{name}\"; the group's sprite_layers are [{}]", known.join(", ")));
    };
    if !layer.goods.is_empty() {
        return Err(format!("the layer \"{name}\" shows what agents carry; call set_carried"));
    }
    let last = layer.variants.len() as f64 - 1.0;
    check_ranges(&[("variant", variant as f64, 0.0, last)]).map_err(|error| error.to_string())?;
    Ok(field.outfit(variant as u32))
}

/// One layer of pictures that go with a 2D group's own.
pub struct LayerSource {
    pub name: String,
    pub variants: Vec<Look>,
    pub goods: Vec<String>,
    pub offset: Vector2,
    pub is_behind: bool,
    pub is_tinted: bool,
}

/// One variant of a layer.
pub enum Look {
    Nothing,
    Frames(Gd<SpriteFrames>),
    Texture(Gd<Texture2D>),
}
