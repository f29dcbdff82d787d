//! Finds the files that one text names, however its directives are spelled.
//!
//! It errs towards too many, and says so when it cannot tell. A name that it missed would let the
//! cache serve old code.

use std::borrow::Cow;

use memchr::memmem;

/// The directives that read a file. Each may also follow `__has_`.
const KEYWORDS: [&str; 2] = ["include", "embed"];
const HAS_INCLUDE: &[u8] = b"__has_include";

#[derive(Debug, PartialEq)]
pub(super) struct Include<'a> {
    pub name: &'a str,
    /// Where the name starts in the text.
    pub offset: usize,
    /// Written in quotes, so that it is looked for beside the file first.
    pub is_quoted: bool,
    /// False where it may as well be prose in a comment.
    pub is_certain: bool,
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Unlike `trim_ascii_end`, this knows the vertical tab.
fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte > b' ').map_or(0, |last| last + 1)]
}

fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().position(|&byte| byte > b' ').unwrap_or(text.len())..]
}

/// The text with each line that ends in a backslash joined to the next. Before C++17, `??/` is a
/// backslash too.
pub(super) fn spliced(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut joined, mut is_changed) = (Vec::with_capacity(text.len()), false);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let open =
            [&b"\\"[..], b"??/"].into_iter().find_map(|end| trim_end(line).strip_suffix(end));
        is_changed |= open.is_some();
        joined.extend_from_slice(open.unwrap_or(line));
    }
    if is_changed { Cow::Owned(joined) } else { Cow::Borrowed(text) }
}

/// Whether a keyword after this text is surely a directive: a `#` in any spelling comes just before
/// it, with only blanks or a comment before that on its line. A comment there may hide the `#`.
fn ends_in_directive(before: &[u8]) -> bool {
    let before = trim_end(before);
    let indent = [&b"#"[..], b"%:", b"??="].into_iter().find_map(|hash| before.strip_suffix(hash));
    let indent = indent.and_then(|rest| rest.rsplit(is_line_end).next()).map(trim_end);
    before.ends_with(b"*/") || indent.is_some_and(|it| it.is_empty() || it.ends_with(b"*/"))
}

/// Whether a name after this text is only being tested for, as in `#ifdef` and `defined`.
fn ends_in_test(before: &[u8]) -> bool {
    let before = trim_end(before);
    let before = trim_end(before.strip_suffix(b"(").unwrap_or(before));
    [&b"defined"[..], b"ifdef", b"ifndef"].into_iter().any(|test| before.ends_with(test))
}

/// What each directive and each `__has_include` names, or `None` where a macro may supply the name.
pub(super) fn includes_in(text: &[u8]) -> impl Iterator<Item = Option<Include<'_>>> {
    let keywords = KEYWORDS.into_iter().flat_map(move |keyword| {
        memmem::find_iter(text, keyword)
            .map(move |start| (&text[..start], &text[start + keyword.len()..]))
    });
    keywords.filter_map(move |(before, after)| {
        let after = after.strip_prefix(b"_next").unwrap_or(after);
        if after.first().is_some_and(is_in_word) {
            return None;
        }
        let after = trim_start(after);
        let (operand, is_certain) = match before.strip_suffix(b"__has_") {
            Some(before) => {
                (after.strip_prefix(b"(").map_or(&[][..], trim_start), !ends_in_test(before))
            }
            None => (after, ends_in_directive(before)),
        };
        let close = match operand.first() {
            Some(b'"') => b'"',
            Some(b'<') => b'>',
            _ => return is_certain.then_some(None),
        };
        let name = operand[1..].split(|byte| *byte == close || is_line_end(byte)).next()?;
        let (offset, is_quoted) = (text.len() - operand.len() + 1, close == b'"');
        Some(str::from_utf8(name).ok().map(|name| Include { name, offset, is_quoted, is_certain }))
    })
}

/// Whether it has a word that could be pasted into `__has_include`. Shorter pieces than these are
/// too common to tell anything.
pub(super) fn may_paste_an_include(text: &[u8]) -> bool {
    text.split(|byte| !is_in_word(byte)).filter(|word| word.len() < HAS_INCLUDE.len()).any(|word| {
        word.len() >= "__h".len() && HAS_INCLUDE.starts_with(word)
            || word.len() > "include".len() && HAS_INCLUDE.ends_with(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_every_spelling() {
        let text = "#include\"a.h\"\r\n # include <b/c.h> // d\n#if __has_include ( <e> )\n\
                    #include_next <f>\n#ifdef __has_include\n// this #include is prose\nint included;\n\
                    #if defined( __has_include )\n#inc\\\nlude \"g\\\r\n.h\"\n%:in??/\nclude \\\n<h>\n#embed \"i\"";
        let text = spliced(text.as_bytes());
        let names: Vec<_> = includes_in(&text).map(|found| found.unwrap().name).collect();
        assert_eq!(names, ["a.h", "b/c.h", "e", "f", "g.h", "h", "i"]);
    }

    #[test]
    fn a_name_that_a_macro_supplies_is_unknown() {
        for text in [
            "#include NAME",
            "\n  #  include F(x)",
            "#if __has_include(NAME)",
            "%:include NAME",
            "??=include NAME",
            "\x0b#\x0cinclude NAME",
            "#/* */include NAME",
            "#include/**/\"a\"",
            "#define HAS __has_include\n",
        ] {
            assert_eq!(Vec::from_iter(includes_in(text.as_bytes())), [None], "{text}");
        }
    }
}
