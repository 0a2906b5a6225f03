//! `[effects.Name]`

use gas_core::__private::MAX_STACKS;
use gas_core::__private::script::Place;
use gas_core::{
    Effect, EffectGrant, EffectId, Modifier, ModifierOp, Moment, OnRemoval, Overflow, Resume,
    StackDuration, StackExpiry, StackPeriod, StackWinner, Stacking,
};

use super::quantity::{magnitude, timing};
use super::{Chain, Names, query};
use crate::item::{Item, Table};
use crate::tree::Value;

pub(super) fn read(table: &Table<'_>, names: &Names) -> Effect {
    let lifetime = match table.get("duration") {
        None => Effect::instant(),
        Some(item) if matches!(item.value(), Value::Text(text) if text == "infinite") => {
            Effect::infinite()
        }
        Some(item) => {
            timing(item, names, Place::EFFECT.into()).map_or_else(Effect::infinite, Effect::timed)
        }
    };
    let resumes = [
        ("keep", Resume::Keep),
        ("reset", Resume::Reset),
        ("execute", Resume::Execute),
    ];
    let tags = |key| table.list(key).filter_map(|tag| names.tag(tag));
    let links = |key, when| {
        table
            .list(key)
            .filter_map(move |item| Some((when, link(item, names)?)))
    };
    let mut on_overflow = Vec::new();
    let stacking = table
        .get("stacking")
        .and_then(|item| item.table(|table| Some(stacking(table, names, &mut on_overflow))));
    let custom = |key, kind| {
        table
            .list(key)
            .filter_map(move |name| names.name(kind, name))
    };
    let tag_query = |key| table.get(key).and_then(|item| query::tags(item, names));
    let effect_queries = |key| {
        table
            .list(key)
            .filter_map(|item| query::effects(item, names))
    };
    lifetime
        .each(
            table
                .get("period")
                .and_then(|item| timing(item, names, Place::EFFECT.into())),
            Effect::period,
        )
        .when(table.flag("execute_on_apply"), Effect::execute_on_apply)
        .when(
            table.flag("partial_last_period"),
            Effect::partial_last_period,
        )
        .each(table.choice("on_resume", &resumes), Effect::on_resume)
        .each(
            table
                .list("modifiers")
                .filter_map(|item| item.table(|table| modifier(table, names))),
            Effect::modifier,
        )
        .each(custom("executions", "execution"), Effect::execute_named)
        .tags(tags("tags"))
        .grants(tags("grants"))
        .blocks(tags("blocks"))
        .cancels(tags("cancels"))
        .each(tags("cues"), Effect::cue)
        .each(
            table
                .get("chance")
                .and_then(|item| magnitude(item, names, Place::EFFECT.into())),
            Effect::chance,
        )
        .each(tag_query("requires"), Effect::requires)
        .each(tag_query("ongoing"), Effect::ongoing)
        .each(tag_query("removed_by"), Effect::removed_by)
        .each(tag_query("paused_by"), Effect::paused_by)
        .when(table.flag("paused"), Effect::paused)
        .each(
            custom("requirements", "requirement"),
            Effect::requirement_named,
        )
        .each(effect_queries("immune_to"), Effect::immune_to)
        .each(
            custom("interceptors", "interceptor"),
            Effect::intercept_named,
        )
        .each(effect_queries("displaces"), Effect::displaces)
        .each(links("on_apply", Moment::Apply), linked)
        .each(links("on_period", Moment::Period), linked)
        .each(links("on_expire", Moment::Expire), linked)
        .each(links("on_early_removal", Moment::EarlyRemoval), linked)
        .each(on_overflow, |effect, link| {
            effect.on_source(Moment::Overflow, link)
        })
        .each(
            table
                .list("sends")
                .filter_map(|item| item.table(|table| sent(table, names))),
            |effect, (tag, to_source)| {
                if to_source {
                    effect.sends_to_source(tag)
                } else {
                    effect.sends_to_target(tag)
                }
            },
        )
        .when(table.flag("ends_with_source"), Effect::ends_with_source)
        .when(table.flag("ends_with_ability"), Effect::ends_with_ability)
        .each(stacking, Effect::stacking)
        .each(
            table
                .list("grants_abilities")
                .filter_map(|item| grant(item, names)),
            Effect::grants_ability,
        )
}

const SIDES: [(&str, bool); 2] = [("source", true), ("target", false)];

/// A linked effect, and whether it goes to the source.
fn link(item: Item<'_>, names: &Names) -> Option<(EffectId, bool)> {
    if !item.is_table() {
        return Some((names.effect(item)?, false));
    }
    item.table(|table| {
        let to_source = table.choice("to", &SIDES) == Some(true);
        Some((names.effect(table.require("effect")?)?, to_source))
    })
}

fn linked(effect: Effect, (when, (link, to_source)): (Moment, (EffectId, bool))) -> Effect {
    match when {
        _ if to_source => effect.on_source(when, link),
        Moment::Apply => effect.on_apply(link),
        Moment::Period => effect.on_period(link),
        Moment::Expire => effect.on_expire(link),
        _ => effect.on_early_removal(link),
    }
}

