//! What stamping does to the text of a name, a string or a doc comment.

/// Replaces each word that stands for the number of axes: the `nd` of `name_nd`, the `ND` of `NodeND` and `UNIT_ND`,
/// and the `N` of `VectorN`.
pub fn rename(text: &str, axes: u8) -> String {
    let mut renamed = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        if is_placeholder(&text[..at], &text[at..]) {
            renamed.push(char::from(b'0' + axes));
        } else {
            renamed.push(letter);
        }
    }
    renamed
}

/// Whether `rest` begins with the letter that stands for the number of axes.
fn is_placeholder(before: &str, rest: &str) -> bool {
    if before.ends_with('_') {
        let after = rest.strip_prefix("nd").or_else(|| rest.strip_prefix("ND"));
        return after.is_some_and(ends_snake_word);
    }
    if before.ends_with("Vector") && rest.strip_prefix('N').is_some_and(ends_camel_word) {
        return true;
    }
    before.ends_with(char::is_lowercase) && rest.strip_prefix("ND").is_some_and(ends_camel_word)
}

fn ends_snake_word(after: &str) -> bool {
    !after.starts_with(char::is_alphanumeric)
}

/// Whether the name ends before `after`, or goes on with a capitalised word.
fn ends_camel_word(after: &str) -> bool {
    let next_word = after.strip_prefix(char::is_uppercase);
    ends_snake_word(after) || next_word.is_some_and(|rest| rest.starts_with(char::is_lowercase))
}

/// Keeps one side of each `{3D|2D}`.
pub fn choose(text: &str, axes: u8) -> String {
    let choice = text.split_once('{').and_then(|(before, rest)| {
        let (inside, after) = rest.split_once('}')?;
        let (spatial, flat) = inside.split_once('|')?;
        Some([before, if axes == 2 { flat } else { spatial }, &choose(after, axes)].concat())
    });
    choice.unwrap_or_else(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::{choose, rename};

    #[test]
    fn whole_words_are_renamed() {
        let names = [
            ("NodeND", "Node2D"),
            ("EditorNodeNDGizmo", "EditorNode2DGizmo"),
            ("TRANSFORM_ND", "TRANSFORM_2D"),
            ("MENU_ND_LEFT", "MENU_2D_LEFT"),
            ("get_world_nd", "get_world_2d"),
            ("flags_nd_physics", "flags_2d_physics"),
            ("VectorN", "Vector2"),
            ("PackedVectorNArray", "PackedVector2Array"),
        ];
        for (written, flat) in names {
            assert_eq!(rename(written, 2), flat);
            assert_eq!(rename(written, 3), flat.replace('2', "3"));
        }
    }

    #[test]
    fn words_that_only_contain_the_letters_stay() {
        for name in ["is_ndjson", "MAX_NDC", "toNDC", "VectorNormal", "KIND", "KIND_JUMP", "find", "nd", "ND", "_nd2"] {
            assert_eq!(rename(name, 2), name);
        }
    }

    #[test]
    fn names_inside_text_are_renamed() {
        let written = "\"±1 m from [method ThrongWorldND.step], a VectorN; AND _throng_worlds_nd\"";
        assert_eq!(rename(written, 3), "\"±1 m from [method ThrongWorld3D.step], a Vector3; AND _throng_worlds_3d\"");
    }

    #[test]
    fn one_side_of_each_choice_is_kept() {
        let written = "a {sphere|circle}{ above|}{|, flat}.";
        assert_eq!(choose(written, 3), "a sphere above.");
        assert_eq!(choose(written, 2), "a circle, flat.");
    }

    #[test]
    fn braces_with_no_choice_stay() {
        assert_eq!(choose("{\"gold\": 0}", 2), "{\"gold\": 0}");
    }
}
