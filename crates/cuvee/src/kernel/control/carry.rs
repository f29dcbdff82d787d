//! How a Rust variable gets its value back when the threads of a branch or a loop meet again.
//!
//! Both ways of a branch are recorded, one after the other, and each changes the same variables.
//! So each way ends by saving their leaves, and afterwards the merged leaves are put back.

use std::ptr;

use cuvee_ir::build::{self, Value};
use cuvee_ir::{Line, Refusal};

use crate::kernel::{Maybe, Scalar, Val};

/// A type that can change in a branch or a loop on the device.
///
/// It consists of leaves, which are values on the device, and perhaps of host data that must stay
/// as it is. `#[device]` on a struct implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` lives on the host, so it cannot change in a branch or loop on the device",
    label = "this may change, or differ between threads",
    note = "numbers can, and so can arrays, tuples and `#[device]` structs of them",
    note = "if it is only read here, take away its `mut`; to choose on the host, test a constant or use `match`"
)]
pub trait Carry {
    /// Shows every part to the carrier, always in the same order.
    fn carry(&mut self, carrier: &mut Carrier);
}

/// The leaves of some variables, on their way out of them or back in.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub(super) leaves: Vec<Value>,
    identities: Vec<u64>,
    direction: Direction,
    line: Line,
}

#[derive(Clone, Debug)]
enum Direction {
    Save,
    /// With how many leaves and identities have been passed.
    Restore(usize, usize),
    Scope,
}

impl Carrier {
    /// A carrier that saves what it visits.
    #[track_caller]
    pub fn saving() -> Self {
        let line = build::here();
        Self { leaves: Vec::new(), identities: Vec::new(), direction: Direction::Save, line }
    }

    /// A carrier that makes each leaf [belong](Value::scoped) to the innermost region.
    #[track_caller]
    pub fn scoping() -> Self {
        Self { direction: Direction::Scope, ..Self::saving() }
    }

    /// Saves a variable.
    #[track_caller]
    pub fn of<C: Carry + ?Sized>(variable: &mut C) -> Self {
        let mut this = Self::saving();
        this.visit(variable);
        this
    }

    /// Saves the next variable, or gives it its value back.
    pub fn visit<C: Carry + ?Sized>(&mut self, variable: &mut C) {
        variable.carry(self);
    }

    /// A value on the device, which may be replaced by another of its type.
    pub fn leaf(&mut self, value: &mut Value) {
        match &mut self.direction {
            Direction::Save => self.leaves.push(*value),
            Direction::Scope => *value = build::at_line(self.line, || value.scoped()),
            Direction::Restore(next, _) => {
                *next += 1;
                match self.leaves.get(*next - 1) {
                    Some(&saved) if saved.ty() == value.ty() => *value = saved,
                    _ => self.refuse(),
                }
            }
        }
    }

    /// Host data, such as a length or which buffer is meant. A kernel in which it depends on a
    /// condition on the device is refused.
    pub fn fixed(&mut self, identity: u64) {
        match &mut self.direction {
            Direction::Save => self.identities.push(identity),
            Direction::Scope => {}
            Direction::Restore(_, next) => {
                *next += 1;
                if self.identities.get(*next - 1) != Some(&identity) {
                    self.refuse();
                }
            }
        }
    }

    /// A variable that cannot be given its value back. A kernel in which it changes is refused.
    pub(crate) fn unchanging(&mut self, variable: &mut impl Carry) {
        let mut saved = Self { line: self.line, ..Self::saving() };
        saved.visit(variable);
        let leaves = saved.leaves.iter().map(|leaf| leaf.id().index() as u64);
        leaves.chain(saved.identities).for_each(|identity| self.fixed(identity));
    }

    /// The leaves that it has saved.
    pub(crate) fn leaves(&self) -> &[Value] {
        &self.leaves
    }

    /// A carrier that puts these leaves where the saved ones came from.
    pub(crate) fn restoring(&self, leaves: Vec<Value>) -> Self {
        let (identities, direction) = (self.identities.clone(), Direction::Restore(0, 0));
        Self { leaves, identities, direction, line: self.line }
    }

    /// The leaves of `other`, which can stand in for these. If they cannot, that is refused.
    pub(crate) fn matching(&self, other: Self) -> Vec<Value> {
        let ty = |leaf: &Value| leaf.ty();
        let is_alike = self.leaves.iter().map(ty).eq(other.leaves.iter().map(ty));
        if is_alike && self.identities == other.identities {
            return other.leaves;
        }
        other.refuse();
        self.leaves.iter().map(|leaf| build::from_bits(leaf.ty(), 0)).collect()
    }

    fn refuse(&self) {
        let refusal = Refusal::new(
            "something that only the host knows depends on a branch or loop on the device",
            "Which buffer or variable is meant, the length of a Vec and whether an Option is Some \
             must be the same for all threads. Choose between the numbers in them, and use a `Maybe` \
             for an Option that differs. In a closure, change what it captures by `=`, and not by a call.",
        );
        build::refuse(refusal.at(self.line, "it differs between the ways through this"));
    }
}

impl<T: Scalar> Carry for Val<T> {
    fn carry(&mut self, carrier: &mut Carrier) {
        let mut value = self.value();
        carrier.leaf(&mut value);
        *self = Self::from_value(value);
    }
}

impl<V: Carry> Carry for Maybe<V> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.is_some.carry(carrier);
        self.value.carry(carrier);
    }
}

impl<C: Carry, const N: usize> Carry for [C; N] {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.iter_mut().for_each(|element| element.carry(carrier));
    }
}

impl<C: Carry> Carry for [C] {
    fn carry(&mut self, carrier: &mut Carrier) {
        carrier.fixed(self.len() as u64);
        self.iter_mut().for_each(|element| element.carry(carrier));
    }
}

impl<C: Carry> Carry for Vec<C> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.as_mut_slice().carry(carrier);
    }
}

impl<C: Carry> Carry for Option<C> {
    fn carry(&mut self, carrier: &mut Carrier) {
        self.as_mut_slice().carry(carrier);
    }
}

/// It must go on pointing to the same place.
impl<T: ?Sized> Carry for &T {
    fn carry(&mut self, carrier: &mut Carrier) {
        carrier.fixed(ptr::from_ref(*self).addr() as u64);
        carrier.fixed(size_of_val(*self) as u64);
    }
}

/// It must go on pointing to the same place, whose value may change.
impl<C: Carry + ?Sized> Carry for &mut C {
    fn carry(&mut self, carrier: &mut Carrier) {
        carrier.visit(&mut &**self);
        (**self).carry(carrier);
    }
}

macro_rules! tuples {
    ($(($($part:ident $number:tt)*))*) => {$(
        impl<$($part: Carry),*> Carry for ($($part,)*) {
            fn carry(&mut self, _carrier: &mut Carrier) {
                $(self.$number.carry(_carrier);)*
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
}
