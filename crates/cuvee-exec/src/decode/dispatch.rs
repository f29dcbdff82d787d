//! Picks the rule for each operation.

use super::lowering::Lowering;
use super::{Lowered, unsupported};

impl Lowering<'_, '_, '_> {
    pub fn dispatch(&mut self, operation: &str) -> Lowered {
        match operation {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" | "rsqrt" | "sin"
            | "cos" | "lg2" | "ex2" | "tanh" | "min" | "max" | "abs" | "neg" | "copysign"
            | "testp"
                if self.modifiers.has_float_type() =>
            {
                self.float(operation)
            }
            "add" | "sub" | "addc" | "subc" => self.add(operation),
            "mul" | "mad" | "madc" | "mul24" | "mad24" => self.multiply(operation),
            "div" | "rem" => self.divide(operation == "rem"),
            "min" | "max" => self.extreme(operation == "max"),
            "abs" | "neg" | "sad" => self.difference(operation),
            "dp4a" | "dp2a" => self.dot_product(operation == "dp4a"),
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" => self.logic(operation),
            "shl" | "shr" => self.shift(operation == "shl"),
            "shf" => self.funnel_shift(),
            "popc" | "clz" | "brev" | "bfind" | "fns" => self.scan_bits(operation),
            "bfe" | "bfi" | "bmsk" | "szext" => self.bit_field(operation),
            "prmt" => self.permute(),
            "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => {
                self.scalar_video(&operation[1..])
            }
            _ if operation.starts_with('v') && operation.ends_with(['2', '4']) => {
                self.video(operation)
            }
            "setp" => self.set_predicate(),
            "set" => self.set(),
            "selp" | "slct" => self.select(operation == "slct"),
            "cvt" => self.convert(),
            "mov" => self.mov(),
            "cvta" | "isspacep" | "mapa" | "getctarank" => self.address_operation(operation),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "atom" | "red" => self.atomic(operation == "atom"),
            "cp" => self.copy_async(),
            "mbarrier" => self.memory_barrier(),
            "bar" | "barrier" => self.barrier(operation == "bar"),
            "shfl" | "vote" | "match" | "redux" | "elect" => self.collective(operation),
            "fence" | "membar" | "nanosleep" | "activemask" => self.ordering(operation),
            "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" => self.jump(operation),
            "call" => self.call(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(operation),
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "createpolicy" | "pmevent"
            | "setmaxnreg" | "griddepcontrol" | "nop" => self.hint(operation),
            "mma" | "wmma" | "wgmma" | "ldmatrix" | "stmatrix" | "movmatrix" => {
                self.tensor(operation)
            }
            "tex" | "tld4" => self.fetch(operation == "tld4"),
            "suld" | "sust" => self.surface(operation == "suld"),
            "tensormap" => self.tensor_map(),
            _ => unsupported("the instruction is not implemented"),
        }
    }

    /// Instructions that only tune a GPU. Launches in a stream never overlap here, which is all that
    /// `griddepcontrol` asks for.
    pub fn hint(&mut self, operation: &str) -> Lowered {
        if operation == "createpolicy" {
            let policy = self.dst(crate::parse::Type::U64)?;
            self.copy(policy, super::Slot::NONE);
        }
        self.modifiers.ignore("*");
        self.ignore_operands();
        Ok(())
    }
}
