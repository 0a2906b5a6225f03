//! Format 1's states of the built-in tasks, as live ones.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::{Upgrade, enums, structs};
use crate::codec::{decode, encode};
use crate::error::Error;
use crate::montage::Play;
use crate::save::format1;
use crate::task::{
    Clock, Delay, EffectCondition, Motion, Path, PlayMontage, Repeat, TagCondition, WaitAbility,
    WaitAttribute, WaitEffect, WaitEvent, WaitPress, WaitSpawn, WaitTags, WaitTarget,
    WaitThreshold,
};

/// A task's state as today's task reads it. That of a game's own task is left as it is.
pub(super) fn state(kind: &str, bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let convert = match kind {
        "gas.delay" => recode::<format1::Delay, Delay>,
        "gas.repeat" => recode::<format1::Repeat, Repeat>,
        "gas.press" => recode::<format1::WaitPress, WaitPress>,
        "gas.target" => recode::<format1::WaitTarget, WaitTarget>,
        "gas.spawn" => recode::<format1::WaitSpawn, WaitSpawn>,
        "gas.montage" => recode::<format1::PlayMontage, PlayMontage>,
        "gas.motion" => recode::<format1::Motion, Motion>,
        "gas.ability" => recode::<format1::WaitAbility, WaitAbility>,
        "gas.attribute" => recode::<format1::WaitAttribute, WaitAttribute>,
        "gas.threshold" => recode::<format1::WaitThreshold, WaitThreshold>,
        "gas.effect" => recode::<format1::WaitEffect, WaitEffect>,
        "gas.event" => recode::<format1::WaitEvent, WaitEvent>,
        "gas.tags" => recode::<format1::WaitTags, WaitTags>,
        _ => return Ok(bytes),
    };
    convert(kind, &bytes)
}

fn recode<Old: DeserializeOwned + Upgrade<Live>, Live: Serialize>(
    kind: &str,
    bytes: &[u8],
) -> Result<Vec<u8>, Error> {
    encode(kind, &decode::<Old>(kind, bytes)?.upgrade())
}

structs! {
    Clock => Clock { period, ticks, start, done }
    Play => Play { montage, slot, rate, section, start }
    Repeat => Repeat { clock, times }
    WaitPress => WaitPress { since }
    WaitTarget => WaitTarget { confirmed, aim }
    PlayMontage => PlayMontage { play, playing }
    Motion => Motion { path, span, ticks, start, moved }
    WaitAbility => WaitAbility { actor, tags, commit }
    WaitAttribute => WaitAttribute { actor, attribute, only_falls }
    WaitThreshold => WaitThreshold { actor, attribute, divisor, threshold, above, passed }
    WaitEffect => WaitEffect { actor, condition }
    WaitEvent => WaitEvent { actor, tag }
    WaitTags => WaitTags { actor, condition, passed }
}

enums! {
    Path => Path {
        Force { velocity }, MoveTo { goal }, Jump { across, peak }, Radial { centre, speed }
    }
    EffectCondition => EffectCondition { Applied(a), Blocked(a), Removed(a), Stacked(a) }
    TagCondition => TagCondition { Added(a), Removed(a), Passes(a) }
}

impl Upgrade<Delay> for format1::Delay {
    fn upgrade(self) -> Delay {
        Delay(self.0.upgrade())
    }
}

impl Upgrade<WaitSpawn> for format1::WaitSpawn {
    fn upgrade(self) -> WaitSpawn {
        WaitSpawn(self.0.upgrade())
    }
}
