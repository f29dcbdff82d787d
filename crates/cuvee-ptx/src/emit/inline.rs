//! The instructions that carry a user's text: printing, and inline PTX.

use cuvee_ir::{IN_PLACE, Id, Type};

use super::Emitter;
use super::operand::{Operand, suffix, widened};

const VPRINTF: &str =
    ".extern .func (.param .b32 _count) vprintf(.param .b64 _format, .param .b64 _arguments);";

impl Emitter<'_> {
    /// Calls the device's `vprintf`, which takes its arguments from memory, each at its alignment.
    pub(super) fn print(&self, id: Id, format: &str, values: &[Operand]) {
        let [text, buffer] = ["format", "arguments"].map(|name| format!("_{name}_{}", id.index()));
        // As numbers, the bytes cannot be taken for PTX.
        let bytes: String = format.bytes().map(|byte| format!("{byte}, ")).collect();
        let declaration =
            format!(".global .align 1 .b8 {text}[{}] = {{{bytes}0}};", format.len() + 1);
        self.globals.borrow_mut().extend([VPRINTF.into(), declaration]);
        let (arguments, mut size) = (self.named(Type::U64, &buffer), 0u32);
        for &value in values {
            let promoted = match value.ty {
                Type::Bool => Type::U32,
                ty if ty.is_float() => Type::F64,
                ty => widened(ty),
            };
            let value = self.in_register(self.cast(value, promoted));
            let offset = size.next_multiple_of(promoted.bytes());
            self.write(format_args!(
                "st.local.{} [{arguments}+{offset}], {value}",
                suffix(promoted)
            ));
            size = offset + promoted.bytes();
        }
        self.locals.borrow_mut().insert(format!(".local .align 8 .b8 {buffer}[{}];", size.max(8)));
        let format = self.compute(Type::U64, "cvta.global.u64", &[self.named(Type::U64, &text)]);
        let arguments = self.compute(Type::U64, "cvta.local.u64", &[arguments]);
        self.body.borrow_mut().push(format!(
            "{{ .param .b64 _format; .param .b64 _arguments; .param .b32 _count;\n\t\
             st.param.b64 [_format], {format}; st.param.b64 [_arguments], {arguments};\n\t\
             call (_count), vprintf, (_format, _arguments); }}"
        ));
    }

    /// Writes statements with registers in place of `{0}`, `{1}` and so on.
    pub(super) fn inline(&self, id: Id, mut template: &str, inputs: &[Operand]) {
        let results = self.function.parts(id).map(|part| self.value(part));
        if let Some(statements) = template.strip_prefix(IN_PLACE) {
            let moves = self.function.parts(id).map(|part| self.value(part)).zip(inputs);
            let moves = moves.filter(|&(to, &from)| !to.is_same_place(from));
            moves.for_each(|(to, &from)| self.assign(to, from));
            template = statements;
        }
        let operands: Vec<_> =
            results.chain(inputs.iter().map(|&it| self.in_register(it))).collect();
        let mut text = String::new();
        while let Some(brace) = template.find(['{', '}']) {
            let (before, (brace, rest)) = (&template[..brace], template[brace..].split_at(1));
            let operand =
                rest.split_once('}').filter(|_| brace == "{").and_then(|(number, rest)| {
                    Some((operands.get(number.parse::<usize>().ok()?)?.to_string(), rest))
                });
            let plain = || (brace.into(), rest.strip_prefix(brace).unwrap_or(rest));
            let (replacement, rest) = operand.unwrap_or_else(plain);
            text.extend([before, &replacement]);
            template = rest;
        }
        self.body.borrow_mut().push(text + template);
    }
}
