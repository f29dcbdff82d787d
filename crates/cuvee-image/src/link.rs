//! Links PTX modules into one, as text.
//!
//! PTX has three kinds of linkage. A name with none is private, and is renamed where another module
//! uses it too. A `.visible` name has one definition. A `.weak` name may have many, of which one
//! stays and the others become declarations.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::extract::unpack;
use crate::ptx::{is_comment, pieces};
use crate::{Code, Image, ImageError, fatbin, ptx};

const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";

/// Stands in for `libcudadevrt.a`, which nvcc and Numba add to their links.
const DEVICE_RUNTIME: [&str; 2] =
    [include_str!("device_runtime/groups.ptx"), include_str!("device_runtime/launches.ptx")];
/// The name of its source, which is part of the names of its kernels.
const DEVICE_RUNTIME_SOURCE: &[u8] = b"cuda_device_runtime";

/// Joins the PTX of separately compiled code. Machine code is not linked.
///
/// A name that no input defines stays a declaration, since the driver supplies some, such as
/// `vprintf`.
#[derive(Clone, Debug)]
pub struct Linker {
    architecture: u32,
    objects: Vec<String>,
    /// The modules of libraries, which are linked only if they define something that is needed.
    members: Vec<String>,
}

impl Linker {
    /// A linker for a device of this compute capability (90 for 9.0).
    pub fn new(architecture: u32) -> Self {
        Self { architecture, objects: Vec::new(), members: Vec::new() }
    }

    /// Adds PTX, a cubin, a fatbin, or an object file or static library that nvcc made.
    ///
    /// Anything but a library must hold PTX.
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), ImageError> {
        let architecture = self.architecture;
        let ptx_of = |image: Image| Ok(image.ptx_for(architecture)?.map(|text| text.into_owned()));
        let embedded = || fatbins_within(bytes).map(ptx_of);
        if bytes.starts_with(ARCHIVE_MAGIC) {
            let members: Vec<_> = embedded().collect::<Result<_, ImageError>>()?;
            self.members.extend(members.into_iter().flatten());
            return Ok(());
        }
        let modules: Vec<_> = match Image::new(bytes) {
            Err(ImageError::NotGpuCode) => embedded().collect::<Result<_, ImageError>>()?,
            image => vec![ptx_of(image?)?],
        };
        match modules.into_iter().collect::<Option<Vec<_>>>() {
            Some(modules) => self.objects.extend(modules),
            None if is_device_runtime(bytes) => {}
            None => return Err(ImageError::NoPtx { architecture }),
        }
        Ok(())
    }

    /// The linked module.
    pub fn finish(&self) -> Result<String, ImageError> {
        let mut modules: Vec<_> = self.objects.iter().map(|text| Module::split(text)).collect();
        let mut members: Vec<_> = self.members.iter().map(|text| Module::split(text)).collect();
        members.extend(DEVICE_RUNTIME.map(Module::split));
        while let Some(index) = needed_member(&modules, &members) {
            modules.push(members.remove(index));
        }
        match &modules[..] {
            [] => Err(ImageError::Empty),
            [only] => Ok(only.text.into()),
            _ => join(&modules),
        }
    }
}

fn is_device_runtime(fatbin: &[u8]) -> bool {
    let entries = fatbin::entries(fatbin).unwrap_or_default();
    let code = entries.first().and_then(|entry| unpack(entry).ok()).unwrap_or_default();
    code.windows(DEVICE_RUNTIME_SOURCE.len()).any(|it| it == DEVICE_RUNTIME_SOURCE)
}

/// The fatbins in a host object or archive, which lie there whole and uncompressed.
fn fatbins_within(mut rest: &[u8]) -> impl Iterator<Item = Image> {
    std::iter::from_fn(move || {
        loop {
            let start = rest.windows(fatbin::MAGIC.len()).position(|it| it == fatbin::MAGIC)?;
            rest = &rest[start..];
            let length = fatbin::length(rest.get(..fatbin::HEADER_BYTES)?) as usize;
            let image = rest.get(..length).and_then(|bytes| Image::new(bytes).ok());
            rest = &rest[if image.is_some() { length } else { 1 }..];
            if image.is_some() {
                return image;
            }
        }
    })
}

fn needed_member(modules: &[Module], members: &[Module]) -> Option<usize> {
    let defined: HashSet<_> = modules.iter().flat_map(Module::exports).collect();
    let statements = modules.iter().flat_map(|module| &module.statements);
    let external = statements.filter(|it| it.linkage() == Linkage::External);
    let needed: HashSet<_> =
        external.filter_map(Statement::name).filter(|name| !defined.contains(name)).collect();
    members.iter().position(|member| member.exports().any(|name| needed.contains(name)))
}

#[derive(Clone, Copy, PartialEq)]
enum Linkage {
    Private,
    External,
    Weak,
    Visible,
}

/// A directive, declaration or definition at module scope, with the blanks that precede it.
struct Statement<'a>(Vec<&'a str>);

impl<'a> Statement<'a> {
    fn words(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied().filter(|piece| !piece.trim().is_empty())
    }

