//! What applying a definition takes, worked out once: its names as numbers, its constants, and
//! which stages it needs at all.

use super::{Capture, Effect, Lifetime, Magnitude, Reading, Side, Timing, Traits};
use crate::attribute::{Audience, ModifierOp, Place};
use crate::formula::{Formula, Read};
use crate::schema::SchemaData;
use crate::tag::tag_bit;
use crate::time::{Fine, SHORTEST};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub(super) traits: Traits,
    /// Whether it captures, rolls, is gated or keeps its scale.
    pub(super) prepares: bool,
    /// Whether it captures anything, of its source or its target.
    pub(super) captures: bool,
    /// Whether any of its captures is for a hit.
    pub(super) reads_hit: bool,
    /// Whether it can refuse itself: by chance, by tags, by the game's requirements or by its source.
    pub(super) gated: bool,
    /// Whether it cancels abilities, displaces effects or applies others.
    pub(super) sets_off: bool,
    /// Whether its duration may be worked out again, and so needs what interceptors made of it.
    pub(super) keeps_scale: bool,
    /// Whether a lasting modifier follows a live capture.
    pub(super) live_modifiers: bool,
    /// Whether it must hear of changes to the actors that it captures, or of their end.
    pub(super) watches: bool,
    /// How many rolls its formulas have.
    pub(super) rolls: u32,
    /// Whether any of its formulas reads `stacks`, and whether any lasting modifier is `reworked`.
    pub(super) reads_stacks: bool,
    pub(super) reworked: bool,
    /// Whether an execution may have events to send or effects to apply.
    pub(super) eventful: bool,
    pub(super) source_reads: Vec<(Capture, Place)>,
    pub(super) target_reads: Vec<(Capture, Place)>,
    /// One for each modifier.
    pub(super) modifiers: Vec<PlannedModifier>,
    /// Whether no modifier's magnitude depends on the spec.
    pub(super) constant: bool,
    /// The first of those magnitudes, filled up with zeros, to be copied in one move.
    pub(super) first_constants: [f32; 4],
    /// The attributes that it has lasting modifiers on, and whether others depend on any of them.
    pub(super) modified: Vec<u32>,
    pub(super) modifies_inputs: bool,
    /// Its duration and its period, where they are constant.
    pub(super) duration: Option<Fine>,
    pub(super) period: Option<Fine>,
    pub(super) grants: Vec<u32>,
    /// The [`tag_bit`] of each tag of its target that it answers to.
    pub(super) watched_tags: u64,
    /// Who may see the magnitude of its cues: those who see the attribute that it is for. A meta
    /// attribute such as damage is never replicated, and is what cues are there to show.
    pub(super) cue_audience: Option<Audience>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlannedModifier {
    pub(super) place: Place,
    pub(super) op: ModifierOp,
    /// Its magnitude, if the plan is `constant`.
    pub(super) constant: f32,
    pub(super) channel: u8,
    pub(super) group: u64,
    /// Whether it has a condition on tags.
    pub(super) conditional: bool,
    /// Whether it follows a live capture of the source, and of the target.
    pub(super) follows_source: bool,
    pub(super) follows_target: bool,
    /// Whether it reads `stacks`, and so is not scaled by them.
    pub(super) reads_stacks: bool,
    /// Whether it changes with the stacks or with the target's tags.
    pub(super) reworked: bool,
}

impl PlannedModifier {
    /// What a magnitude comes to in an effect of some strength, for a share of a period.
    #[inline]
    pub(super) fn scaled(&self, magnitude: f32, strength: f32, share: f32) -> f32 {
        self.op.stacked(
            magnitude,
            if self.reads_stacks {
                share
            } else {
                strength * share
            },
        )
    }
}

