//! Each option reaches the rule that it names.

use gas_core::prelude::*;
use gas_core::{AbilityDef, Exclusive, Instancing, NetPolicy, Security, SetId, Trigger};
use serde::{Deserialize, Serialize};

tags! { mod tag { A, B, C, D, E, F, G, H, I, J, K, L } }

const FEE: EffectId = EffectId::new("Fee");
const PAUSE: EffectId = EffectId::new("Pause");

#[derive(AttributeSet)]
#[gas(name = "Saved")]
struct Stats {
    #[gas(default = 50, min = -10, max = most, keep_ratio)]
    health: f32,
    #[gas(default = 100)]
    most: f32,
    #[gas(derived(from(most, Self::HEALTH), with = |most, health| most - health))]
    missing: f32,
    #[gas(before_change = |_, new| new * 2.0, before_base_change = |_, new| new + 1.0)]
    shaped: f32,
    #[gas(meta, before_execute = |_, magnitude| Some(magnitude / 2.0), after_execute = take_damage)]
    damage: f32,
}

fn take_damage(cx: &mut HookCx<Stats>, change: f32) -> Result<(), Error> {
    cx.add_base(Stats::HEALTH, -change).map(drop)
}

#[test]
fn set_options_reach_the_world() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(
        (Stats::ID, Stats::MOST),
        (SetId::new("Saved"), Attribute::new("Saved.most"))
    );
    let strike = Effect::instant().add(Stats::DAMAGE, 60.0);
    let mut world = World::new(
        Schema::builder()
            .set::<Stats>()
            .effect(FEE, strike)
            .build()?,
    );
    let hero = world.spawn().with(Stats::default()).id()?;

    world.set_base(hero, Stats::MOST, 200.0)?;
    world.set_base(hero, Stats::SHAPED, 4.0)?;
    world.apply(FEE, hero)?;
    let stats = world.get::<Stats>(hero)?;
    assert_eq!(
        (stats.shaped_base(), stats.shaped()),
        (4.0 + 1.0, 5.0 * 2.0)
    );
    // Health doubled with its maximum, and then lost half of 60.
    assert_eq!(
        format!("{stats:?}"),
        "Stats { health: 70.0, most: 200.0, missing: 130.0, shaped: 10.0, damage: 0.0 }"
    );

    world.set_base(hero, Stats::HEALTH, -99.0)?;
    assert_eq!(world.get::<Stats>(hero)?.health(), -10.0);
    Ok(())
}

struct Free;

impl Cost for Free {
    const NAME: &'static str = "Free";

    fn check(_: &mut CheckCx<'_>) -> Result<(), Refusal> {
        Ok(())
    }

