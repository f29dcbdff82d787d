//! Copying with non-temporal stores.

/// Copies without bringing the destination into the cache.
///
/// # Safety
///
/// As for `copy_nonoverlapping`.
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, len: usize) {
    const LINE: usize = 64;
    // The processor fetches ahead in each page that it reads, so four at once are a third quicker.
    const LANES: usize = 4;
    let head = to.align_offset(LINE).min(len);
    let lane = (len - head) / (LANES * LINE) * LINE;
    let tail = head + LANES * lane;
    // SAFETY: the three parts make up the caller's range, and the middle one is lanes of whole,
    // aligned lines. SSE2 is part of x86-64, and the fence ends the stores. As assembly the loop is
    // also quick in a debug build.
    unsafe {
        from.copy_to_nonoverlapping(to, head);
        std::arch::asm!(
            "jmp 3f",
            "2:",
            "mov {at}, {first}",
            ".rept {lanes}",
            "movdqu {a}, [{from} + {at}]",
            "movdqu {b}, [{from} + {at} + 16]",
            "movdqu {c}, [{from} + {at} + 32]",
            "movdqu {d}, [{from} + {at} + 48]",
            "movntdq [{to} + {at}], {a}",
            "movntdq [{to} + {at} + 16], {b}",
            "movntdq [{to} + {at} + 32], {c}",
            "movntdq [{to} + {at} + 48], {d}",
            "add {at}, {lane}",
            ".endr",
            "add {first}, 64",
            "3:",
            "cmp {first}, {lane}",
            "jb 2b",
            "sfence",
            lanes = const LANES,
            from = in(reg) from.add(head),
            to = in(reg) to.add(head),
            lane = in(reg) lane,
            first = inout(reg) 0_usize => _,
            at = out(reg) _,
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
