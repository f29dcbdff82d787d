//! Which functions and shared variables a kernel can reach.

use std::collections::{BTreeSet, HashSet};

use super::{Contents, ParseError, Parsed, Symbol};

/// Steps that all kernels of a module may take through its call graph, which bounds parse time.
const STEPS: usize = 1 << 26;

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
        let mut reach = Self { functions: vec![contents.entries[kernel]], ..Self::default() };
        let mut seen = HashSet::from([contents.entries[kernel]]);
        let indirect = reach.follow(contents, 0, &mut seen);
        reach.direct = reach.functions.len();
        if indirect {
            let callable = (0..).zip(&contents.functions).filter(|(index, function)| {
                function.address_taken && !function.is_kernel && seen.insert(*index)
            });
            reach.functions.extend(callable.map(|(index, _)| index));
            reach.steps += contents.functions.len();
            reach.follow(contents, reach.direct, &mut seen);
        }
        reach
    }

    /// Adds what `functions[next..]` use, and says whether any of them calls through a pointer.
    fn follow(&mut self, contents: &Contents, mut next: usize, seen: &mut HashSet<u32>) -> bool {
        let mut indirect = false;
        while let Some(&index) = self.functions.get(next) {
            let function = &contents.functions[index as usize];
            indirect |= function.calls_indirectly;
            self.steps += function.uses.len();
            for &symbol in &function.uses {
                match symbol {
                    Symbol::Function(callee) if seen.insert(callee) => self.functions.push(callee),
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
    let mut steps = 0;
    for kernel in 0..contents.kernels.len() {
        let reach = Reach::of(contents, kernel);
        steps += reach.steps;
        if steps > STEPS {
            let line = contents.functions[reach.functions[0] as usize].line;
            let message = format!("the kernels' call graphs exceed the limit of {STEPS} calls");
            return Err(Box::new(ParseError { line, column: 1, message }));
        }
        let variables = reach.shared.iter().map(|&index| &contents.shared[index as usize]);
        contents.kernels[kernel].static_shared_bytes = variables
            .filter(|variable| variable.bytes > 0)
            .fold(0, |end: usize, variable| end.next_multiple_of(variable.align) + variable.bytes);
    }
    Ok(())
}
