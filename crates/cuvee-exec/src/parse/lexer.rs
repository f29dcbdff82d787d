//! Tokens, and a cursor over them with one of look-ahead.

use winnow::combinator::{alt, dispatch, opt, peek, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, take_till, take_until, take_while};

use super::{ParseError, Parsed};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name or an opcode, with any `.suffixes`.
    Word,
    Directive,
    Number,
    Text,
    Punctuation,
    /// Something that starts no token, such as an unclosed string.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

type Lexed<T = ()> = Result<T, EmptyError>;

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn blank(input: &mut &[u8]) -> Lexed {
    loop {
        take_while(0.., |byte: u8| byte.is_ascii_whitespace()).parse_next(input)?;
        match input {
            // `#` starts a line marker that the C preprocessor left behind.
            [b'/', b'/', ..] | [b'#', ..] => take_till(0.., b'\n').void().parse_next(input)?,
            [b'/', b'*', ..] => ("/*", take_until(0.., "*/"), "*/").void().parse_next(input)?,
            _ => return Ok(()),
        }
    }
}

fn word(input: &mut &[u8]) -> Lexed {
    any.parse_next(input)?;
    loop {
        take_while(0.., |byte| in_name(byte) || byte == b'.').parse_next(input)?;
        if opt("::").parse_next(input)?.is_none() {
            return Ok(());
        }
    }
}

fn number(input: &mut &[u8]) -> Lexed {
    let digits = take_while(1.., |byte| in_name(byte) || byte == b'.').parse_next(input)?;
    if let [mantissa @ .., b'e' | b'E'] = digits
        && !mantissa.iter().any(u8::is_ascii_alphabetic)
    {
        opt((alt((b'+', b'-')), take_while(1.., b'0'..=b'9'))).parse_next(input)?;
    }
    Ok(())
}

fn text(input: &mut &[u8]) -> Lexed {
    let piece = alt((take_till(1.., (b'"', b'\\', b'\n')).void(), (b'\\', any).void()));
    (b'"', repeat::<_, _, (), _, _>(0.., piece), b'"').void().parse_next(input)
}

fn token(input: &mut &[u8]) -> Lexed<Kind> {
    dispatch! {peek(any);
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'%' => word.value(Kind::Word),
        b'0'..=b'9' => number.value(Kind::Number),
        b'.' => (any, take_while(1.., in_name)).value(Kind::Directive),
        b'"' => text.value(Kind::Text),
        b'<' | b'>' => alt(("<<", ">>", "<", ">")).value(Kind::Punctuation),
        _ => any.verify(u8::is_ascii_punctuation).value(Kind::Punctuation),
    }
    .parse_next(input)
}

pub(super) struct Cursor<'a> {
    source: &'a str,
    pub next: Token<'a>,
    /// An offset and its line. Lines are counted on from here, so counting stays linear.
    counted: (usize, u32),
    depth: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor at `offset`, which is on `line`.
    pub fn new(source: &'a str, offset: usize, line: u32) -> Self {
        let next = Token { kind: Kind::End, text: "", offset };
        let mut cursor = Self { source, next, counted: (offset, line), depth: 0 };
        cursor.advance();
        cursor
    }

    pub fn advance(&mut self) -> Token<'a> {
        let mut rest = &self.source.as_bytes()[self.next.offset + self.next.text.len()..];
        let mut before = rest;
        let kind = blank(&mut rest).and_then(|()| {
            before = rest;
            if rest.is_empty() { Ok(Kind::End) } else { token(&mut rest) }
        });
        let offset = self.source.len() - before.trim_ascii_start().len();
        let next = match kind {
            Ok(kind) => {
                Token { kind, text: &self.source[offset..self.source.len() - rest.len()], offset }
            }
            Err(EmptyError) => Token { kind: Kind::Stray, text: "", offset },
        };
        std::mem::replace(&mut self.next, next)
    }

    /// Whether the token after the next is a name.
    pub fn precedes_name(&self) -> bool {
        let after = Self::new(self.source, self.next.offset + self.next.text.len(), 0).next;
        after.kind == Kind::Word && after.text != "WARP_SZ"
    }

    /// The line of the next token.
    pub fn line(&mut self) -> u32 {
        let passed = &self.source.as_bytes()[self.counted.0..self.next.offset];
        let lines = passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.counted = (self.next.offset, self.counted.1 + lines);
        self.counted.1
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.next.text == text
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected_text(text)) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.next.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Skips tokens up to and including `last`.
    pub fn skip_past(&mut self, last: &str) -> Parsed {
        while !self.at(last) && !matches!(self.next.kind, Kind::End | Kind::Stray) {
            self.advance();
        }
        self.expect(last)
    }

    /// Counts one more level of nesting, which bounds the parser's recursion.
    pub fn descend(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("nesting exceeds the limit of {} levels", limits::NESTING);
            return Err(self.error(self.next.offset, message));
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    fn expected_text(&self, text: &str) -> Box<ParseError> {
        self.expected(&format!("`{text}`"))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<ParseError> {
        let rest = &self.source[self.next.offset..];
        let found = match self.next.kind {
            Kind::End => "the end of the text".to_owned(),
            Kind::Stray if rest.starts_with("/*") => "an unclosed comment".to_owned(),
            Kind::Stray if rest.starts_with('"') => "an unclosed string".to_owned(),
            Kind::Stray => format!("{:?}", rest.chars().next().unwrap_or_default()),
            _ => format!("`{:.80}`", self.next.text),
        };
        self.error(self.next.offset, format!("expected {what}, found {found}"))
    }

    #[cold]
    pub fn error(&self, offset: usize, message: String) -> Box<ParseError> {
        let before = &self.source[..offset];
        let line = before.matches('\n').count() as u32 + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() as u32 + 1;
        Box::new(ParseError { line, column, message })
    }
}
