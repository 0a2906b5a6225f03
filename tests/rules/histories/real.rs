//! The script's effects as real definitions.

use gas_core::prelude::*;

use super::script::*;

#[derive(AttributeSet)]
pub struct Sheet {
    #[gas(default = 10.0, min = -500.0, max = 500.0)]
    might: f32,
    #[gas(default = 100.0, min = 0.0, max = 300.0)]
    ward: f32,
    #[gas(derived(from(might, ward), with = std::ops::Add::add))]
    total: f32,
}

pub const ATTRIBUTES: [Attribute; 3] = [Sheet::MIGHT, Sheet::WARD, Sheet::TOTAL];
pub const TAG: [Tag; TAGS] = [
    Tag::new("Loose.A"),
    Tag::new("Loose.B"),
    Tag::new("Granted.A"),
    Tag::new("Granted.B"),
];

pub fn effect_id(effect: usize) -> EffectId {
    EffectId::named(&effect.to_string())
}

pub fn schema(defs: &[Def]) -> Schema {
    let mut builder = Schema::builder().tags(&TAG).set::<Sheet>();
    for (i, def) in defs.iter().enumerate() {
        let effect = def.lasting.as_ref().map_or_else(Effect::instant, lasting);
        let effect = def
            .changes
            .iter()
            .map(modifier)
            .fold(effect, Effect::modifier);
        builder = builder.effect(i.to_string().as_str(), effect.requires(needs(def.requires)));
    }
    builder.build().unwrap()
}

fn needs(tag: Option<usize>) -> TagQuery {
    tag.map_or_else(TagQuery::default, |tag| TAG[tag].into())
}

fn span(length: u32) -> gas_core::Span {
    ticks(f64::from(length) / f64::from(TICK))
}

fn modifier(change: &Change) -> Modifier {
    let might = Capture::source(Sheet::MIGHT);
    let magnitude = match change.amount {
        Amount::Fixed(value) => value.into(),
        Amount::Level => Magnitude::level(),
        Amount::SourceMight { live } => if live { might.live() } else { might }.into(),
    };
    let modifier = Modifier::new(ATTRIBUTES[change.attribute], change.op, magnitude)
        .channel(change.channel)
        .if_target(needs(change.if_tag));
    if change.grouped {
        modifier.strongest_in("group")
    } else {
        modifier
    }
}

fn lasting(def: &Lasting) -> Effect {
    let mut effect = def
        .duration
        .map(span)
        .map_or_else(Effect::infinite, Effect::timed)
        .grants(def.grants.map(|tag| TAG[tag]))
        .removed_by(needs(def.removed_by));
    if let Some(period) = &def.period {
        effect = effect.period(span(period.length)).on_resume(period.resume);
        if period.on_apply {
            effect = effect.execute_on_apply();
        }
    }
    if let Some(stack) = &def.stack {
        let gather = if stack.by_source {
            Stacking::by_source
        } else {
            Stacking::by_target
        };
        let period = if stack.reset_period {
            StackPeriod::Reset
        } else {
            StackPeriod::Keep
        };
        effect = effect.stacking(
            gather(stack.limit)
                .duration(stack.duration)
                .period(period)
                .expiry(stack.expiry)
                .overflow(stack.overflow),
        );
    }
    if let Some((tag, held)) = def.ongoing {
        effect = effect.ongoing(if held {
            TAG[tag].into()
        } else {
            TagQuery::none([TAG[tag]])
        });
    }
    if let Some(other) = def.immune_to {
        effect = effect.immune_to(effect_id(other).into());
    }
    if def.ends_with_source {
        effect.ends_with_source()
    } else {
        effect
    }
}
