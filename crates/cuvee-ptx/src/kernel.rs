use std::cell::RefCell;
use std::fmt::{self, Display};

use crate::types::REGISTER_CLASSES;
use crate::{Access, Address, Target, Type, Value};

/// The oldest PTX version that has every [`Target`]. CUDA 12.0 reads it.
const PTX_VERSION: &str = "8.0";

/// One kernel under construction.
pub struct Kernel {
    name: String,
    target: Target,
    text: RefCell<Text>,
}

#[derive(Default)]
struct Text {
    globals: Vec<String>,
    parameters: Vec<String>,
    directives: Vec<String>,
    shared: Vec<String>,
    body: Vec<String>,
    registers: [u32; REGISTER_CLASSES.len()],
    labels: u32,
}

impl Kernel {
    /// Starts a kernel. The name must be made of ASCII letters, digits and `_`, from a letter.
    #[track_caller]
    pub fn new(name: &str, target: Target) -> Self {
        let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        assert!(is_identifier, "{name:?} cannot name a kernel");
        Self { name: name.into(), target, text: RefCell::default() }
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The instruction set that the kernel may use.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Promises at most `threads` a block, and asks for few enough registers that
    /// `resident_blocks` fit on one multiprocessor.
    pub fn launch_bounds(&self, threads: u32, resident_blocks: u32) {
        self.most_threads(threads);
        self.text.borrow_mut().directives.push(format!(".minnctapersm {resident_blocks}"));
    }

    /// Promises at most `threads` a block, and leaves the number of registers to the assembler.
    pub fn most_threads(&self, threads: u32) {
        self.text.borrow_mut().directives = vec![format!(".maxntid {threads}, 1, 1")];
    }

    /// Declares the next parameter and reads it.
    #[track_caller]
    pub fn parameter(&self, ty: Type) -> Value<'_> {
        let number = self.declare_parameter(|name| format!(".{} {name}", ty.memory_suffix()));
        Address::parameter(self, number).load(ty)
    }

    /// Declares the next parameter, a pointer to global memory, and reads it.
    pub fn pointer_parameter(&self) -> Address<'_> {
        Address::global(self.parameter(Type::U64))
    }

    /// Declares the next parameter, a struct, whose fields are loaded from the returned address.
    pub fn struct_parameter(&self, bytes: u32, align: u32) -> Address<'_> {
        let number = self.declare_parameter(|name| format!(".align {align} .b8 {name}[{bytes}]"));
        Address::parameter(self, number)
    }

    fn declare_parameter(&self, declaration: impl FnOnce(&str) -> String) -> u32 {
        let parameters = &mut self.text.borrow_mut().parameters;
        let number = parameters.len() as u32;
        parameters.push(format!("\t.param {}", declaration(&format!("param_{number}"))));
        number
    }

    /// Reserves shared memory, aligned to 16 bytes. A kernel may reserve 48 KiB in all.
    pub fn shared(&self, bytes: u32) -> Address<'_> {
        let name = format!("shared_{}", self.text.borrow().shared.len());
        let declaration = format!("\t.shared .align 16 .b8 {name}[{}];", bytes.max(1));
        self.text.borrow_mut().shared.push(declaration);
        Address::shared(self.compute(Type::U32, "mov.u32", &[&name]))
    }

    /// The shared memory whose size the launch gives, aligned to 16 bytes.
    pub fn dynamic_shared(&self) -> Address<'_> {
        self.declare_global(".extern .shared .align 16 .b8 dynamic_shared[];".into());
        Address::shared(self.compute(Type::U32, "mov.u32", &[&"dynamic_shared"]))
    }

    /// Words that become part of the module. Equal tables are stored once.
    pub fn constant_table(&self, words: &[u64]) -> Address<'_> {
        let contents = format!(
            "[{}] = {{{}}};",
            words.len(),
            words.iter().map(|word| format!("{word:#x}")).collect::<Vec<_>>().join(", ")
        );
        let known = self.text.borrow().globals.iter().position(|line| line.ends_with(&contents));
        let name = format!("table_{}", known.unwrap_or(self.text.borrow().globals.len()));
        self.declare_global(format!(".global .align 8 .u64 {name}{contents}"));
        Address::global(self.compute(Type::U64, "mov.u64", &[&name])).with(Access::ReadOnly)
    }

    fn declare_global(&self, declaration: String) {
        let globals = &mut self.text.borrow_mut().globals;
        if !globals.contains(&declaration) {
            globals.push(declaration);
        }
    }

    /// A new register that nothing has written, for [`emit`](Self::emit).
    pub fn register(&self, ty: Type) -> Value<'_> {
        let count = &mut self.text.borrow_mut().registers[ty.class()];
        *count += 1;
        Value { kernel: self, ty, number: *count - 1 }
    }

    /// Appends any instruction, without its `;`. Values and addresses display as operands.
    ///
    /// ```
    /// # use cuvee_ptx::{Kernel, Target};
    /// # let kernel = Kernel::new("example", Target::Sm75);
    /// let address = kernel.pointer_parameter();
    /// kernel.emit(format_args!("prefetch.global.L2 {address}"));
    /// ```
    pub fn emit(&self, instruction: impl Display) {
        self.line(format!("\t{instruction};"));
    }

    /// Appends any instruction that has one result, and returns that result.
    ///
    /// ```
    /// # use cuvee_ptx::{Kernel, Target, Type};
    /// # let kernel = Kernel::new("example", Target::Sm75);
    /// let x = kernel.parameter(Type::F32);
    /// let power = kernel.compute(Type::F32, "ex2.approx.f32", &[&x]);
    /// ```
    pub fn compute(&self, ty: Type, opcode: impl Display, operands: &[&dyn Display]) -> Value<'_> {
        let result = self.register(ty);
        let operands: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        self.emit(format_args!("{opcode} {result}{operands}"));
        result
    }

    pub(crate) fn line(&self, line: String) {
        self.text.borrow_mut().body.push(line);
    }

    pub(crate) fn new_label(&self) -> String {
        let labels = &mut self.text.borrow_mut().labels;
        *labels += 1;
        format!("$L{labels}")
    }

    /// The text of a module that holds this kernel.
    pub fn finish(&self) -> String {
        self.to_string()
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn lines(f: &mut fmt::Formatter<'_>, lines: &[String]) -> fmt::Result {
            lines.iter().try_for_each(|line| writeln!(f, "{line}"))
        }
        let text = self.text.borrow();
        writeln!(f, ".version {PTX_VERSION}\n.target {}\n.address_size 64", self.target.name())?;
        lines(f, &text.globals)?;
        writeln!(f, ".visible .entry {}(\n{}\n)", self.name, text.parameters.join(",\n"))?;
        lines(f, &text.directives)?;
        writeln!(f, "{{")?;
        for ((ty, prefix), count) in REGISTER_CLASSES.iter().zip(text.registers) {
            if count > 0 {
                writeln!(f, "\t.reg .{ty} {prefix}<{count}>;")?;
            }
        }
        lines(f, &text.shared)?;
        lines(f, &text.body)?;
        writeln!(f, "\tret;\n}}")
    }
}
