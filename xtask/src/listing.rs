//! The listing of the Rust API, read from rustdoc's pages.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, root};

/// Fails if the `throng` crate's API is not as listed. With `THRONG_WRITE_API=1` it writes the listing anew.
pub fn check() -> Result<()> {
    let (pages, listing) = (shell::target().join("doc/throng"), root().join("crates/throng/tests/api.txt"));
    // In release, which reuses what clippy has checked.
    shell::run(cargo("doc --release --no-deps --package throng").env("RUSTDOCFLAGS", "--deny warnings"))?;
    let mut found = BTreeSet::new();
    for file in shell::files(&pages, "html")? {
        let module = file.strip_prefix(&pages)?.parent().into_iter().flatten().map(|part| part.to_string_lossy());
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let path = Vec::from_iter(module.chain(name.split('.').skip(1).map(Into::into))).join("::");
        found.extend(declarations(&fs::read_to_string(&file)?).into_iter().map(|line| format!("{path} {line}")));
    }
    if std::env::var_os("THRONG_WRITE_API").is_some_and(|value| value == "1") {
        fs::write(&listing, String::from_iter(found.iter().map(|line| format!("{line}\n"))))?;
    }
    let listed = BTreeSet::from_iter(fs::read_to_string(&listing)?.lines().map(String::from));
    let gone = listed.difference(&found).map(|line| format!("removed or changed: {line}"));
    let new = found.difference(&listed).map(|line| format!("not listed, so run this with THRONG_WRITE_API=1: {line}"));
    let faults = Vec::from_iter(gone.chain(new));
    ensure!(faults.is_empty(), "the Rust API is not as listed:\n{}", faults.join("\n"));
    Ok(())
}

/// A line for the item of `page`, and one for each of its fields, variants, methods and traits.
fn declarations(page: &str) -> Vec<String> {
    let section = |id: &str| within(page, &format!("<h2 id=\"{id}\""), "<h2 id=").next().unwrap_or_default();
    let mut lines = Vec::new();
    for declared in within(page, "<pre class=\"rust item-decl\">", "</pre>") {
        // A long declaration has a button that unfolds it.
        let button = within(declared, "<summary", "</summary>").next();
        let declared =
            text(&button.map_or(declared.into(), |button| declared.replace(&format!("<summary{button}"), "")));
        match declared.split_once(" {") {
            Some((head, members)) => {
                let members = members.trim_end().trim_end_matches('}');
                lines.extend([head].into_iter().chain(split_members(members)).map(String::from));
            }
            None => lines.push(declared),
        }
    }
    lines.extend(within(section("implementations"), "<h4 class=\"code-header\">", "</h4>").map(text));
    lines.extend(within(section("trait-implementations"), "<h3 class=\"code-header\">", "</h3>").map(text));
    let tidy = |line: String| Vec::from_iter(line.split_whitespace()).join(" ");
    let unwrapped =
        lines.into_iter().map(|line| tidy(line).replace("( ", "(").replace(", )", ")").replace(", }", " }"));
    unwrapped.filter(|line| !line.is_empty() && !line.contains("StructuralPartialEq")).collect()
}

/// Each piece of `page` that follows `start`, as far as `end`.
fn within<'a>(page: &'a str, start: &str, end: &str) -> impl Iterator<Item = &'a str> {
    page.split(start).skip(1).filter_map(move |rest| rest.split(end).next())
}

/// Splits at the commas that are in no brackets.
fn split_members(members: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    members.split(move |letter| {
        depth += i32::from("([{<".contains(letter)) - i32::from(")]}>".contains(letter));
        letter == ',' && depth == 0
    })
}

fn text(html: &str) -> String {
    let pieces = html.split('<').enumerate();
    let plain = String::from_iter(
        pieces.map(|(at, piece)| piece.split_once('>').filter(|_| at > 0).map_or(piece, |tag| tag.1)),
    );
    [(" ⓘ", ""), ("&lt;", "<"), ("&gt;", ">"), ("&#39;", "'"), ("&quot;", "\""), ("&amp;", "&")]
        .into_iter()
        .fold(plain, |plain, (entity, letter)| plain.replace(entity, letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gives_a_line_for_each_member() {
        let page = "<pre class=\"rust item-decl\"><code>pub enum Kind {\n<details><summary class=\"x\">Show 2</summary>\
            A(<a>u8</a>, u8),\n B {\n x: Result&lt;u8, E&gt;,\n },\n</details>}</code></pre>\
            <h2 id=\"implementations\"><h4 class=\"code-header\">pub fn <a>new</a>(\n &amp;self,\n) -&gt; Self</h4>\
            <h2 id=\"trait-implementations\"><h3 class=\"code-header\">impl Clone for Kind</h3>\
            <h2 id=\"blanket-implementations\"><h3 class=\"code-header\">impl Any for T</h3>";
        let lines = [
            "pub enum Kind",
            "A(u8, u8)",
            "B { x: Result<u8, E> }",
            "pub fn new(&self) -> Self",
            "impl Clone for Kind",
        ];
        assert_eq!(declarations(page), lines);
    }
}
