//! The allocations of specs.

use std::sync::Arc;

use super::Spec;

/// Spare and shared specs, so that steady state allocates none. They are no part of the state.
#[derive(Default)]
pub(crate) struct Specs {
    /// For each registered effect, a spec that says nothing else. All such applications share it.
    bare: Vec<Option<Arc<Spec>>>,
    spare: Vec<Arc<Spec>>,
}

impl Specs {
    #[inline(always)]
    pub(super) fn share(&mut self, def: u32, spec: &Spec) -> Arc<Spec> {
        match self.bare.get(def as usize) {
            Some(Some(bare)) if spec.is_bare() => bare.clone(),
            _ => self.copy(def, spec),
        }
    }

    fn copy(&mut self, def: u32, spec: &Spec) -> Arc<Spec> {
        if spec.is_bare() {
            let count = self.bare.len().max(def as usize + 1);
            self.bare.resize(count, None);
            return self.bare[def as usize]
                .insert(Arc::new(spec.clone()))
                .clone();
        }
        let Some(mut shared) = self.spare.pop() else {
            return Arc::new(spec.clone());
        };
        Arc::make_mut(&mut shared).assign(spec);
        shared
    }

    #[inline]
    pub(super) fn recycle(&mut self, spec: Arc<Spec>) {
        if Arc::strong_count(&spec) == 1 {
            self.spare.push(spec);
        }
    }
}
