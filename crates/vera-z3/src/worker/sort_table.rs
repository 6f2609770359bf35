//! Declares the sorts of a problem to Z3.

use vera_smt_ir::{Sort, SortDecl, SortRef};
use z3_sys::*;

use super::context::{Context, Error, Handles, checked};

/// What stands for strings and floats.
#[derive(Clone, Copy)]
pub(super) enum SortEncoding {
    Native,
    /// Integers. Floats are ranked; and under equality alone, one infinite sort is as good as
    /// another for strings.
    Numbered,
}

pub(super) struct SortTable {
    pub(super) handles: Handles,
    /// `Bool`, `Int`, `Float` and `String`.
    primitive: [Z3_sort; 4],
    declared: Vec<Option<Z3_sort>>,
    constructors: Vec<Vec<Z3Constructor>>,
}

pub(super) struct Z3Constructor {
    pub(super) make: Z3_func_decl,
    pub(super) test: Z3_func_decl,
    pub(super) fields: Vec<Z3_func_decl>,
}

impl SortTable {
    /// `tag` must be new to the context, where a repeated name would redefine the earlier sort.
    pub(super) fn new(
        context: &Context,
        sorts: &[SortDecl],
        encoding: SortEncoding,
        tag: usize,
    ) -> Result<SortTable, Error> {
        let c = context.raw();
        let handles = Handles::new(context);
        // SAFETY: the context is alive.
        let boolean = handles.sort(unsafe { Z3_mk_bool_sort(c) })?;
        // SAFETY: the context is alive.
        let int = handles.sort(unsafe { Z3_mk_int_sort(c) })?;
        let primitive = match encoding {
            SortEncoding::Numbered => [boolean, int, int, int],
            SortEncoding::Native => {
                // SAFETY: the context is alive.
                let float = handles.sort(unsafe { Z3_mk_fpa_sort_double(c) })?;
                // SAFETY: the context is alive.
                [boolean, int, float, handles.sort(unsafe { Z3_mk_string_sort(c) })?]
            }
        };
        let mut this = SortTable {
            handles,
            primitive,
            declared: vec![None; sorts.len()],
            constructors: sorts.iter().map(|_| Vec::new()).collect(),
        };
        let mut data = Vec::new();
        for (index, declaration) in sorts.iter().enumerate() {
            let name = format!("S{tag}_{index}");
            match declaration {
                SortDecl::Opaque => {
                    // SAFETY: the context is alive, and never frees a symbol.
                    let sort = unsafe { Z3_mk_uninterpreted_sort(c, context.symbol(name)?) };
                    this.declared[index] = Some(this.handles.sort(sort)?);
                }
                SortDecl::Data(constructors) => data.push(DataSort { index, name, constructors }),
            }
        }
        if !data.is_empty() {
            this.declare_data(context, &data)?;
        }
        Ok(this)
    }

    pub(super) fn sort(&self, sort: Sort) -> Result<Z3_sort, Error> {
        checked(self.if_made(sort))
    }

    pub(super) fn constructors(&self, sort: SortRef) -> &[Z3Constructor] {
        &self.constructors[sort.0 as usize]
    }

    /// The inverse of [`SortTable::sort`].
    pub(super) fn identify(&self, sort: Z3_sort) -> Option<Sort> {
        let declared = (0..self.declared.len() as u32).map(|it| Sort::Declared(SortRef(it)));
        let mut all =
            [Sort::Bool, Sort::Int, Sort::Float, Sort::String].into_iter().chain(declared);
        all.find(|&it| self.if_made(it) == Some(sort))
    }

    fn if_made(&self, sort: Sort) -> Option<Z3_sort> {
        let [boolean, int, float, string] = self.primitive;
        match sort {
            Sort::Bool => Some(boolean),
            Sort::Int => Some(int),
            Sort::Float => Some(float),
            Sort::String => Some(string),
            Sort::Declared(sort) => self.declared[sort.0 as usize],
        }
    }

