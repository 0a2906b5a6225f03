//! Writing a body's states as one ordinary method.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{FnArg, ImplItemFn, Lifetime, Path, ReturnType, Type};

use super::graph::{
    Act, Cause, Edge, Graph, HOLE, Hole, Kind, Resume, State, VarId, Vars, hidden, local,
};
use crate::literal::respan;
use crate::names::plain;
use crate::options::is_gas;

/// The module that generated code calls.
pub(super) fn support(krate: &Path) -> TokenStream {
    quote!(#krate::__private::body)
}

pub(in crate::steps) fn compiled_name(method: &Ident) -> Ident {
    Ident::new(
        &format!("__{}", plain(method)),
        Span::call_site().located_at(method.span()),
    )
}

/// The method starts if it is given its arguments, and otherwise goes on from where its flow says.
/// With no `graph`, a mistake has been reported. Its variables take the frame's cells from `cells` on.
pub(super) fn function(
    method: &ImplItemFn,
    graph: Option<&Graph>,
    krate: &Path,
    cells: usize,
) -> TokenStream {
    let (sig, support) = (&method.sig, support(krate));
    let mut inputs = sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let (Some(receiver), Some(context)) = (sig.receiver(), inputs.next()) else {
        return TokenStream::new();
    };
    let types: Vec<_> = inputs.map(|input| &input.ty).collect();
    let [arguments, flow, cx] =
        ["arguments", "flow", "cx"].map(|name| local(name, Span::call_site()));
    let body = graph.map_or(quote!(::core::unreachable!()), |graph| {
        let (this, paused) = (receiver.self_token, placeholder(&sig.output, &support));
        let prefix = if sig.ident == "activate" {
            String::new()
        } else {
            format!("{}::", plain(&sig.ident))
        };
        let (support, this, slots) = (support.clone(), quote!(#this), Vars::new());
        let mut emitter = Emitter {
            graph,
            support,
            paused,
            cells,
            prefix,
            this,
            slots,
        };
        emitter.slots = emitter.find_slots();
        emitter.body(&context.pat, types.len())
    });
    let attrs = method.attrs.iter().filter(|attr| !is_gas(attr));
    let (name, generics, bounds) = (
        compiled_name(&sig.ident),
        &sig.generics,
        &sig.generics.where_clause,
    );
    let (context, output) = (&context.ty, &sig.output);
    quote! {
        #(#attrs)*
        // One variable is declared in several states, and the code after a jump cannot always be left out.
        #[allow(unreachable_code, unused_assignments, unused_mut)]
        fn #name #generics(
            #receiver,
            #arguments: ::core::option::Option<(#(#types,)*)>,
            #flow: &mut #support::Flow<'_>,
            mut #cx: ::core::option::Option<#context>,
        ) #output #bounds {
            #body
        }
    }
}

/// What the method returns when it pauses. Nothing reads it.
fn placeholder(output: &ReturnType, support: &TokenStream) -> TokenStream {
    let ReturnType::Type(_, ty) = output else {
        return quote!(());
    };
    let is_result = matches!(crate::steps::ungroup(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| plain(&last.ident).ends_with("Result")));
    let at = hidden(ty.span());
    let function = Ident::new(if is_result { "paused" } else { "blank" }, at);
    let support = respan(support.clone(), at);
    quote_spanned!(at=> #support::#function::<#ty>())
}

struct Emitter<'a> {
    graph: &'a Graph,
    support: TokenStream,
    paused: TokenStream,
    cells: usize,
    /// What tells this method's variables from the others' in a save.
    prefix: String,
    this: TokenStream,
    /// The variables that are in more than one state, or have no value where they are declared.
    slots: Vars,
}

impl Emitter<'_> {
    fn body(&self, context: &syn::Pat, argument_count: usize) -> TokenStream {
        let (graph, here) = (self.graph, Span::call_site());
        let [arguments, flow, cx, state] =
            ["arguments", "flow", "cx", "state"].map(|name| local(name, here));
        let (some, none) = (
            quote!(::core::option::Option::Some),
            quote!(::core::option::Option::None),
        );
        let each: Vec<_> = (0..argument_count)
            .map(|n| local(format!("argument{n}"), here))
            .collect();
        let given: Vec<_> = (0..argument_count)
            .map(|n| local(format!("given{n}"), here))
            .collect();

        let slots = (0..graph.vars.len())
            .filter(|&var| self.has_slot(var))
            .map(|var| {
                let slot = self.slot(var);
                match &graph.vars[var].kind {
                    Kind::Deferred(Some(ty)) => {
                        quote!(let mut #slot: ::core::option::Option<#ty> = #none;)
                    }
                    _ => quote!(let mut #slot = #none;),
                }
            });
        let resumes = graph
            .resumes
            .iter()
            .filter(|resume| graph.edges[resume.edge].held.is_some());
        let tasks = resumes
            .clone()
            .filter(|resume| matches!(resume.cause, Cause::Finished | Cause::Fired));
        let markers = tasks.map(|resume| local(format!("task{}", resume.site), resume.span));
        let resumes = resumes.map(|resume| self.resume(resume));
        let states = graph.states.iter().enumerate().filter_map(|(id, state)| {
            let code = self.state(state, state.carried.as_ref()?);
            Some(quote!(#id => { #code }))
        });
        let (items, paused, label) = (&graph.items, &self.paused, label());
        quote! {
            #(let mut #each = #none;)*
            #(#slots)*
            #(let #markers = ::core::marker::PhantomData;)*
            let mut #state: ::core::primitive::usize = match #arguments {
                #some((#(#given,)*)) => { #(#each = #some(#given);)* 0 }
                #none => match #flow.site() {
                    #(#resumes)*
                    _ => #flow.lost(),
                },
            };
            let #some(#context) = #flow.go_on(#cx) else { return #paused };
            #items
            loop {
                // Inside a labelled block, a `break` that a macro hides cannot leave this loop.
                #state = #label: {
                    match #state {
                        #(#states)*
                        _ => ::core::unreachable!(),
                    }
                };
            }
        }
    }

    fn slot(&self, var: VarId) -> Ident {
        local(format!("slot{var}"), self.graph.vars[var].ident.span())
    }

    fn find_slots(&self) -> Vars {
        let mut slots = Vars::new();
        for state in &self.graph.states {
            let Some(carried) = &state.carried else {
                continue;
            };
            let is_deferred = |var: &VarId| matches!(self.graph.vars[*var].kind, Kind::Deferred(_));
            let named = self.named(&self.graph.blocks[state.block].acts).into_iter();
            slots.extend(named.filter(|var| is_deferred(var) || state.scope.contains(var)));
            slots.extend(carried);
        }
        slots
    }

    fn has_slot(&self, var: VarId) -> bool {
        self.slots.contains(&var)
    }

    /// The variables that code names, those that its edges hand on included.
    fn named(&self, acts: &[Act]) -> Vars {
        let each = acts.iter().flat_map(|act| match act {
            Act::Read(var) | Act::Write(var) | Act::Consume(var) => Vars::from([*var]),
            Act::Branch(paths) => paths.iter().flat_map(|path| self.named(path)).collect(),
            Act::Enter(block) => self.named(&self.graph.blocks[*block].acts),
            Act::Leave(edge) => self.handed(&self.graph.edges[*edge]).collect(),
            Act::Stop => Vars::new(),
        });
        each.collect()
    }

    fn handed<'e>(&'e self, edge: &'e Edge) -> impl Iterator<Item = VarId> {
        let carried = self.graph.states[edge.to].carried.iter().flatten().copied();
        carried.filter(|&var| edge.held.is_some() && Some(var) != edge.result)
    }

    /// The variables that are saved at a pause, with their cells and their names in a save.
    fn saved(&self, edge: &Edge) -> Vec<(VarId, usize, String)> {
        let mut saved: Vec<(VarId, usize, String)> = Vec::new();
        for var in self.handed(edge) {
            let mut key = format!("{}{}", self.prefix, self.graph.vars[var].key);
            while saved.iter().any(|other| other.2 == key) {
                key.push('\'');
            }
            saved.push((var, self.cells + var, key));
        }
        saved
    }

    fn resume(&self, resume: &Resume) -> TokenStream {
        let (edge, site, paused) = (&self.graph.edges[resume.edge], resume.site, &self.paused);
        let [flow, cx, output] = ["flow", "cx", "output"].map(|name| local(name, resume.span));
        let (some, none) = (
            quote!(::core::option::Option::Some),
            quote!(::core::option::Option::None),
        );
        let marker = local(format!("task{site}"), resume.span);
        let result = match &resume.cause {
            Cause::Finished => {
                quote!(if #flow.waits_for_more() { return #paused; } let #output = #flow.output(#marker);)
            }
            Cause::Fired => quote!(let #output = #flow.output(#marker);),
            Cause::TimedOut => quote!(let #output = #some(#none);),
            Cause::Helper(helper) => {
                let (this, compiled) = (&self.this, compiled_name(helper));
                quote! {
                    let #output = #some(#this.#compiled(#none, #flow, #cx.as_deref_mut()));
                    if #flow.paused_in(#site) && !#flow.is_loading() { return #paused; }
                }
            }
        };
        let restores = self.saved(edge).into_iter().map(|(var, cell, key)| {
            let slot = self.slot(var);
            let flow = local("flow", slot.span());
            quote_spanned!(slot.span()=> #flow.restore(&mut #slot, #cell, #key);)
        });
        let wrappers = &resume.wrappers;
        let output = quote!(#output #(.map(#wrappers))*);
        let deliver = match edge
            .result
            .filter(|&var| self.has_slot(var))
            .map(|var| self.slot(var))
        {
            Some(slot) => quote!(#slot = #output;),
            None => quote!(_ = #output;),
        };
        let to = edge.to;
        quote!(#site => { #result #(#restores)* #deliver #to })
    }

    fn state(&self, state: &State, carried: &Vars) -> TokenStream {
        let (block, support) = (&self.graph.blocks[state.block], &self.support);
        let named = self.named(&block.acts);
        let mut code = TokenStream::new();
        for &id in &state.scope {
            let (var, slot) = (&self.graph.vars[id], self.slot(id));
            let (name, mutable) = (&var.ident, var.mutable.then(|| quote!(mut)));
            if carried.contains(&id) {
                let alias = self.alias(id);
                code.extend(quote!(let #mutable #name = #support::take(&mut #slot); #alias));
            } else if named.contains(&id) {
                code.extend(self.unassigned(id));
            }
        }
        code.extend(self.fill(block.code.clone()));
        code
    }

    /// Declares a variable that has no value yet, with the type that it has in the other states.
    fn unassigned(&self, id: VarId) -> TokenStream {
        let (var, slot, alias) = (&self.graph.vars[id], self.slot(id), self.alias(id));
        let (name, support) = (&var.ident, &self.support);
        let link = quote!(#name = #support::take(&mut #slot););
        if var.mutable {
            quote!(let mut #name; if false { #link } #alias)
        } else {
            quote!(let #name; if false { #link ::core::unreachable!() } #alias)
        }
    }

    /// A macro that means this variable, even where another has shadowed it.
    fn alias(&self, id: VarId) -> Option<TokenStream> {
        let (var, alias) = (&self.graph.vars[id], format_ident!("__variable{id}"));
        let name = &var.ident;
        var.shadowed
            .then(|| quote!(macro_rules! #alias { () => { #name } }))
    }

    fn value(&self, id: VarId) -> TokenStream {
        let (var, alias) = (&self.graph.vars[id], format_ident!("__variable{id}"));
        let name = &var.ident;
        if var.shadowed {
            quote!(#alias!())
        } else {
            quote!(#name)
        }
    }

    fn declared(&self, id: VarId) -> TokenStream {
        let (var, slot, support) = (&self.graph.vars[id], self.slot(id), &self.support);
        if matches!(var.kind, Kind::Deferred(_)) {
            return if self.has_slot(id) {
                self.unassigned(id)
            } else {
                TokenStream::new()
            };
        }
        let (name, alias) = (&var.ident, self.alias(id));
        let link = self
            .has_slot(id)
            .then(|| quote!(#support::same_type(&#slot, &#name);));
        let check = var.dropped_early.then(|| {
            let support = respan(support.clone(), slot.span());
            quote_spanned!(slot.span()=> #support::probe(&#name).check();)
        });
        quote!(#alias #link #check)
    }

    fn edge(&self, edge: &Edge) -> TokenStream {
        let Some(held) = &edge.held else {
            return quote!(::core::unreachable!());
        };
        // A deferred variable's type may not be known where it is declared.
        let deferred = held.iter().filter(|&&id| {
            let var = &self.graph.vars[id];
            var.dropped_early && matches!(var.kind, Kind::Deferred(_))
        });
        let checks = deferred.map(|&id| {
            let slot = self.slot(id);
            let support = respan(self.support.clone(), slot.span());
            quote_spanned!(slot.span()=> #support::probe_slot(&#slot).check();)
        });
        if edge.result.is_none() {
            let (slots, values) = (
                self.handed(edge).map(|var| self.slot(var)),
                self.handed(edge).map(|var| self.value(var)),
            );
            let (to, label) = (edge.to, label());
            return quote!({ #(#checks)* #(#slots = ::core::option::Option::Some(#values);)* break #label #to; });
        }
        let keeps = self.saved(edge).into_iter().map(|(var, cell, key)| {
            let (slot, value) = (self.slot(var), self.value(var));
            let flow = local("flow", slot.span());
            quote_spanned!(slot.span()=> #flow.keep(&mut #slot, #cell, #key, #value);)
        });
        let (flow, paused) = (local("flow", Span::call_site()), &self.paused);
        quote!({ #(#checks)* #(#keeps)* #flow.pause(); return #paused; })
    }

    fn fill(&self, code: TokenStream) -> TokenStream {
        let each = code.into_iter().map(|tree| match tree {
            TokenTree::Group(group) => {
                let mut filled = Group::new(group.delimiter(), self.fill(group.stream()));
                filled.set_span(group.span());
                TokenTree::from(filled).into()
            }
            TokenTree::Ident(ref word) => {
                let number = word
                    .to_string()
                    .strip_prefix(HOLE)
                    .and_then(|n| n.parse::<usize>().ok());
                match number.and_then(|n| self.graph.holes.get(n)) {
                    Some(Hole::Block(block)) => self.fill(self.graph.blocks[*block].code.clone()),
                    Some(Hole::Edge(edge)) => self.edge(&self.graph.edges[*edge]),
                    Some(Hole::Declared(var)) => self.declared(*var),
                    None => tree.into(),
                }
            }
            other => TokenStream::from(other),
        });
        each.collect()
    }
}

fn label() -> Lifetime {
    Lifetime::new("'__state", Span::mixed_site())
}
