/// Lets a struct take part in kernels and algorithms, and declares the struct that they see in its place.
///
/// List every field, in the order of memory. Fields may be numbers, arrays or other traceable
/// structs. A missing, misplaced or mistyped field does not compile.
///
/// ```
/// use bytemuck::{Pod, Zeroable};
/// use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
///
/// #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
/// #[repr(C)]
/// struct Span { low: f32, high: f32 }
///
/// cuvee::traceable!(Span as SpanVal { low: f32, high: f32 });
///
/// let stream = Device::new(0)?.new_stream()?;
/// let spans = [Span { low: 1.0, high: 2.0 }, Span { low: -1.0, high: 0.5 }];
/// let hull = DeviceBuffer::from_slice(&stream, &spans)?
///     .iter()
///     .reduce(&stream, |a, b| SpanVal { low: a.low.min(b.low), high: a.high.max(b.high) })?;
/// assert_eq!(hull, Some(Span { low: -1.0, high: 2.0 }));
/// # Ok::<(), cuvee::Error>(())
/// ```
///
/// A public struct needs a public stand-in: `traceable!(Span as pub SpanVal { .. })`.
///
/// ```compile_fail,E0080
/// # #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Span { low: f32, high: f32 }
/// cuvee::traceable!(Span as SpanVal { high: f32, low: f32 });
/// ```
#[macro_export]
macro_rules! traceable {
    ($host:ty as $visibility:vis $val:ident { $($field:ident: $ty:ty),* $(,)? }) => {
        #[doc = concat!("What device code sees in place of `", stringify!($host), "`.")]
        #[derive(Clone, Copy)]
        $visibility struct $val {
            $(
                #[doc = concat!("The symbolic `", stringify!($field), "`.")]
                pub $field: <$ty as $crate::kernel::Traceable>::Val,
            )*
        }

        const _: () = {
            // The caller's own names must neither hide these nor be hidden by them.
            use $crate::kernel::macro_support as __cuvee;

            let mut offset = 0;
            $(
                ::core::assert!(
                    ::core::mem::offset_of!($host, $field) == offset,
                    concat!("`", stringify!($field), "` is not listed in the order of memory"),
                );
                offset += __cuvee::pod_size::<$ty>();
            )*
            ::core::assert!(offset == __cuvee::pod_size::<$host>(), "fields are missing");

            // SAFETY: the assertions above hold the fields to the whole struct, in order.
            unsafe impl __cuvee::Traceable for $host {
                type Val = $val;

                fn from_fields(next: &mut dyn FnMut(__cuvee::Type) -> u64) -> Self {
                    Self { $($field: <$ty as __cuvee::Traceable>::from_fields(next),)* }
                }

                fn for_each_field(self, visit: &mut dyn FnMut(__cuvee::Type, u64)) {
                    $(<$ty as __cuvee::Traceable>::for_each_field(self.$field, visit);)*
                }
            }

            impl __cuvee::Carry for $val {
                fn carry(&mut self, carrier: &mut __cuvee::Carrier) {
                    $(carrier.visit(&mut self.$field);)*
                }
            }

            // SAFETY: the leaves come from the same list as the fields.
            unsafe impl __cuvee::Symbolic for $val {
                type Host = $host;

                fn from_leaves(next: &mut dyn FnMut(__cuvee::Type) -> __cuvee::Value) -> Self {
                    Self { $($field: __cuvee::Symbolic::from_leaves(next),)* }
                }

                fn for_each_leaf(self, visit: &mut dyn FnMut(__cuvee::Value)) {
                    $(__cuvee::Symbolic::for_each_leaf(self.$field, visit);)*
                }
            }
        };
    };
}

/// What the expansion of `traceable!` names.
pub mod macro_support {
    pub use cuvee_ir::Type;
    pub use cuvee_ir::build::Value;

    pub use crate::kernel::{Carrier, Carry, Symbolic, Traceable};

    /// The size of a type, which must be `Pod`.
    pub const fn pod_size<T: bytemuck::Pod>() -> usize {
        size_of::<T>()
    }
}
