//! Which clip goes with what an agent does.

use throng::view::Style;

use crate::model::find_clip;
use crate::prelude::*;

/// For each act in order: its key in `clips`, and the words that its clip's name may hold, the best first.
const ACTS: [(&str, &[&str]); 5] = [
    ("idle", &["idle", "stand", "survey", "default"]),
    ("move", &["move", "run", "walk", "fly", "crawl"]),
    ("climb", &["climb"]),
    ("attack", &["attack", "slash", "punch", "bite", "shoot"]),
    ("death", &["death", "die", "dying"]),
];

/// The shortest name that has a word which begins with the best of `words`. A block of an attack is none.
fn guess(names: &[String], words: &[&str]) -> Option<u16> {
    let holds = |name: &str, word: &str| {
        let spaced = GString::from(name).to_snake_case().to_string();
        spaced.split(|letter: char| !letter.is_alphabetic()).any(|own| own.starts_with(word))
    };
    let holding = |word| {
        (0..).zip(names).filter(|own| holds(own.1, word) && !holds(own.1, "block")).min_by_key(|own| own.1.len())
    };
    words.iter().find_map(|word| holding(word)).map(|own| own.0)
}

/// Each key of `chosen`, with the one of `names` that it is given. While there are no names, all are given none.
pub fn read_clips(names: &[String], chosen: &VarDictionary) -> Result<Vec<(String, Option<u16>)>, String> {
    let read = |(key, value): (Variant, Variant)| {
        let (key, name) = (to_text("a key of clips", &key)?, to_text(&format!("\"{key}\" in clips"), &value)?);
        Ok((key, (!name.is_empty() && !names.is_empty()).then(|| find_clip(names, &name)).transpose()?))
    };
    chosen.iter_shared().map(read).collect()
}

/// Gives `style` the clips that `chosen` names, and for the other acts those whose `names` suit.
pub fn cast_clips(style: &mut Style, names: &[String], chosen: &VarDictionary) -> Result<(), String> {
    style.acts = ACTS.map(|act| guess(names, act.1));
    for (key, clip) in read_clips(names, chosen)? {
        if let Some(act) = ACTS.iter().position(|act| act.0 == key) {
            style.acts[act] = clip;
            continue;
        }
        let (state, moves) = key.strip_suffix("/move").map_or((&*key, false), |state| (state, true));
        let place = style.states.iter().position(|own| own.0 == state).unwrap_or(style.states.len());
        if place == style.states.len() {
            style.states.push((state.to_owned(), [None; 2]));
        }
        style.states[place].1[usize::from(moves)] = clip;
    }
    Ok(())
}