    fn keyword(&self) -> &'a str {
        self.words().next().unwrap_or_default()
    }

    fn linkage(&self) -> Linkage {
        match self.keyword() {
            ".extern" => Linkage::External,
            ".weak" | ".common" => Linkage::Weak,
            ".visible" => Linkage::Visible,
            _ => Linkage::Private,
        }
    }

    fn is_function(&self) -> bool {
        self.words().take(3).any(|word| word == ".func" || word == ".entry")
    }

    /// The function or variable that it declares. A function's results come first, in brackets.
    fn name(&self) -> Option<&'a str> {
        let is_variable =
            self.words().take(2).any(|word| [".global", ".const", ".shared"].contains(&word));
        let mut depth = 0;
        self.words().take_while(|_| is_variable || self.is_function()).find(|&word| {
            depth += i32::from(word == "(") - i32::from(word == ")");
            depth == 0 && word.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c))
        })
    }

    /// The name that it defines for other modules.
    fn export(&self) -> Option<&'a str> {
        let is_prototype = self.is_function() && self.0.last() != Some(&"}");
        let is_public = matches!(self.linkage(), Linkage::Weak | Linkage::Visible);
        self.name().filter(|_| is_public && !is_prototype)
    }

    /// A definition without its body or initial value.
    fn as_declaration(&self) -> Vec<&'a str> {
        let keyword = self.keyword();
        let head = self.0.iter().take_while(|piece| !["{", "=", ";"].contains(piece));
        head.map(|&piece| if piece == keyword { ".extern" } else { piece }).chain([";"]).collect()
    }
}

struct Module<'a> {
    text: &'a str,
    statements: Vec<Statement<'a>>,
}

impl<'a> Module<'a> {
    fn split(text: &'a str) -> Self {
        let (mut statements, mut current) = (Vec::new(), Statement(Vec::new()));
        let (mut keyword, mut depth, mut has_value) = ("", 0, false);
        for piece in pieces(text.as_bytes()) {
            let piece = if is_comment(piece) { " " } else { str::from_utf8(piece).unwrap_or(" ") };
            if keyword.is_empty() {
                keyword = piece.trim();
            }
            current.0.push(piece);
            depth += i32::from(piece == "{") - i32::from(piece == "}");
            has_value |= depth == 0 && piece == "=";
            let is_over = match keyword {
                ".version" | ".target" | ".address_size" | ".file" => piece == "\n",
                _ => depth == 0 && (piece == ";" || piece == "}" && !has_value),
            };
            if is_over {
                statements.push(std::mem::replace(&mut current, Statement(Vec::new())));
                (keyword, has_value) = ("", false);
            }
        }
        statements.push(current);
        Self { text, statements }
    }

    fn exports(&self) -> impl Iterator<Item = &'a str> {
        self.statements.iter().filter_map(Statement::export)
    }
}

/// For each public name, the definition that stays.
fn choose_definitions<'m, 'a>(
    modules: &'m [Module<'a>],
) -> Result<HashMap<&'a str, &'m Statement<'a>>, ImageError> {
    let mut chosen = HashMap::new();
    for statement in modules.iter().flat_map(|module| &module.statements) {
        let Some(name) = statement.export() else { continue };
        let earlier = chosen.entry(name).or_insert(statement);
        if statement.linkage() == Linkage::Visible && !std::ptr::eq(*earlier, statement) {
            if earlier.linkage() == Linkage::Visible {
                return Err(ImageError::DefinedTwice { name: name.into() });
            }
            *earlier = statement;
        }
    }
    Ok(chosen)
}

/// The header that admits every module: the latest version, and the highest target.
fn header(modules: &[Module]) -> Result<String, ImageError> {
    let targets = modules.iter().map(|it| ptx::target(it.text)).collect::<Result<Vec<_>, _>>()?;
    let versions = targets.iter().filter_map(|target| match target.code {
        Code::Ptx { version } => Some(version),
        _ => None,
    });
    let (major, minor) = versions.max().ok_or(ImageError::Empty)?;
    let architecture = targets.iter().map(|it| it.architecture).max().ok_or(ImageError::Empty)?;
    Ok(format!(".version {major}.{minor}\n.target {architecture}\n.address_size 64\n"))
}

fn join(modules: &[Module]) -> Result<String, ImageError> {
    let (chosen, mut text) = (choose_definitions(modules)?, header(modules)?);
    let mut users = HashMap::<&str, HashSet<usize>>::new();
    for (index, module) in modules.iter().enumerate() {
        for name in module.statements.iter().filter_map(Statement::name) {
            users.entry(name).or_default().insert(index);
        }
    }
    let mut files = HashMap::new();
    for (index, module) in modules.iter().enumerate() {
        let private = module.statements.iter().filter(|it| it.linkage() == Linkage::Private);
        let renamed: HashSet<_> =
            private.filter_map(Statement::name).filter(|name| users[name].len() > 1).collect();
        for statement in &module.statements {
            // The sections hold debugging information, whose labels would clash.
            if [".version", ".target", ".address_size", ".section"].contains(&statement.keyword()) {
                continue;
            }
            let lost = statement.export().is_some_and(|it| !std::ptr::eq(chosen[it], statement));
            let declaration = lost.then(|| statement.as_declaration());
            let mut previous = "";
            for &piece in declaration.as_ref().unwrap_or(&statement.0) {
                let is_word = !piece.trim().is_empty();
                let _ = if is_word && [".file", ".loc", "inlined_at"].contains(&previous) {
                    let next = files.len() + 1;
                    write!(text, "{}", files.entry((index, piece)).or_insert(next))
                } else if renamed.contains(piece) {
                    write!(text, "{piece}$module{index}")
                } else {
                    text.write_str(piece)
                };
                if is_word {
                    previous = piece;
                }
            }
        }
        text.push('\n');
    }
    Ok(text)
}
