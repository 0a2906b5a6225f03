//! A cookbook of common mechanics, each with its test.
