//! Misuse of the macros fails to compile, and unusual but valid use compiles.
