use crate::algorithm::call::Call;
use crate::algorithm::results::unequal_lengths;
use crate::algorithm::trace::Hole;
use crate::algorithm::{Val, leaves, val};
use crate::kernel::raw::Type;

/// The number of items in a chain that is being traced.
#[derive(Clone, Copy, Debug)]
pub struct Length {
    /// The most that there can be.
    pub(crate) most: usize,
    /// How many there are, unless that is `most`. It is never more.
    pub(crate) on_device: Option<Val<usize>>,
    pub(crate) is_endless: bool,
}

impl Length {
    /// That of a chain which never ends.
    pub(crate) const ENDLESS: Self = Self { is_endless: true, ..Self::known(usize::MAX) };

    pub(crate) const fn known(len: usize) -> Self {
        Self::new(len, None)
    }

    pub(crate) const fn new(most: usize, on_device: Option<Val<usize>>) -> Self {
        Self { most, on_device, is_endless: false }
    }

    pub(crate) fn val(self) -> Val<usize> {
        self.on_device.unwrap_or_else(|| val(self.most))
    }

    /// The same length, unless the chain never ends, which is an error.
    pub(crate) fn finite(self, call: &mut Call<'_>) -> Self {
        if self.is_endless {
            call.fail(Call::NEVER_ENDS);
            return Self::known(0);
        }
        self
    }

    /// The length of two chains together.
    pub(crate) fn plus(self, other: Self) -> Self {
        let on_device = self.on_device.or(other.on_device).map(|_| self.val() + other.val());
        Self::new(self.most.saturating_add(other.most), on_device)
    }

    /// The length of two chains that are zipped. If theirs differ, that is an error.
    pub(crate) fn agreeing(self, other: Self, call: &mut Call<'_>) -> Self {
        if self.is_endless || other.is_endless {
            return if self.is_endless { other } else { self };
        }
        let on_device = self.on_device.or(other.on_device).map(|_| {
            let (a, b) = (self.val(), other.val());
            Hole::Equal.leave(Type::Bool, &leaves((a, b)));
            a.eq(b).select(a, Val::default())
        });
        if on_device.is_none() && self.most != other.most {
            call.fail_with(unequal_lengths(call.operation, self.most as u64, other.most as u64));
        }
        Self::new(self.most.min(other.most), on_device)
    }
}
