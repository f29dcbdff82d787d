//! Copying with non-temporal stores.

/// Copies without bringing the destination into the cache.
///
/// # Safety
///
/// As for `copy_nonoverlapping`.
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, len: usize) {
    const LINE: usize = 64;
    let head = to.align_offset(LINE).min(len);
    let tail = head + (len - head) / LINE * LINE;
    // SAFETY: the three parts make up the caller's range, and the middle one is whole, aligned lines.
    // SSE2 is part of x86-64, and the fence ends the stores. As assembly the loop is also quick in
    // a debug build.
    unsafe {
        from.copy_to_nonoverlapping(to, head);
        std::arch::asm!(
            "jmp 3f",
            "2:",
            "movdqu {a}, [{from} + {at}]",
            "movdqu {b}, [{from} + {at} + 16]",
            "movdqu {c}, [{from} + {at} + 32]",
            "movdqu {d}, [{from} + {at} + 48]",
            "movntdq [{to} + {at}], {a}",
            "movntdq [{to} + {at} + 16], {b}",
            "movntdq [{to} + {at} + 32], {c}",
            "movntdq [{to} + {at} + 48], {d}",
            "add {at}, 64",
            "3:",
            "cmp {at}, {tail}",
            "jb 2b",
            "sfence",
            from = in(reg) from,
            to = in(reg) to,
            tail = in(reg) tail,
            at = inout(reg) head => _,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
        from.add(tail).copy_to_nonoverlapping(to.add(tail), len - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use std::ptr::copy_nonoverlapping as copy_past_cache;
