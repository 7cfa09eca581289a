//! Makes Throng's 2D and 3D classes from one source. Godot's classes cannot be generic, so the code is stamped twice.

mod text;

use proc_macro::{Group, Ident, Literal, TokenStream, TokenTree};
use text::{choose, rename};

/// The default `pixels_per_unit`, by which the inspector's ranges grow in 2D.
const PIXELS: f64 = 32.0;

/// Emits its item once for 2D and once for 3D.
///
/// | Written | In 2D | In 3D |
/// | --- | --- | --- |
/// | `NodeND`, `UNIT_ND`, `name_nd`, `VectorN`, in names and in strings | `Node2D`, …, `Vector2` | `Node3D`, …, `Vector3` |
/// | `in_2d! { tokens }`, and likewise `in_3d!` | `tokens` | nothing |
/// | `{this\|that}` in a doc comment | `that` | `this` |
/// | `(1.0, 10.0, suffix = "m/s")` | `(1.0, 320.0, suffix = "px/s")` | as written |
///
/// Only whole words of a name are replaced, so `is_ndjson`, `MAX_NDC` and `VectorNormal` stay as they are.
#[proc_macro_attribute]
pub fn twins(_: TokenStream, item: TokenStream) -> TokenStream {
    [2, 3].into_iter().flat_map(|axes| stamp(item.clone(), axes)).collect()
}

fn stamp(stream: TokenStream, axes: u8) -> TokenStream {
    let mut tokens = Vec::from_iter(stream);
    if axes == 2 {
        measure_in_pixels(&mut tokens);
    }
    let is_doc = matches!(tokens.first(), Some(TokenTree::Ident(first)) if first.to_string() == "doc");
    let mut stamped = TokenStream::new();
    let mut rest = &tokens[..];
    while let Some(token) = rest.first() {
        if let [TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Group(body), after @ ..] = rest
            && let Some(only) = [2, 3].into_iter().find(|only| name.to_string() == format!("in_{only}d"))
        {
            if only == axes {
                stamped.extend(stamp(body.stream(), axes));
            }
            rest = after;
            continue;
        }
        let mut new = match token {
            TokenTree::Group(group) => Group::new(group.delimiter(), stamp(group.stream(), axes)).into(),
            TokenTree::Ident(name) if rename(&name.to_string(), axes) != name.to_string() => {
                Ident::new(&rename(&name.to_string(), axes), name.span()).into()
            }
            TokenTree::Literal(literal) => {
                let text = rename(&literal.to_string(), axes);
                let text = if is_doc { choose(&text, axes) } else { text };
                if text == literal.to_string() { token.clone() } else { literal_of(&text) }
            }
            _ => token.clone(),
        };
        new.set_span(token.span());
        stamped.extend([new]);
        rest = &rest[1..];
    }
    stamped
}

fn literal_of(text: &str) -> TokenTree {
    text.parse::<Literal>().expect("only its words have changed").into()
}

/// If `tokens` are an inspector range in metres, makes them one in pixels.
fn measure_in_pixels(tokens: &mut [TokenTree]) {
    if let [_, _, most, .., key, _, suffix] = tokens
        && key.to_string() == "suffix"
        && let Some(per) = suffix.to_string().strip_prefix("\"m").filter(|per| per.starts_with(['"', '/']))
        && let Ok(metres) = most.to_string().replace('_', "").parse::<f64>()
    {
        *suffix = literal_of(&format!("\"px{per}"));
        *most = Literal::f64_unsuffixed(metres * PIXELS).into();
    }
}
