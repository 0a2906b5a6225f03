//! What gas-data registers, and no game needs to.

use std::sync::Arc;

use super::SchemaBuilder;
use crate::ability::{Ability, AbilityInfo, Program};
use crate::attribute::SetDef;
use crate::id::{AbilityId, Attribute, CurveId, SetId};
use crate::name::{Named, Table};

#[derive(Clone, Default)]
pub(super) struct FromData {
    /// Another name for a curve, and the curve.
    curve_aliases: Vec<(CurveId, CurveId)>,
    refilled: Option<(Attribute, u64)>,
}

impl FromData {
    pub(super) fn add_aliases<T>(&self, curves: &mut Table<T>) {
        curves.add_aliases(
            self.curve_aliases
                .iter()
                .map(|(alias, curve)| (alias.hash, curve.hash)),
        );
    }

    pub(super) fn add_refill(&self, sets: &mut [(SetId, SetDef)]) {
        let Some((attribute, avatar)) = self.refilled else {
            return;
        };
        for (_, SetDef { name, attributes }) in sets {
            for def in attributes
                .iter_mut()
                .filter(|def| Attribute::named(&format!("{name}.{}", def.name)) == attribute)
            {
                def.hooks.refill(attribute, avatar);
            }
        }
    }
}

#[doc(hidden)]
impl super::Schema {
    pub fn __is_meta(&self, attribute: Attribute) -> bool {
        self.0
            .attributes
            .lookup(attribute)
            .is_ok_and(|info| info.def.meta)
    }
}

#[doc(hidden)]
impl SchemaBuilder {
    fn ability_named(mut self, name: &str, mut info: AbilityInfo) -> Self {
        info.id = Named::new(AbilityId::named(name), name);
        self.abilities.push(info);
        self
    }

    /// Registers a data ability. `A` runs it, and has a step for each of its waits.
    pub fn __program<A: Ability>(self, name: &str, program: Arc<dyn Program>) -> Self {
        let mut info = AbilityInfo::of::<A>();
        info.code.steps = &A::STEPS[..program.places().len().min(A::STEPS.len())];
        info.program = Some(program);
        self.ability_named(name, info)
    }

    /// Registers a type under another name.
    pub fn __ability_as<A: Ability>(self, name: &str) -> Self {
        self.ability_named(name, AbilityInfo::of::<A>())
    }

    /// Registers a registered type under another name too, without its tunings.
    pub fn __ability_like(self, name: &str, of: AbilityId) -> Self {
        match self.abilities.iter().find(|info| info.id == of).cloned() {
            Some(info) => self.ability_named(name, info),
            None => self,
        }
    }

    pub fn __curve_alias(mut self, alias: &str, curve: &str) -> Self {
        self.from_data
            .curve_aliases
            .push((CurveId::named(alias), CurveId::named(curve)));
        self
    }

    /// Has the actor with this avatar get back at once whatever it loses of an attribute's base, as a training dummy does.
    pub fn __refill(mut self, attribute: Attribute, avatar: u64) -> Self {
        self.from_data.refilled = Some((attribute, avatar));
        self
    }
}
