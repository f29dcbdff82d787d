//! The names that PTX defines, whether or not the CPU device runs them.

pub(super) fn is_operation(name: &str) -> bool {
    #[rustfmt::skip]
    const SORTED: &[&str] = &[
        "abs", "activemask", "add", "addc", "alloca", "and", "applypriority", "atom", "bar", "barrier",
        "bfe", "bfi", "bfind", "bmsk", "bra", "brev", "brkpt", "brx", "call", "clusterlaunchcontrol", "clz",
        "cnot", "copysign", "cos", "cp", "createpolicy", "cvt", "cvta", "discard", "div", "dp2a", "dp4a",
        "elect", "ex2", "exit", "fence", "fma", "fns", "getctarank", "griddepcontrol", "isspacep", "istypep",
        "ld", "ldmatrix", "ldu", "lg2", "lop3", "mad", "mad24", "madc", "mapa", "match", "max", "mbarrier",
        "membar", "min", "mma", "mov", "movmatrix", "mul", "mul24", "multimem", "nanosleep", "neg", "nop", "not",
        "or", "pmevent", "popc", "prefetch", "prefetchu", "prmt", "rcp", "red", "redux", "rem", "ret", "rsqrt",
        "sad", "selp", "set", "setmaxnreg", "setp", "shf", "shfl", "shl", "shr", "sin", "slct", "sqrt", "st",
        "stackrestore", "stacksave", "stmatrix", "sub", "subc", "suld", "suq", "sured", "sust", "szext", "tanh",
        "tcgen05", "tensormap", "testp", "tex", "tld4", "trap", "txq", "vabsdiff", "vabsdiff2", "vabsdiff4",
        "vadd", "vadd2", "vadd4", "vavrg2", "vavrg4", "vmad", "vmax", "vmax2", "vmax4", "vmin", "vmin2", "vmin4",
        "vote", "vset", "vset2", "vset4", "vshl", "vshr", "vsub", "vsub2", "vsub4", "wgmma", "wmma", "xor",
    ];
    SORTED.binary_search(&name).is_ok()
}

pub(super) fn is_special_register(name: &str) -> bool {
    const STEMS: &str = "tid ntid laneid warpid nwarpid ctaid nctaid smid nsmid gridid \
        is_explicit_cluster clusterid nclusterid cluster_ctaid cluster_nctaid cluster_ctarank \
        cluster_nctarank lanemask_eq lanemask_le lanemask_lt lanemask_ge lanemask_gt clock clock_hi \
        pm envreg globaltimer globaltimer_lo globaltimer_hi total_smem_size aggr_smem_size \
        dynamic_smem_size current_graph_exec reserved_smem_offset_begin reserved_smem_offset_end \
        reserved_smem_offset_cap reserved_smem_offset_";
    let stem = name
        .strip_prefix('%')
        .and_then(|name| name.split(|c: char| c == '.' || c.is_ascii_digit()).next());
    stem.is_some_and(|stem| STEMS.split(' ').any(|known| known == stem))
}
