//! Diminishing returns: each stun is half the last, the fourth fails, and a quiet spell resets it.

use gas_core::prelude::*;

tags! { mod tag { State.Stunned } }

const STUN: EffectId = EffectId::new("Stun");
/// A stack for each recent stun.
const HARDENED: EffectId = EffectId::new("Hardened");

struct Diminish;

impl Interceptor for Diminish {
    const NAME: &str = "Diminish";

    fn intercept(cx: &mut InterceptCx) -> Result<(), Refusal> {
        if cx.incoming().effect_has_tag(tag::STATE_STUNNED) {
            match cx.interceptor().stacks() {
                1 => cx.scale_duration(0.5),
                2 => cx.scale_duration(0.25),
                _ => return Err(cx.immune()),
            }
        }
        Ok(())
    }
}

/// The seconds until the target's last stun ends.
struct StunLeft;

impl CustomMagnitude for StunLeft {
    const NAME: &str = "StunLeft";

    fn calculate(cx: &CalcCx) -> Result<f32, Error> {
        let stuns = cx.target().find_effects(tag::STATE_STUNNED);
        Ok(stuns
            .filter_map(|stun| stun.remaining())
            .max()
            .map_or(0.0, Interval::secs))
    }
}

fn schema() -> SchemaBuilder {
    // A stun that is refused applies nothing, so it does not extend the window.
    let stun = Effect::timed(secs(2.0))
        .grants([tag::STATE_STUNNED])
        .on_apply(HARDENED);
    let hardened = Effect::timed(Magnitude::custom::<StunLeft>().post_add(15.0).secs())
        .stacking(Stacking::by_target(3))
        .intercept::<Diminish>();
    Schema::builder()
        .tags(tag::ALL)
        .effect(STUN, stun)
        .effect(HARDENED, hardened)
}

mod tests {
    use super::*;
    use crate::stage::*;

    #[test]
    fn stuns_halve_then_fail_until_the_window_resets() -> Outcome {
        let mut scene = Scene::new(schema())?;
        let hero = scene.hero().id()?;
        scene.cast([0, 200, 400, 600, 1329, 1330], hero, STUN, [hero])?;
        for seen in scene.play(1450)?.predicted() {
            let stuns = [(0, 120), (200, 260), (400, 430), (1330, 1450)];
            let edges = stuns.map(|(from, to)| [(from, true), (to, false)]);
            assert_eq!(seen.holds(hero, tag::STATE_STUNNED), edges.as_flattened());
            assert!(matches!(
                seen.refusals(hero)[..],
                [
                    (600, Refusal::Immune { .. }),
                    (1329, Refusal::Immune { .. })
                ]
            ));
        }
        Ok(())
    }
}
