use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

static LOCK: std::sync::Mutex<u8> = std::sync::Mutex::new(0);

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let _guard = LOCK.lock().unwrap();
        cx.wait_delay(secs(1.0)).await;
        Ok(())
    }
}

fn main() {}
