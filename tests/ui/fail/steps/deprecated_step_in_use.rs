#![forbid(deprecated)]

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Cast;

#[ability_steps]
impl Cast {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_delay(ticks(1.0)).then(Self::FINISH);
        Ok(())
    }

    #[deprecated = "kept for old saves"]
    fn finish(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
