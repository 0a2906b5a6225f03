//! A damage pipeline: crit and armour in an execution, then shield, health and death in a hook.

use gas_core::prelude::*;

tags! { mod tag { Data.Damage, State.Dead, Cue.Crit } }

#[derive(AttributeSet)]
struct Combat {
    #[gas(min = 0.0, max = 1.0)]
    crit_chance: f32,
    #[gas(min = 0.0)]
    armour: f32,
    #[gas(min = 0.0)]
    shield: f32,
    #[gas(default = 100.0, min = 0.0)]
    health: f32,
    #[gas(meta, after_execute = take_damage)]
    damage: f32,
}

const HIT: EffectId = EffectId::new("Hit");
const DEAD: EffectId = EffectId::new("Dead");

/// Decides how much damage arrives. A crit doubles it, and 100 armour halves it.
struct Damage;

const CRIT_CHANCE: Capture = Capture::source(Combat::CRIT_CHANCE);
const ARMOUR: Capture = Capture::target(Combat::ARMOUR);

impl Execution for Damage {
    const NAME: &str = "Damage";
    const CAPTURES: &[Capture] = &[CRIT_CHANCE, ARMOUR];

    fn execute(cx: &mut ExecutionCx) -> Result<(), Error> {
        let mut damage = cx.caller_value(tag::DATA_DAMAGE)?;
        if cx.random() < cx.captured(CRIT_CHANCE)? {
            damage *= 2.0;
            cx.fire_cue(tag::CUE_CRIT)?;
        }
        cx.add(
            Combat::DAMAGE,
            damage * 100.0 / (100.0 + cx.captured(ARMOUR)?),
        )?;
        Ok(())
    }
}

/// Decides what damage does, whichever effect it came from.
fn take_damage(cx: &mut HookCx<Combat>, damage: f32) -> Result<(), Error> {
    let absorbed = -cx.add_base(Combat::SHIELD, -damage)?;
    cx.add_base(Combat::HEALTH, absorbed - damage)?;
    if cx.set().health() == 0.0 {
        cx.apply(DEAD, cx.target().id());
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let hit = Effect::instant()
        .execute::<Damage>()
        .requires(TagQuery::none([tag::STATE_DEAD]));
    let schema = Schema::builder()
        .tags(tag::ALL)
        .set::<Combat>()
        .effect(HIT, hit)
        .effect(DEAD, Effect::infinite().grants([tag::STATE_DEAD]))
        .build()?;
    let mut world = World::new(schema);
    let rogue = world.spawn().with(Combat::default()).id()?;
    let knight = Combat {
        armour: 100.0,
        shield: 30.0,
        ..Combat::default()
    };
    let knight = world.spawn().with(knight).id()?;
    let stab = Spec::new(HIT)
        .with_source(rogue)
        .with_value(tag::DATA_DAMAGE, 80.0);

    // 40 through the armour, then a crit for 80, then one that finds only 10 health left.
    for (crit_chance, expected) in [(0.0, [30.0, 10.0]), (1.0, [0.0, 80.0]), (1.0, [0.0, 10.0])] {
        world.set_base(rogue, Combat::CRIT_CHANCE, crit_chance)?;
        let applied = world.apply(&stab, knight)?;
        let [shield, health] =
            [Combat::SHIELD, Combat::HEALTH].map(|part| applied.change(part).abs());
        println!("the knight loses {shield} shield and {health} health");
        assert_eq!([shield, health], expected);
    }

    assert!(world.has_tag(knight, tag::STATE_DEAD)?);
    assert_eq!(
        world.apply(&stab, knight).err(),
        Some(Refusal::TagRequirement.into())
    );
    println!("the knight is dead");
    Ok(())
}
