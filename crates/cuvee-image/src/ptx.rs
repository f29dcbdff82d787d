//! Makes PTX text loadable, and reads its header.

use crate::{Architecture, Code, ImageError, Target};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The text as the driver accepts it: ASCII with `\n` line ends, each line where it was.
pub(crate) fn clean(bytes: &[u8]) -> Result<String, ImageError> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let len = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut text = Vec::with_capacity(len);
    for piece in pieces(&bytes[..len]) {
        let is_free_text = is_comment(piece) || piece[0] == b'"';
        for &byte in piece {
            text.push(match byte {
                b' '..=b'~' | b'\t' | b'\n' => byte,
                b'\r' | b'\x0c' => continue,
                // A NUL would silently end the text for the driver, so it passes nowhere.
                1.. if is_free_text => b'?',
                _ => {
                    let (line, column) = position(&text);
                    return Err(ImageError::StrayByte { line, column, byte });
                }
            });
        }
        if piece[0] == b'\x0c' || piece == b"\r" {
            text.push(if piece[0] == b'\r' { b'\n' } else { b' ' });
        }
    }
    String::from_utf8(text).map_err(ImageError::damaged)
}

/// Reads the `.version` and `.target` with which all PTX starts.
pub(crate) fn target(text: &str) -> Result<Target, ImageError> {
    let mut words = words(text).peekable();
    words.peek().ok_or(ImageError::Empty)?;
    let mut next = || words.next().unwrap_or(&text[text.len()..]);
    let refuse = |word: &str, expected| ImageError::NotPtx {
        line: position(&text.as_bytes()[..word.as_ptr().addr() - text.as_ptr().addr()]).0,
        found: word.chars().take(40).collect(),
        expected,
    };
    let expect = |word: &str, wanted| (word == wanted).then_some(()).ok_or(refuse(word, wanted));

    expect(next(), ".version")?;
    let number = next();
    let version = number
        .split_once('.')
        .and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()))
        .ok_or_else(|| refuse(number, "a version such as 8.0"))?;
    expect(next(), ".target")?;
    loop {
        let name = next();
        if let Some(architecture) = Architecture::parse(name) {
            return Ok(Target { code: Code::Ptx { version }, architecture });
        }
        if !matches!(name, "," | "debug" | "texmode_unified" | "texmode_independent") {
            return Err(refuse(name, "an architecture such as sm_75"));
        }
    }
}

/// The line and column, from 1, of what follows `before`.
fn position(before: &[u8]) -> (usize, usize) {
    let lines = before.split(|&byte| byte == b'\n');
    lines.fold((0, 0), |(count, _), line| (count + 1, line.len() + 1))
}

pub(crate) fn is_comment(piece: &[u8]) -> bool {
    piece.starts_with(b"//") || piece.starts_with(b"/*")
}

/// The pieces of cleaned text, less blanks and comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    pieces(text.as_bytes())
        .filter(|piece| !piece[0].is_ascii_whitespace() && !is_comment(piece))
        .filter_map(|piece| str::from_utf8(piece).ok())
}

/// Splits text, losing nothing, into comments, strings, words with their dots, and other bytes.
pub(crate) fn pieces(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_$%.".contains(&byte);
    let is_line_end = |byte: u8| byte == b'\n' || byte == b'\r';
    std::iter::from_fn(move || {
        let len = match rest {
            [] => return None,
            [b'\r', b'\n', ..] => Some(2),
            [b'/', b'/', ..] => rest.iter().position(|&byte| is_line_end(byte)),
            [b'/', b'*', body @ ..] => body.windows(2).position(|end| end == b"*/").map(|n| n + 4),
            [b'"', body @ ..] => {
                body.iter().position(|&byte| byte == b'"' || byte == b'\n').map(|n| n + 2)
            }
            _ => rest.iter().position(|&byte| !is_word(byte)).map(|n| n.max(1)),
        };
        rest.split_off(..len.unwrap_or(rest.len()))
    })
}
