//! Which functions and shared variables a kernel can reach.

use std::collections::BTreeSet;

use super::{Contents, ParseError, Parsed, Symbol};
use crate::limits::CALL_GRAPH_EDGES;

#[derive(Default)]
pub(crate) struct Reach {
    /// The kernel first.
    pub functions: Vec<u32>,
    /// How many of `functions` are reached without a call through a pointer.
    pub direct: usize,
    pub shared: BTreeSet<u32>,
    steps: usize,
}

impl Reach {
    pub fn of(contents: &Contents, kernel: usize) -> Self {
        Self::search(contents, kernel, &mut vec![false; contents.functions.len()])
    }

    /// `seen` has an entry for each function, and is all false before and after.
    fn search(contents: &Contents, kernel: usize, seen: &mut [bool]) -> Self {
        let mut reach = Self::default();
        reach.add(contents.entries[kernel], seen);
        let indirect = reach.follow(contents, 0, seen);
        reach.direct = reach.functions.len();
        if indirect {
            let callable = (0..)
                .zip(&contents.functions)
                .filter(|(_, function)| function.address_taken && !function.is_kernel);
            callable.for_each(|(index, _)| reach.add(index, seen));
            reach.steps += contents.functions.len();
            reach.follow(contents, reach.direct, seen);
        }
        reach.functions.iter().for_each(|&function| seen[function as usize] = false);
        reach
    }

    fn add(&mut self, function: u32, seen: &mut [bool]) {
        if !std::mem::replace(&mut seen[function as usize], true) {
            self.functions.push(function);
        }
    }

    /// Adds what `functions[next..]` use, and says whether any of them calls through a pointer.
    fn follow(&mut self, contents: &Contents, mut next: usize, seen: &mut [bool]) -> bool {
        let mut indirect = false;
        while let Some(&index) = self.functions.get(next) {
            let function = &contents.functions[index as usize];
            indirect |= function.calls_indirectly;
            self.steps += function.uses.len();
            for &symbol in &function.uses {
                match symbol {
                    Symbol::Function(callee) => self.add(callee, seen),
                    Symbol::Shared(variable) => drop(self.shared.insert(variable)),
                    _ => {}
                }
            }
            next += 1;
        }
        indirect
    }
}

/// Fills in what is known only once the whole module has been read.
pub(super) fn summarize(contents: &mut Contents) -> Parsed {
    for relocation in contents.initializers.iter().flat_map(|value| &value.relocations) {
        if let Symbol::Function(index) = relocation.symbol {
            contents.functions[index as usize].address_taken = true;
        }
    }
    if contents.shared.is_empty() {
        return Ok(());
    }
    let (mut steps, mut seen) = (0, vec![false; contents.functions.len()]);
    for kernel in 0..contents.kernels.len() {
        let reach = Reach::search(contents, kernel, &mut seen);
        steps += reach.steps;
        if steps > CALL_GRAPH_EDGES {
            let line = contents.functions[reach.functions[0] as usize].line;
            let message =
                format!("the kernels' call graphs exceed the limit of {CALL_GRAPH_EDGES} calls");
            return Err(Box::new(ParseError { line, column: 1, message }));
        }
        let variables = reach.shared.iter().map(|&index| &contents.shared[index as usize]);
        contents.kernels[kernel].static_shared_bytes = variables
            .filter(|variable| variable.bytes > 0)
            .fold(0, |end: usize, variable| end.next_multiple_of(variable.align) + variable.bytes);
    }
    Ok(())
}
