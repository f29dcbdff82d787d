//! What stands around a kernel's statements. Its own names start with `_`, which no kernel's does.

use cuvee_ir::{LaunchBounds, Parameter};

use super::Emitter;
use super::operand::REGISTER_CLASSES;

/// The oldest PTX version that has every target. CUDA 12.0 reads it.
const PTX_VERSION: &str = "8.0";

impl Emitter<'_> {
    pub(super) fn module(&self) -> String {
        let (function, (body, files)) = (self.function, self.body.borrow().finish());
        let target = function.target().name();
        let mut lines = vec![format!(".version {PTX_VERSION}\n.target {target}\n.address_size 64")];
        lines.extend((1..).zip(files).map(|(n, path)| format!(".file {n} \"{}\"", escape(path))));
        lines.extend(self.globals.take());
        let parameters =
            (0..).zip(function.parameters()).map(|(n, &Parameter { bytes, align })| {
                format!("\n\t.param .align {align} .b8 _param_{n}[{bytes}]")
            });
        let parameters = parameters.collect::<Vec<_>>().join(",");
        lines.push(format!(".visible .entry {}({parameters}\n)", function.name()));
        lines.extend(directives(function.bounds()));
        lines.push("{".into());
        let registers = REGISTER_CLASSES.iter().zip(&self.register_counts);
        for ((ty, prefix), count) in registers.filter(|(_, count)| count.get() > 0) {
            lines.push(format!("\t.reg .{ty} {prefix}<{}>;", count.get()));
        }
        lines.extend(self.locals.take().into_iter().map(|declaration| format!("\t{declaration}")));
        lines.push(body + "\tret;\n}\n");
        lines.join("\n")
    }
}

fn directives(bounds: LaunchBounds) -> impl Iterator<Item = String> {
    let exact = bounds.exact_threads.map(|[x, y, z]| format!(".reqntid {x}, {y}, {z}"));
    let threads = exact.or(bounds.most_threads.map(|most| format!(".maxntid {most}, 1, 1")));
    threads.into_iter().chain(bounds.resident_blocks.map(|n| format!(".minnctapersm {n}")))
}

/// The inside of a string literal. PTX is ASCII, and spells other bytes in octal as C does.
fn escape(path: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\\' => r"\\".into(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    path.bytes().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_cannot_end_its_string() {
        assert_eq!(super::escape("C:\\é\"\n.entry"), r"C:\\\303\251\042\012.entry");
    }
}
