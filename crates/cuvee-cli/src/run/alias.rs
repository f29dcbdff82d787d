//! Writes a shared library that has a name and a symbol version, and takes its symbols from another.
//!
//! Programs ask for the runtime's symbols in the version `libcudart.so.13`, and the loader warns
//! about a library that defines no versions. Rust cannot make a library that does, as it gives the
//! linker a version script of its own. But the loader only checks that the named library defines the
//! version, and then takes the symbols from wherever it finds them.

use std::path::Path;

const HEADER_BYTES: u64 = 64;
const SEGMENT_BYTES: u64 = 56;
const SEGMENTS: u64 = 3;

/// Little-endian fields, each given with its size in bytes.
fn fields(values: &[(u64, usize)]) -> Vec<u8> {
    values.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
}

/// The hash that ELF stores with a version's name.
fn elf_hash(name: &str) -> u64 {
    name.bytes().fold(0, |hash, byte| {
        let hash = (hash << 4) + u64::from(byte);
        (hash ^ (hash & 0xf000_0000) >> 24) & 0x0fff_ffff
    })
}

/// A library of this name and version that needs `target`, whose bytes say which machine it is for.
pub fn alias(name: &str, target: &Path, target_bytes: &[u8]) -> Vec<u8> {
    const DT_NEEDED: u64 = 1;
    const DT_HASH: u64 = 4;
    const DT_STRTAB: u64 = 5;
    const DT_SYMTAB: u64 = 6;
    const DT_STRSZ: u64 = 10;
    const DT_SYMENT: u64 = 11;
    const DT_SONAME: u64 = 14;
    const DT_VERSYM: u64 = 0x6fff_fff0;
    const DT_FLAGS_1: u64 = 0x6fff_fffb;
    const DF_1_NODELETE: u64 = 8;
    const DT_VERDEF: u64 = 0x6fff_fffc;
    const DT_VERDEFNUM: u64 = 0x6fff_fffd;
    const SYMBOL_BYTES: usize = 24;

    // The file is loaded whole at address 0, so an offset is also an address.
    let mut file = vec![0; (HEADER_BYTES + SEGMENTS * SEGMENT_BYTES) as usize];
    let mut append = |part: &[u8]| {
        file.resize(file.len().next_multiple_of(8), 0);
        file.extend(part);
        (file.len() - part.len()) as u64
    };
    let strings =
        [b"\0", name.as_bytes(), b"\0", target.as_os_str().as_encoded_bytes(), b"\0"].concat();
    let (name_at, target_at) = (1, name.len() as u64 + 2);
    // A version's record, then that of its name. The first version is the file's own.
    let version = |is_base, index, next| {
        let record =
            [(1, 2), (is_base, 2), (index, 2), (1, 2), (elf_hash(name), 4), (20, 4), (next, 4)];
        [fields(&record), fields(&[(name_at, 4), (0, 4)])].concat()
    };
    let entries = [
        (DT_NEEDED, target_at),
        (DT_SONAME, name_at),
        // The target keeps its state for the life of the process, also after `dlclose`.
        (DT_FLAGS_1, DF_1_NODELETE),
        (DT_STRTAB, append(&strings)),
        (DT_STRSZ, strings.len() as u64),
        // The tables hold only the null symbol, in one empty bucket.
        (DT_SYMTAB, append(&[0; SYMBOL_BYTES])),
        (DT_SYMENT, SYMBOL_BYTES as u64),
        (DT_HASH, append(&fields(&[(1, 4), (1, 4), (0, 4), (0, 4)]))),
        (DT_VERSYM, append(&[0; 2])),
        (DT_VERDEF, append(&[version(1, 1, 28), version(0, 2, 0)].concat())),
        (DT_VERDEFNUM, 2),
        (0, 0),
    ];
    let dynamic = entries.map(|(tag, value)| fields(&[(tag, 8), (value, 8)])).concat();
    let dynamic_at = append(&dynamic);

    let segment = |kind: u32, start, len: usize, align| {
        let (flags, len) = (libc::PF_R | libc::PF_W, len as u64);
        fields(&[
            (kind.into(), 4),
            (flags.into(), 4),
            (start, 8),
            (start, 8),
            (start, 8),
            (len, 8),
            (len, 8),
            (align, 8),
        ])
    };
    let headers = [
        // The identification, the type, the machine and the format's version are the target's.
        target_bytes[..24].to_vec(),
        fields(&[(0, 8), (HEADER_BYTES, 8), (0, 8), (0, 4), (HEADER_BYTES, 2)]),
        fields(&[(SEGMENT_BYTES, 2), (SEGMENTS, 2), (0, 2), (0, 2), (0, 2)]),
        segment(libc::PT_LOAD, 0, file.len(), 1 << 16),
        segment(libc::PT_DYNAMIC, dynamic_at, dynamic.len(), 8),
        segment(libc::PT_GNU_STACK, 0, 0, 16),
    ]
    .concat();
    file[..headers.len()].copy_from_slice(&headers);
    file
}
