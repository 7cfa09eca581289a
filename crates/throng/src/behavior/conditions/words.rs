//! Cutting a condition into words, as people type it.

use crate::behavior::Character;

/// Keyboards, word processors and languages differ in which of these open a quote and which close it.
const DOUBLE_QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];

fn is_sign(letter: char) -> bool {
    "<>=!".contains(letter)
}

/// Cuts `text` at spaces, and round comparisons, `&&` and `||`. A word in quotes keeps them.
pub(super) fn split(text: &str) -> Result<Vec<&str>, String> {
    let mut words = Vec::new();
    let mut rest = text.trim().trim_end_matches(';').trim_end();
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(match first {
            _ if rest.starts_with("&&") || rest.starts_with("||") => 2,
            '"' => quoted_length(rest, &['"'])?,
            _ if DOUBLE_QUOTES.contains(&first) => quoted_length(rest, &DOUBLE_QUOTES)?,
            _ if SINGLE_QUOTES.contains(&first) => quoted_length(rest, &SINGLE_QUOTES)?,
            _ => {
                let word = &rest[..plain_length(rest)];
                ["&&", "||"].into_iter().filter_map(|joiner| word.find(joiner)).min().unwrap_or(word.len())
            }
        });
        words.push(match word {
            "&&" => "and",
            "||" => "or",
            "!" => "not",
            _ => word,
        });
        rest = after.trim_start();
    }
    Ok(words)
}

/// The bytes up to the first space, or to where a comparison begins or ends.
fn plain_length(text: &str) -> usize {
    let is_comparison = text.starts_with(is_sign);
    text.find(|letter: char| letter.is_whitespace() || is_sign(letter) != is_comparison).unwrap_or(text.len())
}

fn quoted_length(text: &str, quotes: &[char]) -> Result<usize, String> {
    let mut closers = text.char_indices().skip(1).filter(|(_, letter)| quotes.contains(letter));
    closers
        .next()
        .map(|(at, quote)| at + quote.len_utf8())
        .ok_or_else(|| format!("the quote of {text} is never closed"))
}

pub(super) fn unquoted(word: &str) -> &str {
    let inner = |quotes: &[char]| word.strip_prefix(quotes)?.strip_suffix(quotes);
    inner(&DOUBLE_QUOTES).or_else(|| inner(&SINGLE_QUOTES)).unwrap_or(word)
}

/// Refuses a word that ends in a stray mark, which would make it a name that nothing has.
pub(super) fn check_ending(word: &str) -> Result<(), String> {
    let is_stray = |mark: &char| match mark {
        ';' | ',' | '.' | '&' | '|' => true,
        ')' => !word.contains('('),
        _ => DOUBLE_QUOTES.contains(mark) && unquoted(word) == word,
    };
    match word.chars().next_back().filter(is_stray).filter(|_| word.parse::<f64>().is_err()) {
        Some(mark) => Err(format!("\"{word}\" ends in {mark}; take that out, or put the name in double quotes")),
        None => Ok(()),
    }
}

/// Version 1 took every word as a name, whatever marks it had. This puts such names of a saved `character` in double
/// quotes where they are refused now, and returns a warning for each condition.
pub(crate) fn quote_refused_names(character: &mut Character) -> Vec<String> {
    let is_refused = character.validate().is_err();
    let Some(behavior) = character.behavior.as_mut().filter(|_| is_refused) else { return Vec::new() };
    let transitions = std::mem::take(&mut behavior.transitions);
    let (mut trial, mut warnings, mut mended) = (character.clone(), Vec::new(), Vec::new());
    for mut transition in transitions {
        trial.behavior.iter_mut().for_each(|behavior| behavior.transitions = vec![transition.clone()]);
        if let Err(refusal) = trial.validate() {
            transition.when = with_quoted_names(&transition.when);
            warnings.push(format!("a saved condition is read as `{}`, because {refusal}", transition.when));
        }
        mended.push(transition);
    }
    character.behavior.iter_mut().for_each(|behavior| behavior.transitions = std::mem::take(&mut mended));
    warnings
}

fn with_quoted_names(text: &str) -> String {
    let is_mark =
        |letter| ";,.&|)".contains(letter) || DOUBLE_QUOTES.contains(&letter) || SINGLE_QUOTES.contains(&letter);
    let (mut words, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let is_quoted = rest.starts_with('"');
        let (word, after) = rest.split_at(if is_quoted {
            quoted_length(rest, &['"']).unwrap_or(rest.len())
        } else {
            plain_length(rest)
        });
        let needs_quotes =
            !is_quoted && word.contains(is_mark) && !word.starts_with(|first: char| first.is_ascii_digit());
        words.push(if needs_quotes { format!("\"{}\"", word.trim_matches('"')) } else { word.to_owned() });
        rest = after.trim_start();
    }
    words.join(" ")
}
