//! What an ability would cost, for tooltips and AI.

use std::any::Any;

use super::AbilityInfo;
use super::{Ability, CheckCx, GameplayEvent, GrantRef, Initiator, Payment};
use crate::attribute::ModifierOp;
use crate::codec::numbers;
use crate::effect::{Fact, Prepared, Spec};
use crate::error::Error;
use crate::host::Host;
use crate::id::Attribute;
use crate::name::Named;
use crate::schema::{Checker, SchemaData};
use crate::suggest::nearest;
use crate::text::Text;
use crate::time::Interval;

/// What a grant would take if it were committed now. [`GrantRef::preview`] gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// The level that it is for.
    pub level: f32,
    /// How much it takes of each attribute. Custom costs and executions are not among them.
    pub costs: Vec<(Named<Attribute>, f32)>,
    /// The length of its own cooldown or of one charge, or else of its first cooldown effect.
    pub cooldown: Option<Interval>,
    /// How many uses it holds when full.
    pub charges: u32,
    /// The numbers that it was configured with. A data ability's are worked out with each roll at its
    /// middle and a target's attributes at 0, and one that cannot be is left out.
    pub values: Vec<(String, f32)>,
    /// Its text, if it has one, with the placeholders filled in.
    pub text: Option<Text>,
}

impl Preview {
    /// The number that a placeholder stands for, unless it is one of the ability's own values.
    fn placeholder(&self, name: &str, schema: &SchemaData) -> Option<f32> {
        match name {
            "level" => Some(self.level),
            "cooldown" => Some(self.cooldown.map_or(0.0, Interval::secs)),
            "charges" => Some(self.charges as f32),
            "cost" => Some(self.costs.first().map_or(0.0, |cost| cost.1)),
            _ => {
                let attribute = &schema
                    .attributes
                    .lookup(Attribute::named(name))
                    .ok()?
                    .attribute;
                Some(
                    self.costs
                        .iter()
                        .find(|cost| cost.0 == *attribute)
                        .map_or(0.0, |cost| cost.1),
                )
            }
        }
    }
}

impl AbilityInfo {
    /// Reports the placeholders that no preview could fill in.
    pub(crate) fn check_text(&self, text: &Text, checker: &mut Checker<'_>) {
        let blank = Preview {
            level: 0.0,
            costs: Vec::new(),
            cooldown: None,
            charges: 0,
            values: Vec::new(),
            text: None,
        };
        let fields = self
            .code
            .create(&self.def.config)
            .map(|body| numbers(body.fields(), 1))
            .unwrap_or_default();
        let own = self.program.as_ref().map_or_else(
            || fields.iter().map(|field| &*field.0).collect(),
            |program| program.value_names(),
        );
        _ = text.filled(|name| {
            if !own.contains(&name) && blank.placeholder(name, checker.schema).is_none() {
                let near = nearest(
                    name,
                    own.iter()
                        .copied()
                        .chain(["level", "cooldown", "charges", "cost"]),
                );
                let help = near.map_or("write `{{` for a brace".into(), |near| {
                    format!("did you mean `{{{near}}}`?")
                });
                checker.fault(format!(
                    "has `{{{name}}}` in its text, which is none of its values; {help}"
                ));
            }
            None
        });
    }
}

