//! A Z3 context in which no error goes unseen.
//!
//! Z3 clears its error code at the next call, and carries on as if the failed call had not been
//! made. So a handler records the first error for good, and every result passes [`checked`].
//!
//! The worker uses Z3's C interface, since the `z3` crate's wrappers neither report errors nor
//! share terms of unknown sort. Its `unsafe` blocks rest on one rule: a handle is used only with
//! the context that made it, while a [`Handles`] or its own wrapper holds a reference to it.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::io;
use std::sync::OnceLock;

use z3_sys::*;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("Z3 reported an error: {0}")]
    Z3(String),
    #[error("the solver ran out of memory")]
    Memory,
    #[error("the solver lost its connection: {0}")]
    Connection(#[from] io::Error),
    #[error("the solver got a bad request: {0}")]
    Request(#[from] postcard::Error),
}

static FIRST_ERROR: OnceLock<String> = OnceLock::new();

/// Settings for every context. Call it before making one.
pub(super) fn configure() {
    for (name, value) in crate::script::SETTINGS {
        z3::set_global_param(name, value);
    }
    // Z3 would catch Ctrl-C and answer `unknown`, which would be remembered.
    z3::set_global_param("ctrl_c", "false");
}

pub(super) fn allocated_bytes() -> u64 {
    unsafe { Z3_get_estimated_alloc_size() }
}

/// The result of a call, unless it or any call before it failed.
pub(super) fn checked<T>(result: Option<T>) -> Result<T, Error> {
    match FIRST_ERROR.get() {
        Some(message) => Err(Error::Z3(message.clone())),
        None => result.ok_or_else(|| Error::Z3("a call returned nothing".to_owned())),
    }
}

unsafe extern "C" fn record_error(context: Z3_context, code: ErrorCode) {
    FIRST_ERROR.get_or_init(|| unsafe { text(Z3_get_error_msg(context, code)) });
}

/// # Safety
/// `string` must have come from the latest call to Z3.
pub(super) unsafe fn text(string: Z3_string) -> String {
    if string.is_null() {
        return String::new();
    }
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

pub(super) fn c_string(text: impl Display) -> Result<CString, Error> {
    checked(CString::new(text.to_string()).ok())
}

/// Clones share one context, which lives as long as any of them.
#[derive(Clone)]
pub(super) struct Context(z3::Context);

impl Context {
    pub(super) fn new() -> Result<Context, Error> {
        unsafe {
            let config = checked(Z3_mk_config())?;
            let raw = Z3_mk_context_rc(config);
            Z3_del_config(config);
            let raw = checked(raw)?;
            Z3_set_error_handler(raw, Some(record_error));
            Ok(Context(z3::Context::from_raw(raw)))
        }
    }

    pub(super) fn raw(&self) -> Z3_context {
        self.0.get_z3_context()
    }

    pub(super) fn symbol(&self, name: impl Display) -> Result<Z3_symbol, Error> {
        checked(unsafe { Z3_mk_string_symbol(self.raw(), c_string(name)?.as_ptr()) })
    }
}

/// Keeps terms, sorts and functions alive until it is dropped.
pub(super) struct Handles {
    pub(super) context: Context,
    held: RefCell<Vec<Z3_ast>>,
}

impl Handles {
    pub(super) fn new(context: &Context) -> Handles {
        Handles { context: context.clone(), held: RefCell::default() }
    }

    pub(super) fn term(&self, made: Option<Z3_ast>) -> Result<Z3_ast, Error> {
        let term = checked(made)?;
        unsafe { Z3_inc_ref(self.context.raw(), term) };
        self.held.borrow_mut().push(term);
        Ok(term)
    }

    pub(super) fn sort(&self, made: Option<Z3_sort>) -> Result<Z3_sort, Error> {
        let sort = checked(made)?;
        self.term(unsafe { Z3_sort_to_ast(self.context.raw(), sort) })?;
        Ok(sort)
    }

    pub(super) fn function(&self, made: Option<Z3_func_decl>) -> Result<Z3_func_decl, Error> {
        let function = checked(made)?;
        self.term(unsafe { Z3_func_decl_to_ast(self.context.raw(), function) })?;
        Ok(function)
    }

    pub(super) fn pattern(&self, made: Option<Z3_pattern>) -> Result<Z3_pattern, Error> {
        let pattern = checked(made)?;
        self.term(unsafe { Z3_pattern_to_ast(self.context.raw(), pattern) })?;
        Ok(pattern)
    }
}

impl Drop for Handles {
    fn drop(&mut self) {
        for &term in self.held.get_mut().iter().rev() {
            unsafe { Z3_dec_ref(self.context.raw(), term) };
        }
    }
}