    fn pay(_: &mut CostCx<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// Checks that some options give the same definition as some builder calls.
macro_rules! assert_defines {
    ([$($options:tt)*], $($calls:tt)*) => {{
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        #[gas($($options)*)]
        struct Derived;

        #[ability_steps]
        impl Derived {
            fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
                cx.end()
            }
        }

        assert_eq!(format!("{:?}", Derived::definition()), format!("{:?}", AbilityDef::new()$($calls)*));
    }};
}

#[test]
fn ability_options_make_the_builder_calls_that_they_name() {
    use tag::{A, B, C, D, E, F, G, H, I, J, K, L};
    assert_defines!(
        [tags(A), owned_tags(B), requires(C), blocked_by(D), blocks(E), cancels(F), cancelled_by(G), tags(L, K)],
        .tags([A, L, K]).owned_tags([B]).requires([C]).blocked_by([D]).blocks([E]).cancels([F]).cancelled_by([G])
    );
    assert_defines!(
        [source_requires(H), source_blocked_by(I), target_requires(J), target_blocked_by(K)],
        .source_requires([H]).source_blocked_by([I]).target_requires([J]).target_blocked_by([K])
    );
    assert_defines!(
        [trigger(event = A, tag_added = B, tag_present = C), trigger(granted, input_held)],
        .trigger(Trigger::Event(A)).trigger(Trigger::TagAdded(B)).trigger(Trigger::TagPresent(C))
            .trigger(Trigger::Granted).trigger(Trigger::InputHeld)
    );
    assert_defines!(
        [cost(Stats::HEALTH = 2, Stats::MOST = 1.0 / 4.0), cost_effect = FEE, cost_effect = PAUSE, custom_cost(Free)],
        .cost(Stats::HEALTH, 2.0).cost(Stats::MOST, 0.25).cost_effect(FEE).cost_effect(PAUSE).custom_cost::<Free>()
    );
    assert_defines!(
        [cooldown = "250ms", cooldown_tag = A, cooldown_effect = PAUSE, charges = 3, input = 7, input_buffer = "8 ticks"],
        .cooldown(secs(0.25)).cooldown_tag(A).cooldown_effect(PAUSE).charges(3).input(7).input_buffer(ticks(8.0))
    );
    assert_defines!(
        [cooldown = ticks(2.0), input_buffer = "1.5s", retriggerable, uncancellable, ignore_client_cancel],
        .cooldown(ticks(2.0)).input_buffer(secs(1.5)).retriggerable().uncancellable().ignore_client_cancel()
    );
    assert_defines!(
        [instancing = stateless, exclusive = blocking, net = server_initiated, security = server_starts],
        .instancing(Instancing::Stateless).exclusive(Exclusive::Blocking)
            .net(NetPolicy::ServerInitiated).security(Security::ServerStarts)
    );
    assert_defines!([montage_control = forbidden], .montage_control(gas_core::MontageControl::Forbidden));
    assert_defines!(
        [instancing = per_activation, exclusive = replaceable, net = local_only],
        .instancing(Instancing::PerActivation).exclusive(Exclusive::Replaceable).net(NetPolicy::LocalOnly)
    );
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(name = "Saved")]
enum Aim {
    #[default]
    Ready,
    Spent,
}

#[ability_steps]
impl Aim {
    fn can_activate(&self, _: &mut CheckCx) -> Result<(), Refusal> {
        if self.is_ready() {
            Ok(())
        } else {
            Err(Refusal::custom("spent"))
        }
    }

    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::FIRE);
        Ok(())
    }

    fn validate_target(&self, _: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal> {
        *target = TargetData::default();
        Ok(())
    }

    #[gas(name = "shoot")]
    fn fire(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        assert_eq!(target, TargetData::default());
        cx.end()
    }

    fn on_end(&mut self, _: &mut AbilityCx<Self>, cancelled: bool) -> AbilityResult {
        if !cancelled {
            *self = Self::spent();
        }
        Ok(())
    }

    #[gas(skip)]
    fn is_ready(&self) -> bool {
        matches!(self, Self::Ready)
    }

    fn spent() -> Self {
        Self::Spent
    }
}

#[test]
fn hooks_are_forwarded_and_only_steps_are_named() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(Aim::ID, AbilityId::new("Saved"));
    assert_eq!(<Aim as gas_core::__private::Steps>::STEPS, ["shoot"]);
    let mut world = World::new(Schema::builder().ability::<Aim>().build()?);
    let hero = world.spawn().grant::<Aim>().id()?;

    let first = world.activate::<Aim>(hero)?;
    world.cancel(first)?;
    world.activate::<Aim>(hero)?;
    world.supply_target(hero, hero)?;
    assert!(
        world
            .activate::<Aim>(hero)
            .unwrap_err()
            .to_string()
            .contains("spent")
    );
    Ok(())
}

#[test]
fn camel_case_parts_become_words() {
    tags! { mod tag { UI.HUDElement, Boss2Fight.on_fire, CHOSEN = Other.Name, "Plain.Text" } }
    let constants = [
        tag::UI_HUD_ELEMENT,
        tag::BOSS2_FIGHT_ON_FIRE,
        tag::CHOSEN,
        tag::PLAIN_TEXT,
    ];
    assert_eq!(
        constants,
        [
            "UI.HUDElement",
            "Boss2Fight.on_fire",
            "Other.Name",
            "Plain.Text"
        ]
        .map(Tag::new)
    );
}
