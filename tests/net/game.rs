//! A small game with one of everything that the network treats differently.

mod abilities;
mod engine;

pub(crate) use abilities::*;
pub(crate) use engine::*;

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! {
    pub(crate) mod tag {
        State.Stunned, State.Casting, State.Warded, State.Hasted,
        Cue.Shot, Cue.Fire, Cue.Glow, Cue.Charge,
        Event.News, Event.Taunt, Event.Parry, Event.Impact,
    }
}

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(default = 100, min = 0, replicate, rep_notify = on_health)]
    pub(crate) health: f32,
    #[gas(default = 100, min = 0, replicate = owner)]
    pub(crate) mana: f32,
    #[gas(default = 100, replicate)]
    pub(crate) speed: f32,
    #[gas(replicate, rep_notify = on_armour, notify = always)]
    pub(crate) armour: f32,
    /// Abilities count what they do here.
    #[gas(replicate)]
    pub(crate) shots: f32,
    #[gas(replicate = others)]
    pub(crate) threat: f32,
    #[gas(default = 7)]
    pub(crate) secret: f32,
}

// A world that is ticked without its engine has no one to tell.
fn on_health(cx: &mut NotifyCx<Vitals>, old: f32) {
    let (new, stunned) = (cx.set().health(), cx.actor().has_tag(tag::STATE_STUNNED));
    _ = cx.ask(Notified::Health { old, new, stunned });
}

fn on_armour(cx: &mut NotifyCx<Vitals>, old: f32) {
    _ = cx.ask(Notified::Armour {
        old,
        new: cx.set().armour(),
    });
}

#[derive(Clone, Debug, PartialEq, Replicate, Serialize, Deserialize)]
pub(crate) struct Item {
    pub(crate) name: String,
    pub(crate) count: u32,
}

pub(crate) type Inventory = FastArray<Item>;

impl ArrayItem for Item {
    const NAME: &str = "inventory";

    fn on_remove(&self, cx: &mut NotifyCx<'_>, id: ItemId) {
        _ = cx.ask(Callback::Removed(id, self.clone()));
    }

    fn on_add(&self, cx: &mut NotifyCx<'_>, id: ItemId) {
        _ = cx.ask(Callback::Added(id, self.clone()));
    }

    fn on_change(&self, cx: &mut NotifyCx<'_>, id: ItemId, old: &Self) {
        _ = cx.ask(Callback::Changed(id, old.clone(), self.clone()));
    }
}

pub(crate) fn hoard(items: usize) -> Inventory {
    (0..items)
        .map(|number| Item {
            name: format!("item {number}"),
            count: 1,
        })
        .collect()
}

#[derive(Clone, Debug, PartialEq, Replicate, Serialize, Deserialize)]
pub(crate) struct Quiver {
    pub(crate) bolts: u32,
}

impl Component for Quiver {
    const NAME: &str = "quiver";
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Note(pub(crate) String);

impl Payload for Note {
    const NAME: &str = "note";
}

struct Halve;

impl Execution for Halve {
    const NAME: &str = "halve";
    const CAPTURES: &[Capture] = &[Capture::target(Vitals::HEALTH)];