    /// All at once, since they may refer to each other.
    fn declare_data(&mut self, context: &Context, group: &[DataSort]) -> Result<(), Error> {
        let c = context.raw();
        let (mut names, mut lists, mut specs) = (Vec::new(), Vec::new(), Vec::new());
        for data in group {
            let first = specs.len();
            for (index, fields) in data.constructors.iter().enumerate() {
                specs.push(self.constructor_spec(
                    group,
                    &format!("{}_{index}", data.name),
                    fields,
                )?);
            }
            let own = &specs[first..];
            // SAFETY: the count is the length of `own`, whose constructors are not yet deleted.
            let list = unsafe { Z3_mk_constructor_list(c, own.len() as u32, own.as_ptr()) };
            lists.push(checked(list)?);
            names.push(context.symbol(&data.name)?);
        }
        let mut sorts: Vec<Option<Z3_sort>> = vec![None; group.len()];
        // SAFETY: each of the three arrays has one element for each sort of the group, and an
        // `Option` of a sort has the layout of a pointer.
        unsafe {
            let (count, out) = (group.len() as u32, sorts.as_mut_ptr().cast());
            Z3_mk_datatypes(c, count, names.as_ptr(), out, lists.as_mut_ptr());
        }
        for (data, sort) in group.iter().zip(sorts) {
            self.declared[data.index] = Some(self.handles.sort(sort)?);
        }
        // SAFETY: each list is deleted once, after its last use.
        lists.into_iter().for_each(|list| unsafe { Z3_del_constructor_list(c, list) });
        // SAFETY: each constructor is deleted once, after the list that named it.
        specs
            .into_iter()
            .for_each(|constructor_spec| unsafe { Z3_del_constructor(c, constructor_spec) });

        for data in group {
            let sort = checked(self.declared[data.index])?;
            for (index, fields) in (0..).zip(data.constructors) {
                let keep = |function| self.handles.function(function);
                // SAFETY: the sort is held, and has this constructor and this field.
                let field = |field| unsafe {
                    keep(Z3_get_datatype_sort_constructor_accessor(c, sort, index, field))
                };
                let constructor = Z3Constructor {
                    // SAFETY: the sort is held, and has this constructor.
                    make: keep(unsafe { Z3_get_datatype_sort_constructor(c, sort, index) })?,
                    // SAFETY: the sort is held, and has this constructor.
                    test: keep(unsafe { Z3_get_datatype_sort_recognizer(c, sort, index) })?,
                    fields: (0..fields.len() as u32).map(field).collect::<Result<_, _>>()?,
                };
                self.constructors[data.index].push(constructor);
            }
        }
        Ok(())
    }

    fn constructor_spec(
        &self,
        group: &[DataSort],
        name: &str,
        fields: &[Sort],
    ) -> Result<Z3_constructor, Error> {
        let context = &self.handles.context;
        let names = (0..fields.len()).map(|field| context.symbol(format_args!("{name}_{field}")));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        // A field of a sort that is not made yet is given by that sort's place in the group.
        let sorts: Vec<_> = fields.iter().map(|&field| self.if_made(field)).collect();
        let place = |field: &Sort| match field {
            Sort::Declared(sort) => group.partition_point(|it| it.index < sort.0 as usize) as u32,
            Sort::Bool | Sort::Int | Sort::Float | Sort::String => 0,
        };
        let mut places: Vec<u32> = fields.iter().map(place).collect();
        // SAFETY: each array has one element for each field, and the sorts in them are held. A null
        // sort is allowed, and an `Option` of a sort has the layout of a pointer.
        checked(unsafe {
            Z3_mk_constructor(
                context.raw(),
                context.symbol(name)?,
                context.symbol(format_args!("is_{name}"))?,
                fields.len() as u32,
                names.as_ptr(),
                sorts.as_ptr(),
                places.as_mut_ptr(),
            )
        })
    }
}

struct DataSort<'a> {
    index: usize,
    name: String,
    constructors: &'a [Vec<Sort>],
}
