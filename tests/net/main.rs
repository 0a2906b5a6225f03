//! The rules of replication and prediction, in virtual time.
