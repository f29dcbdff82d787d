//! Branches, calls and the stack.

use std::ops::Range;

use super::lowering::Lowering;
use super::{Builtin, Call, Kind, Lowered, Slot, Space, invalid, layout, unsupported};
use crate::parse::{Operand, Symbol, Type};
use crate::{FaultKind, Question};

pub(super) fn builtin(name: &str) -> Option<Builtin> {
    // A thread's own default stream is no different from the others in a kernel.
    Some(match name.trim_end_matches("_ptsz") {
        "vprintf" => Builtin::Print,
        "__assertfail" => Builtin::AssertFailed,
        "malloc" | "__cuda_syscall_aligned_malloc" => Builtin::Malloc,
        "free" => Builtin::Free,
        "__cudaCDP2GetParameterBufferV2" => Builtin::DescribeChild,
        "__cudaCDP2LaunchDeviceV2" => Builtin::LaunchChild,
        "__cudaCDP2GetLastError" => Builtin::LastError { clears: true },
        "__cudaCDP2PeekAtLastError" => Builtin::LastError { clears: false },
        "__cudaCDP2GetErrorName" => Builtin::ErrorText { is_name: true },
        "__cudaCDP2GetErrorString" => Builtin::ErrorText { is_name: false },
        "__cudaCDP2GetDevice" => Builtin::Ask(|_| Question::Device),
        "__cudaCDP2GetDeviceCount" => Builtin::Ask(|_| Question::DeviceCount),
        "__cudaCDP2DeviceGetLimit" => Builtin::Ask(|[limit, _]| Question::Limit(limit)),
        "__cudaCDP2DeviceGetAttribute" => Builtin::Ask(|[attribute, device]| Question::Attribute {
            attribute,
            device: device.cast_signed(),
        }),
        "__cudaCDP2StreamCreateWithFlags" | "__cudaCDP2EventCreateWithFlags" => {
            Builtin::CreateHandle
        }
        "__cudaCDP2StreamDestroy"
        | "__cudaCDP2StreamWaitEvent"
        | "__cudaCDP2EventDestroy"
        | "__cudaCDP2EventRecord"
        | "__cudaCDP2EventRecordWithFlags" => Builtin::Succeed,
        "cudaGraphSetConditional" => Builtin::SetConditional,
        _ => return None,
    })
}

impl Lowering<'_, '_, '_> {
    pub fn jump(&mut self, operation: &str) -> Lowered {
        self.modifiers.ignore("uni");
        match operation {
            "bra" => {
                let Some(&[target]) = layout::destinations(self.body, self.operand(0)?).as_deref()
                else {
                    return invalid("its target is not a label");
                };
                self.emit(Kind::Branch(target), &[], &[]);
            }
            "brx" => {
                self.modifiers.one_of("idx")?;
                let Some(targets) = layout::destinations(self.body, self.operand(1)?) else {
                    return invalid("its target is not a list of labels");
                };
                let index = self.src(0, Type::U32)?;
                self.emit(Kind::BranchTable(targets.into()), &[], &[index]);
            }
            "ret" => self.ret(),
            "exit" => self.emit(Kind::Exit, &[], &[]),
            _ => {
                let why = format!("the kernel executed `{operation}`");
                self.emit(Kind::Fail(FaultKind::Trap, why.into()), &[], &[]);
            }
        }
        Ok(())
    }

    /// Moves a register to or from the frame, through which all arguments and results pass.
    fn spill(&mut self, slot: Slot, place: &Range<u32>, store: bool) {
        let access =
            self.plain_access(Space::Frame, place.start.into(), place.len().clamp(1, 8), 1);
        if store {
            self.emit(Kind::Store(access), &[], &[Slot::NONE, slot]);
        } else {
            self.emit(Kind::Load(access), &[slot], &[]);
        }
    }

    pub fn load_register_params(&mut self) {
        self.move_formals(false);
    }

    pub fn ret(&mut self) {
        self.move_formals(true);
        self.emit(Kind::Return, &[], &[]);
    }

    fn move_formals(&mut self, results: bool) {
        for formal in if results { &self.body.results } else { &self.body.params } {
            if let Some(register) = formal.register {
                let slot = self.register(register);
                self.spill(slot, &formal.place, results);
            }
        }
    }

    pub fn call(&mut self) -> Lowered {
        self.modifiers.ignore("uni");
        self.ignore_operands();
        let (results, rest) = match self.operands {
            [Operand::List(results), rest @ ..] => (&results[..], rest),
            rest => (&[][..], rest),
        };
        let (callee, params) = match rest {
            [callee, Operand::List(params), ..] => (callee, &params[..]),
            [callee, ..] => (callee, &[][..]),
            [] => return invalid("it names no function"),
        };
        if let Operand::Symbol(Symbol::Function(index), _) = *callee {
            self.check_callable(index)?;
        }
        let address = self.value(callee, Type::U64)?;
        let mut spare = self.body.frame_bytes.next_multiple_of(8);
        let (mut call, mut returned) = (Call::default(), Vec::new());
        for (index, operand) in params.iter().chain(results).enumerate() {
            let is_param = index < params.len();
            let place = if let Operand::Symbol(Symbol::Frame { offset, bytes }, 0) = *operand {
                offset..offset + bytes
            } else {
                let slot = match *operand {
                    Operand::Register(register) => self.register(register),
                    _ if is_param => self.value(operand, Type::U64)?,
                    _ => return invalid("its result is not a register or a parameter"),
                };
                let place = spare..spare + 8;
                spare += 8;
                self.frame_bytes = self.frame_bytes.max(spare);
                if is_param {
                    self.spill(slot, &place, true)
                } else {
                    returned.push((slot, place.clone()))
                }
                place
            };
            if is_param { &mut call.params } else { &mut call.results }.push(place);
        }
        self.emit(Kind::Call(Box::new(call)), &[], &[address]);
        returned.iter().for_each(|(slot, place)| self.spill(*slot, place, false));
        Ok(())
    }

    fn check_callable(&self, index: u32) -> Lowered {
        let function = &self.unit.program.module().contents().functions[index as usize];
        let name = &function.name;
        if function.is_kernel {
            invalid(&format!("`{name:.200}` is a kernel"))
        } else if !function.is_defined() && builtin(name).is_none() {
            unsupported(&format!("the module does not define `{name:.200}`"))
        } else {
            Ok(())
        }
    }

    /// Memory from `alloca` stays until the function returns, so there is nothing to save or restore.
    pub fn stack(&mut self, operation: &str) -> Lowered {
        let ty = self.modifiers.ty_in("u32 u64")?;
        match operation {
            "alloca" => {
                let (d, [bytes]) = self.uniform(ty)?;
                let align = if self.has_operand(2) { self.immediate(2)? } else { 8 };
                if !align.is_power_of_two() || align > 1 << 16 {
                    return invalid("its alignment is not a power of two up to 65536");
                }
                self.emit(Kind::Allocate(align as u32), &[d], &[bytes]);
            }
            "stacksave" => {
                let d = self.dst(ty)?;
                self.emit(Kind::FrameAddress(0), &[d], &[]);
            }
            _ => drop(self.src(0, ty)?),
        }
        Ok(())
    }
}