    fn execute(cx: &mut ExecutionCx<'_>) -> Result<(), Error> {
        cx.add(Vitals::HEALTH, -cx.captured(Self::CAPTURES[0])? / 2.0)
            .map(drop)
    }
}

macro_rules! effects {
    ($($id:ident $name:literal = $effect:expr;)*) => {
        $(pub(crate) const $id: EffectId = EffectId::new($name);)*

        fn effects() -> Vec<(EffectId, Effect)> {
            vec![$(($id, $effect)),*]
        }
    };
}

effects! {
    BURNING "Burning" = Effect::timed(secs(2.0)).period(secs(0.5)).add(Vitals::HEALTH, -5.0).cue(tag::CUE_FIRE);
    STUN "Stun" = Effect::timed(ticks(40.0)).grants([tag::STATE_STUNNED]);
    HASTE "Haste" = Effect::timed(secs(1.0)).multiply(Vitals::SPEED, 1.5).grants([tag::STATE_HASTED]).cue(tag::CUE_GLOW);
    WARD "Ward" = Effect::infinite().add(Vitals::ARMOUR, 25.0).grants([tag::STATE_WARDED]).cue(tag::CUE_GLOW);
    REGEN "Regen" = Effect::timed(ticks(40.0)).period(ticks(10.0)).add(Vitals::MANA, 1.0);
    RAGE "Rage" = Effect::timed(secs(1.0)).add(Vitals::ARMOUR, 1.0).stacking(Stacking::by_target(3));
    CLEANSE "Cleanse" = Effect::instant().displaces(HASTE.into());
    HARDEN "Harden" = Effect::instant().add(Vitals::ARMOUR, 5.0).add(Vitals::HEALTH, -1.0);
    HALVE "Halve" = Effect::instant().execute::<Halve>().requires(TagQuery::none([tag::STATE_WARDED]));
    LUCK "Luck" = Effect::instant().chance(0.9999).add(Vitals::SHOTS, 1.0);
    OMEN "Omen" = Effect::instant().add(Vitals::SHOTS, Capture::target(Vitals::SECRET));
    SCRY "Scry" = Effect::infinite()
        .add(Vitals::SECRET, Capture::source(Vitals::MANA))
        .add(Vitals::MANA, Capture::source(Vitals::SECRET));
    MARK "Mark" = Effect::infinite();
    AURA "Aura" = Effect::infinite().ongoing(TagQuery::none([tag::STATE_STUNNED])).cue(tag::CUE_GLOW);
    FRENZY "Frenzy" = Effect::timed(ticks(25.0)).add(Vitals::ARMOUR, 1.0).on_expire(HASTE)
        .stacking(Stacking::by_source(3).expiry(StackExpiry::Independent));
    BLEED "Bleed" = Effect::timed(ticks(30.0)).period(ticks(7.0)).add(Vitals::SPEED, 1.0).cue(tag::CUE_FIRE)
        .ongoing(TagQuery::none([tag::STATE_HASTED])).stacking(Stacking::by_target(3).expiry(StackExpiry::RemoveOne));
    DRAIN "Drain" = Effect::instant().add(Vitals::MANA, Magnitude::level()).cue(tag::CUE_FIRE);
    VEIL "Veil" = Effect::infinite().add(Vitals::SECRET, Capture::target(Vitals::SECRET)).cue(tag::CUE_GLOW);
}

pub(crate) const SLASH: MontageId = MontageId::new("Slash");
pub(crate) const DANCE: MontageId = MontageId::new("Dance");
pub(crate) const DEATH: MontageId = MontageId::new("Death");

pub(crate) fn builder() -> SchemaBuilder {
    let slash = Montage::new(ticks(60.0))
        .section("Wind", ticks(0.0))
        .section("Recover", ticks(40.0))
        .notify(tag::EVENT_IMPACT, ticks(30.0));
    let dance = Montage::new(ticks(120.0))
        .section("Loop", ticks(0.0))
        .link("Loop", Some("Loop"))
        .blend(ticks(6.0), ticks(9.0));
    let builder = Schema::builder()
        .tags(tag::ALL)
        .client_event(tag::EVENT_TAUNT)
        .client_event(tag::EVENT_PARRY)
        .set::<Vitals>()
        .component::<Inventory>()
        .component::<Quiver>()
        .execution::<Halve>()
        .montage(SLASH, slash)
        .montage(DANCE, dance)
        .montage(DEATH, Montage::new(ticks(300.0)));
    register_abilities(
        effects()
            .into_iter()
            .fold(builder, |builder, (id, effect)| builder.effect(id, effect)),
    )
}

pub(crate) fn schema() -> Schema {
    builder().build().unwrap()
}

pub(crate) fn spawn_hero(world: &mut World, owner: Option<PlayerId>) -> ActorId {
    let hero = world
        .spawn()
        .with(Vitals::default())
        .component(Inventory::new())
        .component(Quiver { bolts: 5 });
    let hero = grant_abilities(hero).id().unwrap();
    world.set_owner(hero, owner).unwrap();
    hero
}
