//! Types and entry points of the CUDA driver, loaded at run time.
