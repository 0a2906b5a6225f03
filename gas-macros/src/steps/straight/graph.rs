//! A body, cut into states.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{Expr, Type};

/// Positions in the lists of a [`Graph`].
pub(super) type VarId = usize;
pub(super) type BlockId = usize;
pub(super) type StateId = usize;
pub(super) type EdgeId = usize;

pub(super) type Vars = BTreeSet<VarId>;

pub(super) const HOLE: &str = "__gas_hole_";

#[derive(Default)]
pub(super) struct Graph {
    /// In the order they are declared.
    pub(super) vars: Vec<Var>,
    pub(super) blocks: Vec<Block>,
    /// The body starts at the first.
    pub(super) states: Vec<State>,
    pub(super) edges: Vec<Edge>,
    pub(super) resumes: Vec<Resume>,
    pub(super) holes: Vec<Hole>,
    /// The items that the body declares, which every state can see.
    pub(super) items: TokenStream,
}

/// A variable that is declared in a block which waits.
pub(super) struct Var {
    pub(super) ident: Ident,
    /// What saves and the debugger call it.
    pub(super) key: String,
    pub(super) kind: Kind,
    pub(super) mutable: bool,
    /// Whether it is plain from its declaration that it holds a reference.
    pub(super) borrows: bool,
    /// Whether another variable of the body has its name.
    pub(super) shadowed: bool,
    /// Whether it may be dropped before its scope ends.
    pub(super) dropped_early: bool,
}

pub(super) enum Kind {
    Bound,
    /// Declared without a value, and perhaps with a type.
    Deferred(Option<Box<Type>>),
    /// The macro's own, for a value on its way from one state to another.
    Temporary,
    /// What a `for` loop has left to visit.
    Cursor,
}

/// Code without a wait in it. It ends by leaving its state, in this block or in those inside it.
#[derive(Default)]
pub(super) struct Block {
    pub(super) code: TokenStream,
    pub(super) acts: Vec<Act>,
}

/// What code does, as far as variables go.
pub(super) enum Act {
    Read(VarId),
    /// Gives it a value, whatever it held.
    Write(VarId),
    /// Moves or copies all of it.
    Consume(VarId),
    /// Exactly one of these paths is taken.
    Branch(Vec<Vec<Act>>),
    Enter(BlockId),
    Leave(EdgeId),
    /// Returns or panics.
    Stop,
}

/// Whether code that follows these acts is never reached.
pub(super) fn diverges(acts: &[Act]) -> bool {
    acts.iter().any(|act| match act {
        Act::Leave(_) | Act::Stop => true,
        Act::Branch(paths) => paths.iter().all(|path| diverges(path)),
        _ => false,
    })
}

pub(super) struct State {
    pub(super) block: BlockId,
    pub(super) scope: Vec<VarId>,
    /// The variables that it is handed, or `None` if nothing leads to it.
    pub(super) carried: Option<Vars>,
}

pub(super) struct Edge {
    pub(super) to: StateId,
    /// If the body pauses on the way: the variable that is given the result of the wait.
    pub(super) result: Option<VarId>,
    /// The variables that may hold a value that is still theirs to drop, or `None` if it is never taken.
    pub(super) held: Option<Vars>,
}

/// A way back into a paused body.
pub(super) struct Resume {
    pub(super) site: usize,
    pub(super) edge: EdgeId,
    pub(super) cause: Cause,
    /// The constructors to put around the result, innermost first.
    pub(super) wrappers: Vec<TokenStream>,
    pub(super) span: Span,
}

pub(super) enum Cause {
    /// A task has given its last output.
    Finished,
    /// A task has given any output.
    Fired,
    TimedOut,
    /// A helper is to go on, and may return.
    Helper(Ident),
}

/// Code that can be written only once it is known which variables each state needs.
pub(super) enum Hole {
    Block(BlockId),
    Edge(EdgeId),
    /// What follows the declaration of a variable.
    Declared(VarId),
}

impl Graph {
    pub(super) fn block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    pub(super) fn edge(&mut self, to: StateId, result: Option<VarId>) -> EdgeId {
        self.edges.push(Edge {
            to,
            result,
            held: None,
        });
        self.edges.len() - 1
    }

    pub(super) fn hole(&mut self, hole: Hole) -> Ident {
        self.holes.push(hole);
        format_ident!("{HOLE}{}", self.holes.len() - 1)
    }

    /// The helpers that it awaits.
    pub(super) fn calls(&self) -> impl Iterator<Item = &Ident> {
        self.resumes
            .iter()
            .filter_map(|resume| match &resume.cause {
                Cause::Helper(name) => Some(name),
                _ => None,
            })
    }
}

/// A loop or labelled block that waits, so that a jump out of it is an edge.
pub(super) struct Target {
    pub(super) label: Option<Ident>,
    /// Where `continue` goes, if it is a loop.
    pub(super) again: Option<StateId>,
    pub(super) out: Join,
}

/// Where paths meet, and the variable in which each brings its value.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub(super) state: StateId,
    pub(super) value: VarId,
}

/// A span that points at `at`, and whose variables the user's code cannot name.
pub(super) fn hidden(at: Span) -> Span {
    Span::mixed_site().located_at(at)
}

/// A variable of the macro's own.
pub(super) fn local(name: impl std::fmt::Display, at: Span) -> Ident {
    Ident::new(&format!("__{name}"), hidden(at))
}

pub(super) fn verbatim(tokens: impl ToTokens) -> Expr {
    Expr::Verbatim(tokens.into_token_stream())
}
