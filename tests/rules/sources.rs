//! Questions about an effect's source are answered rightly, or fail.

use crate::support::*;

/// Scores 1, and 10 more if the source was burning. Only `Ask<true>` declares that it asks.
struct Ask<const DECLARED: bool>;

impl<const DECLARED: bool> Execution for Ask<DECLARED> {
    const NAME: &str = if DECLARED { "Declared" } else { "Undeclared" };
    const SOURCE_TAGS: &[Tag] = if DECLARED { &[tag::STATE_BURNING] } else { &[] };

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        cx.add(Stats::SCORE, 1.0)?;
        if cx.source_had(tag::STATE_BURNING) {
            cx.add(Stats::SCORE, 10.0)?;
        }
        Ok(())
    }
}

#[test]
fn an_undeclared_source_tag_fails_the_application_and_is_named() {
    let mut g = game([Effect::instant().execute::<Ask<false>>()]);
    g.world.add_tag(g.orc, tag::STATE_BURNING).unwrap();
    let error = g.rejects(g.by_orc(A)).to_string();
    assert!(
        error.contains("`State.Burning`, which `SOURCE_TAGS`"),
        "{error}"
    );
}

/// Applies `A` from an orc who is gone by then, and gives the hero's score and the failures.
fn from_the_grave(first: Effect, second: Effect, burning: bool) -> (f32, Vec<Error>) {
    let mut g = game([first, second]);
    if burning {
        g.world.add_tag(g.orc, tag::STATE_BURNING).unwrap();
    }
    let spec = g.capture(g.by_orc(A)).unwrap();
    g.world.despawn(g.orc).unwrap();
    g.hit(spec);
    (g.current(Stats::SCORE), g.failures())
}

#[test]
fn what_no_effect_recorded_of_a_source_that_is_gone_fails() {
    let conditional =
        Modifier::new(Stats::SCORE, ModifierOp::Add, 1.0).if_source(tag::STATE_BURNING);
    for second in [
        Effect::instant().execute::<Ask<true>>(),
        Effect::instant().modifier(conditional),
        Effect::instant().add(Stats::SCORE, Capture::source(Stats::POWER)),
    ] {
        let (score, failures) = from_the_grave(Effect::instant().on_apply(B), second, true);
        assert_eq!(score, 0.0);
        assert_matches!(&failures[..], [error] if error.to_string().contains("source that is not there"));
    }
}

#[test]
fn a_linked_effect_and_one_that_an_execution_applies_know_what_their_cause_recorded() {
    struct Relay;

    impl Execution for Relay {
        const NAME: &str = "Relay";

        fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
            cx.apply(B, cx.target().id());
            Ok(())
        }
    }

    let asking = || Effect::instant().execute::<Ask<true>>();
    for (burning, score) in [(false, 2.0), (true, 22.0)] {
        for first in [asking().on_apply(B), asking().execute::<Relay>()] {
            assert_eq!(from_the_grave(first, asking(), burning), (score, vec![]));
        }
    }
}