fn sent(table: &Table<'_>, names: &Names) -> Option<(gas_core::Tag, bool)> {
    let to_source = table.require("to").and_then(|item| item.choice(&SIDES));
    names.tag(table.require("event")?).zip(to_source)
}

fn modifier(table: &Table<'_>, names: &Names) -> Option<Modifier> {
    let ops = [
        ("add", ModifierOp::Add),
        ("multiply_additive", ModifierOp::MultiplyAdditive),
        ("divide_additive", ModifierOp::DivideAdditive),
        ("multiply_compound", ModifierOp::MultiplyCompound),
        ("add_final", ModifierOp::AddFinal),
        ("override", ModifierOp::Override),
    ];
    let attribute = table
        .require("attribute")
        .and_then(|item| names.attribute(item));
    let op = table.choice("op", &ops).unwrap_or(ModifierOp::Add);
    let value = table
        .require("value")
        .and_then(|item| magnitude(item, names, Place::EFFECT.into()));
    let channel = table.get("channel").and_then(|item| item.whole(0, u8::MAX));
    let group = table.get("strongest_in").and_then(Item::text);
    let [if_source, if_target, if_hit, if_opponent] =
        ["if_source", "if_target", "if_hit", "if_opponent"]
            .map(|key| query::tags(table.get(key)?, names));
    Some(
        Modifier::new(attribute?, op, value?)
            .each(channel, Modifier::channel)
            .each(group, Modifier::strongest_in)
            .each(if_source, Modifier::if_source)
            .each(if_target, Modifier::if_target)
            .each(if_hit, Modifier::if_hit)
            .each(if_opponent, Modifier::if_opponent),
    )
}

/// The effects that an overflow applies to the source go to `on_source`, since the effect itself holds those.
fn stacking(table: &Table<'_>, names: &Names, on_source: &mut Vec<EffectId>) -> Stacking {
    let periods = [("keep", StackPeriod::Keep), ("reset", StackPeriod::Reset)];
    let overflows = [
        ("allow", Overflow::Allow),
        ("deny", Overflow::Deny),
        ("clear", Overflow::Clear),
    ];
    let expiries = [
        ("clear", StackExpiry::Clear),
        ("remove_one", StackExpiry::RemoveOne),
        ("restart", StackExpiry::Restart),
        ("independent", StackExpiry::Independent),
    ];
    let winners = [
        ("newest", StackWinner::Newest),
        ("first", StackWinner::First),
        ("highest_level", StackWinner::HighestLevel),
    ];
    let by_source = table.choice("by", &[("target", false), ("source", true)]) == Some(true);
    let limit = table
        .get("limit")
        .and_then(|item| item.whole(1, MAX_STACKS))
        .unwrap_or(MAX_STACKS);
    let stacking = if by_source {
        Stacking::by_source(limit)
    } else {
        Stacking::by_target(limit)
    };
    stacking
        .each(
            table.get("duration").and_then(stack_duration),
            Stacking::duration,
        )
        .each(table.choice("period", &periods), Stacking::period)
        .each(table.choice("expiry", &expiries), Stacking::expiry)
        .each(table.choice("overflow", &overflows), Stacking::overflow)
        .each(
            table
                .list("on_overflow")
                .filter_map(|item| link(item, names)),
            |stacking, (effect, to_source)| {
                on_source.extend(to_source.then_some(effect));
                stacking.when(!to_source, |stacking| stacking.on_overflow(effect))
            },
        )
        .when(table.flag("unscaled"), Stacking::unscaled)
        .each(table.choice("winner", &winners), Stacking::winner)
        .when(table.flag("remeasured"), Stacking::remeasured)
}

fn stack_duration(item: Item<'_>) -> Option<StackDuration> {
    if item.is_table() {
        return item.table(|table| {
            table
                .require("carry_over")?
                .number()
                .map(StackDuration::CarryOver)
        });
    }
    item.choice(&[
        ("refresh", StackDuration::Refresh),
        ("keep", StackDuration::Keep),
        ("extend", StackDuration::Extend),
    ])
}

fn grant(item: Item<'_>, names: &Names) -> Option<EffectGrant> {
    if !item.is_table() {
        return names.ability(item).map(EffectGrant::new);
    }
    item.table(|table| {
        let removals = [
            ("cancel", OnRemoval::Cancel),
            ("finish", OnRemoval::Finish),
            ("keep", OnRemoval::Keep),
        ];
        let ability = table
            .require("ability")
            .and_then(|item| names.ability(item));
        let input = table.get("input").and_then(|item| item.whole(0, u32::MAX));
        let (activate, on_removal) = (
            table.flag("activate"),
            table.choice("on_removal", &removals),
        );
        Some(
            EffectGrant::new(ability?)
                .each(input, EffectGrant::input)
                .when(activate, EffectGrant::activate)
                .each(on_removal, EffectGrant::on_removal),
        )
    })
}