impl GrantRef<'_> {
    /// Its costs, cooldown and charges, with the owner's talents, immunities and interceptors counted.
    /// On a client, one that depends on a hidden value is an [`Error::Hidden`].
    pub fn preview(self) -> Result<Preview, Error> {
        self.preview_at(self.level())
    }

    /// The same, as they would be at another level.
    pub fn preview_at(self, level: f32) -> Result<Preview, Error> {
        let (view, who, info) = (self.actor.view, self.actor.who, self.info());
        super::grant::check_level(info, level)?;
        self.actor.reveal();
        let mut costs: Vec<(Named<Attribute>, f32)> = Vec::new();
        for def in info
            .plan
            .costs
            .iter()
            .map(|&cost| &view.schema.effects[cost as usize])
        {
            let Some((spec, _)) = self.paid_as(def, level)? else {
                continue;
            };
            for modifier in def
                .modifiers
                .iter()
                .filter(|it| spec.source_passes(&it.if_source) && self.actor.matches(&it.if_target))
            {
                let attribute = &view.schema.attributes.lookup(modifier.attribute)?.attribute;
                let magnitude = view.calc(who, def, &spec).magnitude(&modifier.magnitude)?;
                let listed = costs
                    .iter()
                    .position(|cost| cost.0 == *attribute)
                    .unwrap_or_else(|| {
                        costs.push((attribute.clone(), 0.0));
                        costs.len() - 1
                    });
                costs[listed].1 += match modifier.op {
                    ModifierOp::Add | ModifierOp::AddFinal => -magnitude,
                    op => {
                        let left = self.actor.base(modifier.attribute)? - costs[listed].1;
                        left - op.execute(left, magnitude)
                    }
                };
            }
        }
        let mut cooldown = None;
        if let Some(def) = info
            .cooldowns
            .first()
            .map(|&cooldown| &view.schema.effects[cooldown as usize])
            && let Some((spec, scale)) = self.paid_as(def, level)?
        {
            cooldown = match view.calc(who, def, &spec).duration(scale) {
                Err(Error::BadTime { given, .. }) if given.amount < 1.0 => None,
                length => length?.map(|length| view.schema.interval(length)),
            };
        }
        let charges = self.granted.max_charges(info).unwrap_or(1);
        let mut preview = Preview {
            level,
            costs,
            cooldown,
            charges,
            values: Vec::new(),
            text: None,
        };
        let state = info.code.create(self.granted.values(info))?;
        if let Some(program) = &info.program {
            let value = |name: &str| {
                Some((
                    name.to_owned(),
                    program.value(name, &*state, self.actor, level).ok()?,
                ))
            };
            preview.values = program
                .value_names()
                .into_iter()
                .filter_map(value)
                .collect();
        } else {
            preview.values = numbers(state.fields(), view.schema.tick_rate);
        }
        if let Some(text) = view.schema.texts.get(&info.id.id.key()) {
            let own = |name: &str| {
                preview
                    .values
                    .iter()
                    .find(|value| value.0 == name)
                    .map(|value| value.1)
            };
            preview.text = Some(
                text.filled(|name| own(name).or_else(|| preview.placeholder(name, view.schema))),
            );
        }
        Ok(preview)
    }

    /// The spec that a cost or a cooldown would be paid with, and the factor on its duration, unless it is waived.
    fn paid_as(self, def: &Prepared, level: f32) -> Result<Option<(Spec, f32)>, Error> {
        let (view, who) = (self.actor.view, self.actor.who);
        let mut spec = Payment {
            level,
            ..Payment::of(self.granted, true, true)
        }
        .captured(view, who, def)?;
        let hidden = spec
            .data
            .iter()
            .find(|datum| matches!(datum.fact, Fact::Captured(..)) && datum.value.is_nan());
        if let Some(datum) = hidden {
            let attribute = view
                .schema
                .attributes
                .lookup(Attribute::from_hash(datum.key))?
                .attribute
                .clone();
            return Err(Error::Hidden { attribute });
        }
        match view.pass_sure_gates(who, def, &mut spec) {
            Err(Error::Refused(_)) => Ok(None),
            scale => Ok(Some((spec, scale?))),
        }
    }

    /// The values that it was configured with, if it is an `A`. [`state`](Self::state) has what play has made of them.
    pub fn configured<A: Ability>(self) -> Option<A> {
        let body = self
            .info()
            .code
            .create(self.granted.values(self.info()))
            .ok()?;
        (body as Box<dyn Any>).downcast().ok().map(|values| *values)
    }

    /// [`can_activate`](Self::can_activate), for an activation with this target or event. The authority
    /// also runs the ability's `validate_target`. A check that asks the engine needs
    /// [`WithHost::can_activate_with`](crate::WithHost::can_activate_with).
    pub fn can_activate_with(self, event: impl Into<GameplayEvent>) -> Result<(), Error> {
        self.check_with(event.into(), &mut ())
    }

    pub(crate) fn check_with(self, event: GameplayEvent, host: &mut dyn Host) -> Result<(), Error> {
        let (view, info) = (self.actor.view, self.info());
        event.check(view.schema)?;
        let event = event.or_instigator(self.actor.id());
        if !view.store.is_authority() {
            self.actor.route(info, Initiator::Game)?;
        }
        let mut cx = CheckCx::new(self.actor, self.granted, host);
        cx.event = Some(&event);
        cx.check::<crate::error::Refusal>(info)?;
        if view.store.is_authority() && !event.target.is_empty() {
            cx.with_state(|body, cx| body.validate_target(cx, &mut event.target.clone()))?;
        }
        Ok(())
    }
}
