//! Saving, loading, hashing and determinism.
