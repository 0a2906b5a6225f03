//! Uses every macro from edition 2021, with gas-core under another name.
