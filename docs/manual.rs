//! The pages whose code blocks are whole programs.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("writing-kernels.md")]
struct WritingKernels;

#[doc = include_str!("kernel-language.md")]
struct KernelLanguage;

#[doc = include_str!("tiles.md")]
struct Tiles;

#[doc = include_str!("matmul.md")]
struct Matmul;
