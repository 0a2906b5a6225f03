//! Bundles, payments and spawns that fail part of the way.

use crate::support::*;

const KIT: BundleId = BundleId::new("Kit");
const FIRST: EffectId = EffectId::new("First");
const LINK: EffectId = EffectId::new("Link");

lasting!(Gift);

#[test]
fn a_bundle_that_fails_leaves_all_as_it_was() -> Outcome {
    let kept = EffectGrant::new(Gift::ID).on_removal(OnRemoval::Keep);
    let firsts = [
        Effect::infinite().displaces(LINK.into()),
        Effect::timed(secs(9.0)).stacking(Stacking::by_target(3)),
        Effect::infinite().grants_ability(kept),
    ];
    for first in firsts {
        let link =
            Effect::timed(ticks(9.0)).add(Vitals::SPEED, Capture::source(Vitals::MANA).live());
        let broken = Spec::new(HASTE).with_level(f32::NAN);
        let schema = schema()
            .ability::<Gift>()
            .effect(FIRST, first)
            .effect(LINK, link)
            .bundle(KIT, Bundle::new().effect(FIRST).effect(broken));
        let (mut w, hero, foe) = duel!(@ schema =>);
        w.apply(FIRST, hero)?;
        w.apply(Spec::new(LINK).with_source(foe), hero)?;
        run(&mut w, 4);
        story(&mut w);
        let before = (w.state_hash(), w.actor(hero)?.to_string());
        assert_is!(w.grant_bundle(hero, KIT), Err(Error::NotFinite { .. }));
        assert_eq!((w.state_hash(), w.actor(hero)?.to_string()), before);
        assert_eq!(story(&mut w), NOTHING);

        // What was put back still follows its source, and ends on time.
        w.set_base(foe, Vitals::MANA, 1.0)?;
        assert_eq!(w.value(hero, Vitals::SPEED)?, 6.0);
        run(&mut w, 5);
        assert_eq!(w.value(hero, Vitals::SPEED)?, 5.0);
    }
    Ok(())
}

#[test]
fn a_bundle_takes_away_only_the_stacks_that_it_added() -> Outcome {
    let schema = schema()
        .effect(FIRST, Effect::infinite().stacking(Stacking::by_target(1)))
        .bundle(KIT, Bundle::new().effect(FIRST));
    let (mut w, hero, _) = duel!(@ schema =>);
    w.apply(FIRST, hero)?;
    w.grant_bundle(hero, KIT)?;
    w.revoke_bundle(hero, KIT)?;
    assert_eq!(w.actor(hero)?.stacks(FIRST), 1);
    Ok(())
}

#[test]
fn a_payment_that_fails_puts_back_what_it_displaced() -> Outcome {
    instant!(
        #[gas(cost_effect = FIRST, custom_cost(crate::costs::Jam))]
        Dud
    );
    let schema = schema().effect(FIRST, Effect::instant().displaces(HASTE.into()));
    let (mut w, hero, _) = duel!(@ schema => Dud);
    w.apply(HASTE, hero)?;
    assert_eq!(w.activate::<Dud>(hero), Err(Error::custom("jammed")));
    assert_eq!(
        (w.actor(hero)?.stacks(HASTE), w.value(hero, Vitals::SPEED)?),
        (1, 6.0)
    );
    Ok(())
}

#[test]
fn a_spawn_that_sets_off_too_much_still_gives_its_handle() -> Outcome {
    let (mut w, ..) = duel!(@ schema().effect(LINK, Effect::instant().on_apply(LINK)) =>);
    let actor = w.spawn().effect(LINK).id()?;
    assert!(w.contains(actor));
    let failures = failures(&mut w);
    assert_is!(failures.as_slice(), [Error::Cascade { .. }]);
    Ok(())
}

#[test]
fn a_full_stack_that_two_bundles_give_goes_with_the_last() -> Outcome {
    use Overflow::{Allow, Deny};
    for (limit, each, overflow) in [(1, 1, Allow), (3, 3, Allow), (3, 2, Allow), (1, 1, Deny)] {
        let ring = || Bundle::new().effect(Spec::new(FIRST).with_stacks(each));
        let stacking = Stacking::by_target(limit).overflow(overflow);
        let schema = schema().effect(FIRST, Effect::infinite().stacking(stacking));
        let other = BundleId::new("Other");
        let (mut w, hero, _) = duel!(@ schema.bundle(KIT, ring()).bundle(other, ring()) =>);
        w.grant_bundle(hero, KIT)?;
        w.grant_bundle(hero, other)?;
        for (bundle, left) in [(KIT, each), (other, 0)] {
            w.revoke_bundle(hero, bundle)?;
            assert_eq!(w.actor(hero)?.stacks(FIRST), left);
        }
    }
    Ok(())
}
