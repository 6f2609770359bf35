//! Gives each type a solver sort.
//!
//! Data types and tuples are the solver's datatypes. Arrays, maps, sets, functions and type
//! parameters are opaque, and are known through functions over them.

use rustc_hash::FxHashMap;
use vera_hir::DataId;
use vera_smt::{Sort, SortDecl, SortRef};
use vera_types::Ty;

use crate::limit::{MAX_DATATYPE_SIZE, MAX_SORTS};
use crate::representatives::Representatives;
use crate::{Db, type_structure};

#[derive(Default)]
pub(crate) struct Sorts {
    declared: Vec<SortDecl>,
    known: FxHashMap<Ty, SortRef>,
    pub(crate) representatives: Representatives,
    /// The declarations that were read.
    pub(crate) data: Vec<DataId>,
    /// How many data types were left opaque because of a limit.
    pub(crate) left_opaque: usize,
}

impl Sorts {
    pub(crate) fn of(&mut self, db: &dyn Db, ty: &Ty) -> Sort {
        let mut pending = Vec::new();
        let sort = self.name(db, ty, &mut pending);
        while let Some((sort, ty)) = pending.pop() {
            if let Ty::Data(data, _) = ty {
                self.data.push(data);
            }
            let variants = ty.variants(db);
            if variants.is_empty() {
                continue;
            }
            if self.declared.len() > MAX_SORTS || !type_structure::is_small(&ty, MAX_DATATYPE_SIZE)
            {
                self.left_opaque += 1;
                continue;
            }
            let constructors = variants
                .iter()
                .map(|fields| {
                    fields.iter().map(|field| self.name(db, field, &mut pending)).collect()
                })
                .collect();
            self.declared[sort.0 as usize] = SortDecl::Data(constructors);
        }
        sort
    }

    fn name(&mut self, db: &dyn Db, ty: &Ty, pending: &mut Vec<(SortRef, Ty)>) -> Sort {
        match ty.unrefined() {
            Ty::Int | Ty::Nat | Ty::Byte => Sort::Int,
            Ty::Bool => Sort::Bool,
            Ty::Float => Sort::Float,
            Ty::String => Sort::String,
            _ => {
                let ty = self.representatives.ty(db, type_structure::erase(ty));
                Sort::Declared(*self.known.entry(ty).or_insert_with_key(|ty| {
                    let sort = SortRef(self.declared.len() as u32);
                    self.declared.push(SortDecl::Opaque);
                    pending.push((sort, ty.clone()));
                    sort
                }))
            }
        }
    }

    /// The sort's reference and its constructors' field sorts, if it is a datatype.
    pub(crate) fn datatype(&self, sort: Sort) -> Option<(SortRef, &[Vec<Sort>])> {
        let Sort::Declared(sort) = sort else { return None };
        match &self.declared[sort.0 as usize] {
            SortDecl::Data(constructors) => Some((sort, constructors)),
            SortDecl::Opaque => None,
        }
    }

    /// The solver demands a finite value of every datatype, and Vera does not. An extra
    /// constructor, which no term mentions, supplies one without saying anything of real values.
    pub(crate) fn finish(mut self) -> Vec<SortDecl> {
        let mut inhabited: Vec<bool> =
            self.declared.iter().map(|sort| *sort == SortDecl::Opaque).collect();
        let mut changed = true;
        while changed {
            changed = false;
            for (index, sort) in self.declared.iter().enumerate().rev() {
                let SortDecl::Data(constructors) = sort else { continue };
                let has_value = |field: &Sort| match field {
                    Sort::Declared(sort) => inhabited[sort.0 as usize],
                    Sort::Bool | Sort::Int | Sort::Float | Sort::String => true,
                };
                if !inhabited[index] && constructors.iter().any(|all| all.iter().all(has_value)) {
                    inhabited[index] = true;
                    changed = true;
                }
            }
        }
        for (sort, inhabited) in self.declared.iter_mut().zip(inhabited) {
            if let (SortDecl::Data(constructors), false) = (sort, inhabited) {
                constructors.push(Vec::new());
            }
        }
        self.declared
    }
}
