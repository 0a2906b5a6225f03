//! Long chains of reactions that do end, and the limits on those that do not.

use crate::support::*;

/// Whom a blast goes on to.
#[derive(Clone, PartialEq, Serialize, Deserialize, Replicate)]
struct Next(ActorId);

impl Component for Next {
    const NAME: &str = "Next";
}

const BLAST: EffectId = EffectId::new("Blast");

struct Spread;

impl Execution for Spread {
    const NAME: &str = "Spread";

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        cx.add(Vitals::MANA, 1.0)?;
        if let Ok(&Next(next)) = cx.target().component() {
            cx.apply(BLAST, next);
        }
        Ok(())
    }
}

/// A world with a line of actors, each of which points to the one after it.
fn line(schema: SchemaBuilder, length: usize) -> (World, Vec<ActorId>) {
    let blast = Effect::instant().execute::<Spread>();
    let mut w = World::new(
        schema
            .component::<Next>()
            .effect(BLAST, blast)
            .build()
            .unwrap(),
    );
    let actors =
        Vec::from_iter((0..length).map(|_| w.spawn().with(Vitals::default()).id().unwrap()));
    for pair in actors.windows(2) {
        w.insert_component(pair[0], Next(pair[1])).unwrap();
    }
    (w, actors)
}

fn blasts(w: &World, actors: &[ActorId]) -> f32 {
    actors
        .iter()
        .map(|&actor| w.value(actor, Vitals::MANA).unwrap() - 90.0)
        .sum()
}

#[test]
fn two_chains_cross_the_same_thousands_of_actors() -> Outcome {
    let (mut w, actors) = line(schema(), 5000);
    let twice = Effect::instant().on_apply(BLAST).on_apply(BLAST);
    w.apply(Spec::define("Twice", twice), actors[0])?;
    assert_eq!(blasts(&w, &actors), 10_000.0);
    Ok(())
}

#[test]
fn a_chain_that_runs_on_one_actor_and_changes_a_new_one_each_time_completes() -> Outcome {
    ability!(#[gas(trigger(event = tag::EVENT_HIT))] Leap {
        fn activate(cx) {
            let victim = cx.target().actors().next().unwrap();
            if let Ok(&Next(next)) = cx.actor(victim)?.component() {
                cx.send_event(cx.owner_id(), GameplayEvent::new(tag::EVENT_HIT).with_target(next))?;
            }
            cx.apply(WOUND, victim)?;
        }
    });
    let (mut w, actors) = line(schema().ability::<Leap>(), 3000);
    let hero = w.spawn().grant::<Leap>().id()?;
    w.send_event(
        hero,
        GameplayEvent::new(tag::EVENT_HIT).with_target(actors[0]),
    )?;
    assert!(
        actors
            .iter()
            .all(|&actor| w.value(actor, Vitals::HEALTH) == Ok(90.0))
    );
    Ok(())
}

#[test]
fn a_ring_stops_at_the_set_depth_after_its_first_round() -> Outcome {
    for (schema, depth) in [(schema(), 64), (schema().max_reaction_depth(500), 500)] {
        let (mut w, actors) = line(schema, 100);
        w.insert_component(actors[99], Next(actors[0]))?;
        assert_is!(w.apply(BLAST, actors[0]), Err(Error::Cascade { chain, .. }) if chain.len() == depth + 1);
        // The call itself, 98 reactions, and then a full depth from the one that reaches the last new actor.
        assert_eq!(blasts(&w, &actors), (1 + 98 + depth) as f32);
    }
    Ok(())
}

#[test]
fn the_total_limit_stops_even_a_chain_of_new_actors() {
    let (mut w, actors) = line(schema().max_reactions(200), 300);
    assert_is!(w.apply(BLAST, actors[0]), Err(Error::Cascade { .. }));
    assert_eq!(blasts(&w, &actors), 1.0 + 2.0 + 200.0);
}

#[test]
fn a_high_depth_does_not_let_hooks_overflow_the_stack() -> Outcome {
    #[derive(AttributeSet)]
    struct Echo {
        #[gas(after_change = again)]
        count: f32,
    }
    fn again(cx: &mut HookCx<Echo>, _: f32) -> Outcome {
        cx.add_base(Echo::COUNT, 1.0).map(drop)
    }
    let (mut w, hero, _) = begin(schema().set::<Echo>().max_reaction_depth(10_000), &[]);
    w.add_set(hero, Echo::default())?;
    assert_is!(w.set_base(hero, Echo::COUNT, 1.0), Err(Error::Cascade { chain, .. }) if chain.len() == 65);
    Ok(())
}

#[test]
fn the_limits_are_checked_and_are_part_of_the_schemas_hash() {
    let error = schema()
        .max_reaction_depth(0)
        .max_reactions(u32::MAX)
        .build()
        .unwrap_err();
    assert_eq!(error.to_string().matches("is outside 1 to").count(), 2);
    let hash = |schema: SchemaBuilder| schema.build().unwrap().hash();
    assert_ne!(hash(schema()), hash(schema().max_reactions(10)));
}
