//! The locals of a body that is waiting, and how they are saved.

use std::any::Any;

use smallvec::SmallVec;

use super::Loading;
use crate::ability::{AbilityInfo, Activation, Body, State};
use crate::codec::{Encode, Encoded};
use crate::error::Error;
use crate::runtime::Pools;
use crate::save::{LoadError, NameKind, Names, Restoring, record};
use crate::task::Waiting;

/// What a body can keep across a wait.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be kept across a wait",
    label = "this is used after a wait, so it is saved with the ability",
    note = "keep plain data that derives `Clone`, `Serialize` and `Deserialize`; in place of a borrow or a guard, keep a copy, or take it again after the wait"
)]
pub trait Local: Sized + 'static {
    // Methods instead of a supertrait, whose own error would replace the message above.
    #[doc(hidden)]
    fn boxed(self) -> Box<dyn Kept>;

    #[doc(hidden)]
    fn decode(by_name: bool, bytes: &[u8]) -> Result<Box<dyn Kept>, Error>;
}

#[diagnostic::do_not_recommend]
impl<T: State> Local for T {
    fn boxed(self) -> Box<dyn Kept> {
        Box::new(Some(self))
    }

    fn decode(by_name: bool, bytes: &[u8]) -> Result<Box<dyn Kept>, Error> {
        T::__decode("the variable", by_name, bytes).map(Self::boxed)
    }
}

pub(crate) type Decode = fn(&Encoded) -> Result<Box<dyn Kept>, Error>;

/// An `Option` of a local, with its type erased. Its box is used again by each wait.
pub trait Kept: Any + Send + Sync {
    fn value(&self) -> Option<crate::ability::Erased<'_>>;
    fn clear(&mut self);
    fn boxed_clone(&self) -> Box<dyn Kept>;
}

impl<T: State> Kept for Option<T> {
    fn value(&self) -> Option<crate::ability::Erased<'_>> {
        self.as_ref().map(T::__erased)
    }

    fn clear(&mut self) {
        *self = None;
    }

    fn boxed_clone(&self) -> Box<dyn Kept> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Kept> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Frame {
    /// A cell for each variable of the ability's `async` methods, none of which calls itself.
    cells: Vec<Option<(&'static str, Box<dyn Kept>)>>,
    /// The sites of the calls that led to the wait, innermost first.
    pub(super) calls: SmallVec<[u16; 4]>,
}

record! {
    SavedFrame {
        calls: Vec<String>,
        locals: Vec<(String, Encoded)>,
    }
}

impl Frame {
    #[inline]
    pub(super) fn from_pool(pools: &mut Pools, ability: u32) -> Box<Self> {
        let spare = pools.frames.get_mut(ability as usize).and_then(Vec::pop);
        spare.unwrap_or_default()
    }

    /// Drops the locals, the latest first, and keeps their boxes for the ability's next run.
    pub(crate) fn retire(mut self: Box<Self>, pools: &mut Pools, ability: u32) {
        self.cells
            .iter_mut()
            .rev()
            .flatten()
            .for_each(|cell| cell.1.clear());
        self.calls.clear();
        let pools = &mut pools.frames;
        pools.resize_with(pools.len().max(ability as usize + 1), Vec::new);
        pools[ability as usize].push(self);
    }

    #[inline]
    fn cell<T: 'static>(&mut self, cell: usize) -> Option<(&mut &'static str, &mut Option<T>)> {
        let (name, value) = self.cells.get_mut(cell)?.as_mut()?;
        Some((name, (&mut **value as &mut dyn Any).downcast_mut()?))
    }

    #[inline]
    pub(super) fn put<T: Local>(&mut self, cell: usize, name: &'static str, value: T) {
        match self.cell(cell) {
            Some(place) => (*place.0, *place.1) = (name, Some(value)),
            None => self.fill(cell, name, value.boxed()),
        }
    }

    pub(super) fn fill(&mut self, cell: usize, name: &'static str, value: Box<dyn Kept>) {
        self.cells
            .resize_with(self.cells.len().max(cell + 1), || None);
        self.cells[cell] = Some((name, value));
    }

    #[inline]
    pub(super) fn take<T: 'static>(&mut self, cell: usize, name: &str) -> Result<T, Error> {
        let value = self.cell(cell).and_then(|place| place.1.take());
        value.ok_or_else(|| missing(name))
    }

    fn locals(&self) -> impl Iterator<Item = (&'static str, &dyn Encode)> {
        let cells = self.cells.iter().flatten();
        cells.filter_map(|(name, kept)| Some((*name, kept.value()?.0)))
    }
}