impl Plan {
    /// A name that the schema lacks is skipped here, and reported by the definition's check.
    pub(super) fn of(
        effect: &Effect,
        captures: &[Capture],
        asks_source: bool,
        schema: &SchemaData,
    ) -> Self {
        let (table, tree, lasting) = (&schema.attributes, &schema.tags, effect.modifies_current());
        let follows = |magnitude: &Magnitude, side| {
            magnitude
                .captures(schema)
                .iter()
                .any(|capture| capture.live && capture.side == side)
        };
        let reads = |side| {
            let own = captures.iter().filter(|capture| capture.side == side);
            own.filter_map(|&capture| Some((capture, table.find(capture.attribute)?)))
                .collect()
        };
        let length = |timing: &Timing| {
            let length = timing
                .span(timing.amount.constant()?)
                .fine(schema.tick_rate);
            length.filter(|&length| length >= SHORTEST)
        };
        let reads_stacks = |formula: &Formula| formula.reads().any(|read| read == Read::Stacks);
        let rolls = effect.formulas().map(Formula::rolls).sum::<usize>() as u32;
        let mut plan = Self {
            rolls,
            reads_stacks: effect.formulas().any(reads_stacks),
            eventful: !effect.sends.is_empty() || !effect.links.is_empty(),
            captures: asks_source || !captures.is_empty(),
            reads_hit: captures
                .iter()
                .any(|capture| capture.reading == Reading::Hit),
            gated: effect.chance.is_some()
                || effect.ends_with_source
                || !effect.requires.is_empty()
                || !effect.removed_by.is_empty()
                || !effect.requirements.is_empty(),
            sets_off: effect.cancels.len()
                + effect.displaces.len()
                + effect.on_apply.len()
                + effect.links.len()
                > 0,
            keeps_scale: effect.stacking.as_ref().is_some_and(|it| it.remeasured)
                || effect.timings().any(|(_, timing)| {
                    follows(&timing.amount, Side::Source) || follows(&timing.amount, Side::Target)
                }),
            watches: effect.ends_with_source || captures.iter().any(|capture| capture.live),
            source_reads: reads(Side::Source),
            target_reads: reads(Side::Target),
            constant: true,
            period: effect.period.as_ref().and_then(length),
            grants: effect
                .grants
                .iter()
                .filter_map(|&tag| tree.find(tag))
                .collect(),
            ..Self::default()
        };
        plan.prepares = plan.captures || rolls > 0 || plan.gated || plan.keeps_scale;
        if let Lifetime::Timed(timing) = &effect.lifetime {
            plan.duration = length(timing);
        }
        let mut watched = vec![&effect.ongoing, &effect.removed_by, &effect.paused_by];
        let mut asked = Vec::new();
        for modifier in &effect.modifiers {
            let Some(place) = table.find(modifier.attribute) else {
                continue;
            };
            let [follows_source, follows_target] =
                [Side::Source, Side::Target].map(|side| follows(&modifier.magnitude, side));
            let conditional = !modifier.if_source.is_empty()
                || !modifier.if_target.is_empty()
                || modifier.is_for_hits();
            let formula = modifier.magnitude.as_formula();
            let target_tags: Vec<_> = formula
                .iter()
                .flat_map(|formula| formula.tags_of(Side::Target))
                .collect();
            let reads_stacks = formula.is_some_and(reads_stacks);
            let reworked = lasting && (reads_stacks || !target_tags.is_empty());
            plan.reworked |= reworked;
            let constant = modifier.magnitude.constant();
            plan.constant &= constant.is_some() && modifier.if_source.is_empty();
            let constant = constant.unwrap_or_default();
            if let Some(first) = plan.first_constants.get_mut(plan.modifiers.len()) {
                *first = constant;
            }
            plan.modifiers.push(PlannedModifier {
                constant,
                reads_stacks,
                reworked,
                place,
                op: modifier.op,
                channel: modifier.channel,
                group: modifier.group,
                conditional,
                follows_source,
                follows_target,
            });

            if lasting {
                plan.live_modifiers |= follows_source || follows_target;
                plan.modifies_inputs |= !table.info(place.id).downstream.is_empty();
                plan.modified
                    .extend((!plan.modified.contains(&place.id)).then_some(place.id));
                watched.push(&modifier.if_target);
                asked.extend(target_tags);
            }
        }
        let first = plan
            .modifiers
            .first()
            .map(|first| &table.info(first.place.id).def);
        plan.cue_audience = first.filter(|def| !def.meta).map(|def| def.audience);
        let watches_tags = !asked.is_empty() || watched.iter().any(|query| !query.is_empty());
        asked.extend(
            watched
                .iter()
                .flat_map(|query| query.tags())
                .map(|(tag, _)| tag),
        );
        for tag in asked {
            plan.watched_tags |= tree.find(tag).map_or(0, tag_bit);
        }
        let guards = !effect.immune_to.is_empty() || !effect.interceptors.is_empty();

        plan.traits.set(Traits::STACKS, effect.stacking.is_some());
        plan.traits.set(Traits::WATCHES_TAGS, watches_tags);
        plan.traits.set(Traits::GUARDS, guards);
        plan.traits.set(Traits::BLOCKS, !effect.blocks.is_empty());
        plan
    }
}
