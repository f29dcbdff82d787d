//! Proves inequalities between polynomials, from what is known at a place in a kernel.
//!
//! To show that a goal is positive, it subtracts a multiple of a known fact that cancels the goal's
//! greatest term, and goes on with what is left. That ends at a number, at a question for the host,
//! or at values that exist before a loop. Those are the three places where a bound can be settled.

use rustc_hash::FxHashMap;

use super::polynomial::{Atom, Monomial, Polynomial};
use crate::checked::assumptions::Oracle;
use crate::checked::host::HostId;
use crate::{Axis, Id};

/// How many goals one proof may try, which keeps a hopeless one short.
const FUEL: u32 = 200;
const DEEPEST: u32 = 24;

/// What an atom stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The value of an instruction.
    Value(Id),
    /// A value that the host knows.
    Host(HostId),
    ThreadIndex(Axis),
    BlockIndex(Axis),
    /// How many times a loop has gone round.
    Iteration(Id),
    /// A dividend over a positive divisor, rounded down.
    Quotient(Polynomial, Polynomial),
    /// What that leaves.
    Remainder(Polynomial, Polynomial),
}

/// One of the values that an atom can have, with what holds when it does.
#[derive(Clone, Debug)]
pub struct Case {
    pub value: Polynomial,
    pub facts: Vec<Polynomial>,
}

/// What holds of an atom wherever it exists.
#[derive(Clone, Debug)]
pub struct Knowledge {
    pub meaning: Meaning,
    pub interval: (i128, i128),
    /// Polynomials that are not negative.
    pub facts: Vec<Polynomial>,
    pub cases: Vec<Case>,
}

/// What a proof may rest on, beside the facts.
#[derive(Clone, Copy)]
pub enum Grounds<'a> {
    Nothing,
    Launch,
    /// The launch, and conditions on atoms for which this holds.
    Conditions(&'a dyn Fn(&Meaning) -> bool),
}

/// What a proof came to rest on: polynomials that must be positive.
#[derive(Default)]
pub struct Proof {
    pub on_host: Vec<Polynomial>,
    pub on_device: Vec<Polynomial>,
}

struct Search<'a> {
    grounds: Grounds<'a>,
    fuel: u32,
    proof: Proof,
    first_denied: Option<Polynomial>,
}

pub struct Prover<'o, 'a> {
    pub oracle: &'o mut Oracle<'a>,
    atoms: FxHashMap<Atom, Knowledge>,
    by_meaning: FxHashMap<Meaning, Atom>,
    /// Polynomials that are not negative at the place in question.
    pub facts: Vec<Polynomial>,
}

impl<'o, 'a> Prover<'o, 'a> {
    pub fn new(oracle: &'o mut Oracle<'a>) -> Self {
        let (atoms, by_meaning, facts) = Default::default();
        Self { oracle, atoms, by_meaning, facts }
    }

    /// The atom with this meaning. If it is new, `facts` tells what always holds of it.
    pub fn atom(
        &mut self,
        meaning: Meaning,
        interval: (i128, i128),
        facts: impl FnOnce(&Polynomial) -> Vec<Polynomial>,
    ) -> Atom {
        if let Some(&known) = self.by_meaning.get(&meaning) {
            return known;
        }
        let atom = match meaning {
            Meaning::Host(id) => Atom::Host(id),
            _ => Atom::Device(self.atoms.len() as u32),
        };
        let facts = facts(&atom.into());
        self.by_meaning.insert(meaning.clone(), atom);
        self.atoms.insert(atom, Knowledge { meaning, interval, facts, cases: Vec::new() });
        atom
    }

    pub fn find(&self, meaning: &Meaning) -> Option<Atom> {
        self.by_meaning.get(meaning).copied()
    }

    pub fn knowledge(&self, atom: Atom) -> &Knowledge {
        &self.atoms[&atom]
    }

    pub fn set_cases(&mut self, atom: Atom, cases: Vec<Case>) {
        self.atoms.get_mut(&atom).expect("the atom was made here").cases = cases;
    }

    pub fn interval(&self, polynomial: &Polynomial) -> Option<(i128, i128)> {
        polynomial.interval(|atom| self.atoms[&atom].interval)
    }

    /// Whether `low <= high` in every launch.
    pub fn is_always_at_most(&mut self, low: &Polynomial, high: &Polynomial) -> bool {
        self.prove(&(&(high - low) + 1), Grounds::Nothing).is_some()
    }

    /// Whether `low <= high` in the launches that the kernel is compiled for.
    pub fn is_at_most(&mut self, low: &Polynomial, high: &Polynomial) -> bool {
        self.prove_positive(&(&(high - low) + 1)).is_some()
    }

    pub fn is_within(&mut self, polynomial: &Polynomial, (low, high): (i128, i128)) -> bool {
        self.is_at_most(&low.into(), polynomial) && self.is_at_most(polynomial, &high.into())
    }