#[cold]
fn missing(name: &str) -> Error {
    Error::invalid(format!("it needs `{name}`, which was not kept"))
}

impl Activation {
    /// The frame of its body, if that is waiting.
    fn waiting_frame(&self, info: &AbilityInfo) -> Option<&Frame> {
        let waits = || {
            self.tasks
                .iter()
                .any(|task| usize::from(task.step) < info.code.sites)
        };
        self.frame.as_deref().filter(|_| waits())
    }

    pub(crate) fn locals(
        &self,
        info: &AbilityInfo,
    ) -> impl Iterator<Item = (&'static str, &dyn Encode)> {
        self.waiting_frame(info).into_iter().flat_map(Frame::locals)
    }

    pub(crate) fn save_frame<'w>(
        &self,
        info: &'w AbilityInfo,
        names: &mut Names<'w>,
    ) -> Result<Option<SavedFrame>, Error> {
        let Some(frame) = self.waiting_frame(info) else {
            return Ok(None);
        };
        let calls = frame
            .calls
            .iter()
            .map(|&site| info.code.steps[usize::from(site)]);
        calls
            .clone()
            .for_each(|site| names.add_step(info.id.name(), site));
        let locals = frame
            .locals()
            .map(|(name, value)| Ok((name.into(), names.encode(name, value)?)));
        Ok(Some(SavedFrame {
            calls: calls.map(Into::into).collect(),
            locals: locals.collect::<Result<_, Error>>()?,
        }))
    }
}

impl Restoring<'_, '_> {
    /// The frame, if the body still has each of the saved waits and can go on from it. `calls` are
    /// the numbers that the saved calls have now.
    pub(crate) fn frame(
        &self,
        info: &AbilityInfo,
        body: &mut dyn Body,
        tasks: &[Waiting],
        calls: SmallVec<[u16; 4]>,
        saved: &SavedFrame,
    ) -> Result<Box<Frame>, LoadError> {
        let read = |name: &str, decode: Decode| {
            let (_, value) = saved
                .locals
                .iter()
                .find(|local| local.0 == name)
                .ok_or_else(|| missing(name))?;
            let value = self.translation.read(NameKind::Step, [0; 2], value, decode);
            value.map_err(|error| Error::invalid(format!("`{name}` has changed: {error}")))
        };
        if !tasks
            .iter()
            .any(|task| usize::from(task.step) < info.code.sites)
        {
            return Err(LoadError::incompatible(format!(
                "`{}` was at a wait that is now a step; have a `Migration` drop that `NameKind::Step` to cancel it",
                info.id
            )));
        }
        let mut frame = Box::<Frame>::default();
        for waiting in tasks
            .iter()
            .filter(|task| usize::from(task.step) < info.code.sites)
        {
            let (site, task) = (
                usize::from(waiting.step),
                self.run.schema.tasks[waiting.kind as usize].name,
            );
            frame.calls.clone_from(&calls);
            body.load(&mut frame, site, Loading { task, read: &read }).map_err(|error| {
                let (ability, site) = (&info.id, info.code.steps[site]);
                LoadError::incompatible(format!(
                    "`{ability}` cannot go on from `{site}`, since {error}; have a `Migration` drop this `NameKind::Step` to cancel it"
                ))
            })?;
        }
        frame.calls = calls;
        Ok(frame)
    }
}
