#![cfg(target_os = "linux")]

use crate::{arena, assert_refuses};

#[test]
fn with_no_display_it_says_so() {
    assert_refuses(&mut arena("play"), "needs a display");
    assert_refuses(
        arena("play").env("DISPLAY", "not a display"),
        "needs a display",
    );
}