    /// Assumes something of the launch only if it has to.
    pub fn prove_positive(&mut self, goal: &Polynomial) -> Option<Proof> {
        self.prove(goal, Grounds::Nothing).or_else(|| self.prove(goal, Grounds::Launch))
    }

    /// Proves that `goal` is positive.
    pub fn prove(&mut self, goal: &Polynomial, grounds: Grounds<'_>) -> Option<Proof> {
        let mut search =
            Search { grounds, fuel: FUEL, proof: Proof::default(), first_denied: None };
        if self.search(goal.clone(), 0, &mut search) {
            search.proof.on_host.iter().for_each(|condition| self.oracle.rely_on(condition, true));
            return Some(search.proof);
        }
        if let Some(condition) = search.first_denied {
            self.oracle.rely_on(&condition, false);
        }
        None
    }

    fn search(&mut self, goal: Polynomial, depth: u32, search: &mut Search<'_>) -> bool {
        let goal = goal.tightened();
        match self.interval(&goal) {
            Some((least, _)) if least > 0 => return true,
            Some((_, most)) if most <= 0 => return false,
            _ if goal.is_lost() || search.fuel == 0 || depth > DEEPEST => return false,
            _ => search.fuel -= 1,
        }
        if goal.is_host() && !matches!(search.grounds, Grounds::Nothing) {
            match self.oracle.is_positive(&goal) {
                Some(true) => search.proof.on_host.push(goal),
                Some(false) => {
                    search.first_denied.get_or_insert(goal);
                    return false;
                }
                None => return false,
            }
            return true;
        }
        if let Grounds::Conditions(is_usable) = search.grounds
            && goal.atoms().all(|atom| is_usable(&self.atoms[&atom].meaning))
        {
            search.proof.on_device.push(goal);
            return true;
        }
        let atom = goal.leading_atom().expect("the interval of a number decides it");
        let attempt = |this: &mut Self, search: &mut Search<'_>, step: Step<'_>| {
            let kept = (search.proof.on_host.len(), search.proof.on_device.len());
            let succeeds = match step {
                Step::Subtract(fact) => this.subtract(&goal, fact, depth + 1, search),
                Step::Split => this.split(&goal, atom, depth + 1, search),
            };
            if !succeeds {
                search.proof.on_host.truncate(kept.0);
                search.proof.on_device.truncate(kept.1);
            }
            succeeds
        };
        let facts = self.facts_that_cancel(&goal, atom);
        let (low, high) = self.atoms[&atom].interval;
        let own = Polynomial::from(atom);
        let is_rising = goal.terms()[0].1 > 0;
        let bound = if is_rising { &own - low } else { &-&own + high };
        // A condition that rests on the range of a wide type would hardly ever hold.
        let is_hopeless = matches!(search.grounds, Grounds::Conditions(_))
            && (if is_rising { low } else { high }).abs() > 1 << 30;
        facts.iter().any(|fact| attempt(self, search, Step::Subtract(fact)))
            || attempt(self, search, Step::Split)
            || !is_hopeless && attempt(self, search, Step::Subtract(&bound))
    }

    /// The facts that bound the goal's greatest atom from the side that matters, newest first.
    fn facts_that_cancel(&self, goal: &Polynomial, atom: Atom) -> Vec<Polynomial> {
        let fits = |fact: &&Polynomial| {
            fact.leading_atom() == Some(atom) && (fact.terms()[0].1 > 0) == (goal.terms()[0].1 > 0)
        };
        self.facts.iter().rev().chain(&self.atoms[&atom].facts).filter(fits).cloned().collect()
    }

    /// If `a * goal - b * fact` is positive for `a` and `b` that are not negative, so is the goal.
    fn subtract(
        &mut self,
        goal: &Polynomial,
        fact: &Polynomial,
        depth: u32,
        search: &mut Search<'_>,
    ) -> bool {
        let (of_goal, goal_factor) = &goal.terms()[0];
        // A bound that is too large for a polynomial is lost, and has no terms.
        let Some((of_fact, fact_factor)) = fact.terms().first() else { return false };
        let (a, b): (Monomial, _) = (of_fact.without(of_goal), of_goal.without(of_fact));
        let mut factors = a.atoms().iter().chain(b.atoms());
        if !factors.all(|&atom| self.search(&Polynomial::from(atom) + 1, depth, search)) {
            return false;
        }
        let (a, b) =
            (Polynomial::term(a, fact_factor.abs()), Polynomial::term(b, goal_factor.abs()));
        self.search(&(&a * goal) - &(&b * fact), depth, search)
    }

    fn split(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        depth: u32,
        search: &mut Search<'_>,
    ) -> bool {
        let cases = self.atoms[&atom].cases.clone();
        !cases.is_empty()
            && cases.into_iter().all(|case| {
                let outer = self.facts.len();
                self.facts.extend(case.facts);
                let holds = self.search(goal.substitute(atom, &case.value), depth, search);
                self.facts.truncate(outer);
                holds
            })
    }
}

enum Step<'a> {
    Subtract(&'a Polynomial),
    Split,
}
