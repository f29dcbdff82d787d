//! What a type that is written in device code stands for. A macro knows only how it is spelled.

use syn::spanned::Spanned;
use syn::{GenericArgument, Generics, Ident, Path, PathArguments, ReturnType, Type};
use syn::{TypeParamBound, WherePredicate, parse_quote_spanned};

const PRIMITIVES: [&str; 13] =
    ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];
const HALVES: [&str; 2] = ["f16", "bf16"];
const NUMBER_TRAITS: [&str; 4] = ["Float", "Integer", "Number", "Scalar"];

#[derive(Clone)]
pub struct Types {
    pub cuvee: Path,
    /// The type parameters that are bounded as numbers.
    numbers: Vec<Ident>,
}

pub fn is_primitive(name: &Ident) -> bool {
    is_among(name, &PRIMITIVES)
}

pub fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.iter().any(|known| name == known)
}

/// The type without the parentheses, visible or not, that are around it.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The last name in the path of a type, such as `Matrix` for `kernel::Matrix<f32>`.
pub fn name_of(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last().map(|it| &it.ident),
        _ => None,
    }
}

impl Types {
    pub fn new(cuvee: Path) -> Self {
        Self { cuvee, numbers: Vec::new() }
    }

    /// The same, inside an item with these generics, whose `Fn` bounds it maps.
    pub fn within(&self, generics: &mut Generics) -> Self {
        let mut this = self.clone();
        let mut bounded: Vec<_> = Vec::new();
        for parameter in &mut generics.params {
            if let syn::GenericParam::Type(it) = parameter {
                bounded.push((Some(it.ident.clone()), &mut it.bounds));
            }
        }
        for predicate in generics.where_clause.iter_mut().flat_map(|it| &mut it.predicates) {
            if let WherePredicate::Type(it) = predicate {
                bounded.push((name_of(&it.bounded_ty).cloned(), &mut it.bounds));
            }
        }
        let is_number_trait = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(it) => {
                it.path.segments.last().is_some_and(|last| is_among(&last.ident, &NUMBER_TRAITS))
            }
            _ => false,
        };
        let numbers = bounded.iter().filter(|(_, bounds)| bounds.iter().any(is_number_trait));
        this.numbers.extend(numbers.filter_map(|(name, _)| name.clone()));
        for (_, bounds) in bounded {
            bounds.iter_mut().for_each(|bound| this.map_bound(bound));
        }
        this
    }

    pub fn is_generic_number(&self, name: &Ident) -> bool {
        self.numbers.contains(name)
    }

    pub fn is_number_name(&self, name: &Ident) -> bool {
        is_primitive(name) || is_among(name, &HALVES) || self.is_generic_number(name)
    }

    /// Whether it is a number or `bool`, which the device has as a `Val`.
    pub fn is_number(&self, ty: &Type) -> bool {
        name_of(ty).is_some_and(|name| self.is_number_name(name))
    }

    /// The view that `&[T]` or `&mut [T]` stands for.
    pub fn slice(&self, ty: &Type) -> Option<Type> {
        let Type::Reference(reference) = bare(ty) else { return None };
        let Type::Slice(slice) = bare(&reference.elem) else { return None };
        let (cuvee, element) = (&self.cuvee, &slice.elem);
        Some(match reference.mutability {
            Some(_) => parse_quote_spanned!(ty.span()=> #cuvee::kernel::SliceMut<#element>),
            None => parse_quote_spanned!(ty.span()=> #cuvee::kernel::Slice<#element>),
        })
    }

    /// Replaces a type by the device's, and tells whether that holds `Val`s by value, so that a host
    /// value must be lifted to fit it.
    pub fn map(&self, ty: &mut Type) -> bool {
        if self.is_number(ty) {
            let cuvee = &self.cuvee;
            *ty = parse_quote_spanned!(ty.span()=> #cuvee::kernel::Val<#ty>);
        } else if let Some(view) = self.slice(ty) {
            *ty = view;
        }
        match ty {
            Type::Array(array) => return self.map(&mut array.elem),
            Type::Group(group) => return self.map(&mut group.elem),
            Type::Paren(paren) => return self.map(&mut paren.elem),
            Type::Tuple(tuple) => {
                return tuple.elems.iter_mut().fold(false, |any, part| self.map(part) | any);
            }
            Type::Reference(reference) => _ = self.map(&mut reference.elem),
            Type::ImplTrait(it) => it.bounds.iter_mut().for_each(|bound| self.map_bound(bound)),
            Type::TraitObject(it) => it.bounds.iter_mut().for_each(|bound| self.map_bound(bound)),
            _ => {}
        }
        name_of(ty).is_some_and(|name| name.to_string().ends_with("Val"))
    }

    pub fn map_output(&self, output: &mut ReturnType) -> bool {
        match output {
            ReturnType::Default => false,
            ReturnType::Type(_, ty) => self.map(ty),
        }
    }

    /// Maps what a bound such as `Fn(f32) -> f32` takes and gives.
    fn map_bound(&self, bound: &mut TypeParamBound) {
        if let TypeParamBound::Trait(bound) = bound
            && let Some(last) = bound.path.segments.last_mut()
            && let PathArguments::Parenthesized(call) = &mut last.arguments
        {
            call.inputs.iter_mut().for_each(|input| _ = self.map(&mut input.ty));
            self.map_output(&mut call.output);
        }
    }

    /// Maps the types in the angle brackets of the last segment, as in `Mul<f32>`.
    pub fn map_arguments(&self, arguments: &mut syn::AngleBracketedGenericArguments) {
        for argument in &mut arguments.args {
            if let GenericArgument::Type(ty) = argument {
                self.map(ty);
            }
        }
    }
}
