//! The allocations of specs.

use smallvec::SmallVec;
use triomphe::UniqueArc;

use super::Spec;

/// A lasting effect's spec. Without weak references, changing one in place needs no atomic write.
pub(crate) type SharedSpec = triomphe::Arc<Spec>;

/// Spare and shared specs, so that steady state allocates none. They are no part of the state.
#[derive(Default)]
pub(crate) struct Specs {
    /// For each registered effect, a spec that says nothing else. All such applications share it.
    bare: Vec<Option<Bare>>,
    /// These own nothing, so they can be written over unread. Reading one would mostly miss the cache.
    blank: Vec<UniqueArc<Spec>>,
    /// These have room on the heap for more data than a spec holds in itself.
    roomy: Vec<UniqueArc<Spec>>,
}

struct Bare {
    spec: SharedSpec,
    /// References that were given back. To count one is an atomic write, which waits for all
    /// the writes before it.
    spare: SmallVec<[SharedSpec; SPARE]>,
}

/// Copies of an actor give back references that were never taken, so only a few are kept.
const SPARE: usize = 8;

impl Specs {
    #[inline(always)]
    pub(super) fn share(&mut self, def: u32, spec: &Spec) -> SharedSpec {
        match self.bare.get_mut(def as usize) {
            Some(Some(bare)) if spec.is_bare() => {
                bare.spare.pop().unwrap_or_else(|| bare.spec.clone())
            }
            _ => self.copy(def, spec),
        }
    }

    fn copy(&mut self, def: u32, spec: &Spec) -> SharedSpec {
        if spec.is_bare() {
            let count = self.bare.len().max(def as usize + 1);
            self.bare.resize_with(count, || None);
            let (spec, spare) = (SharedSpec::new(spec.clone()), SmallVec::new());
            return self.bare[def as usize]
                .insert(Bare { spec, spare })
                .spec
                .clone();
        }
        if spec.data.spilled() {
            let Some(mut roomy) = self.roomy.pop() else {
                return SharedSpec::new(spec.clone());
            };
            let mut data = std::mem::take(&mut roomy.data);
            data.clone_from(&spec.data);
            *roomy = spec.with_data(data);
            return roomy.shareable();
        }
        let Some(mut blank) = self.blank.pop() else {
            return SharedSpec::new(spec.clone());
        };
        std::mem::forget(std::mem::replace(
            &mut *blank,
            spec.with_data(SmallVec::new()),
        ));
        spec.data.iter().for_each(|&datum| blank.data.push(datum));
        blank.shareable()
    }

    #[inline(always)]
    pub(super) fn recycle(&mut self, def: u32, spec: SharedSpec) {
        if let Some(Some(bare)) = self.bare.get_mut(def as usize)
            && SharedSpec::ptr_eq(&bare.spec, &spec)
            && bare.spare.len() < SPARE
        {
            bare.spare.push(spec);
        } else if let Ok(spec) = SharedSpec::try_unique(spec) {
            self.keep(spec);
        }
    }

    fn keep(&mut self, mut spec: UniqueArc<Spec>) {
        (spec.built, spec.credit, spec.context) = (None, None, None);
        let pool = if spec.data.spilled() {
            &mut self.roomy
        } else {
            &mut self.blank
        };
        pool.push(spec);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::effect::Captured;
    use crate::id::EffectId;

    #[test]
    fn a_bare_spec_is_shared_and_only_a_few_references_are_kept() {
        let bare = |name| Spec {
            captured: Captured::Yes,
            ..Spec::new(EffectId::named(name))
        };
        let (mut specs, haste, slow) = (Specs::default(), bare("Haste"), bare("Slow"));
        let held = specs.share(0, &haste);
        (0..100).for_each(|_| specs.recycle(0, held.clone()));
        // Beside the spare ones there are the pool's own and `held`.
        assert_eq!(SharedSpec::count(&held), SPARE + 2);

        // One that says more is not taken for the bare one, and nor is another effect's.
        let other = specs.share(1, &slow);
        specs.recycle(1, SharedSpec::new(slow.clone().with_level(2.0)));
        assert!(SharedSpec::ptr_eq(&specs.share(1, &slow), &other));
        assert!(SharedSpec::ptr_eq(&specs.share(0, &haste), &held));
    }
}
