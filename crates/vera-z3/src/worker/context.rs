//! A Z3 context in which no error goes unseen.
//!
//! Z3 clears its error code at the next call, and carries on as if the failed call had not been
//! made. So a handler records the first error for good, and every result passes [`checked`].
//!
//! The worker uses Z3's C interface, since the `z3` crate's wrappers neither report errors nor
//! share terms of unknown sort. Its `unsafe` blocks rest on three rules.
//!
//! 1. The library is loaded before the first [`Context`] is made.
//! 2. A handle is used only with the context that made it.
//! 3. A handle is used only while it is *held*: while a [`Handles`] or its own wrapper has a
//!    reference to it. Z3 holds the result of a call until the next call, and holds the parts of
//!    whatever is held. Every `Z3_ast` that one function of the worker passes to another is held.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};

use z3_sys::*;

use crate::library::{Z3Unavailable, load_z3};

/// The options under which every goal is solved.
pub const Z3_OPTIONS: [(&str, &str); 5] = [
    // Otherwise Z3 picks its options by the look of the first formulas.
    ("auto_config", "false"),
    // Quantifiers are instantiated on their triggers alone, so a failure is quick.
    ("smt.mbqi", "false"),
    // Instances of instances wait their turn, so a chain of them cannot starve a short proof.
    ("smt.qi.eager_threshold", "2"),
    ("smt.qi.lazy_threshold", "12"),
    // Characters of eight bits.
    ("encoding", "ascii"),
];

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
    for (name, value) in Z3_OPTIONS {
        z3::set_global_param(name, value);
    }
    // Z3 would catch Ctrl-C and answer `unknown`, which would be remembered.
    z3::set_global_param("ctrl_c", "false");
}

/// Changes the random choices of every solver that is made from now on.
pub(super) fn set_seed(seed: u32) {
    for name in ["smt.random_seed", "sat.random_seed", "nlsat.seed"] {
        z3::set_global_param(name, &seed.to_string());
    }
}

/// What Z3's own front end prints for an SMT-LIB script, so that tests can compare it with the
/// lanes. Unlike all else here, it runs Z3 in the calling process, and nothing bounds its time.
pub fn run_script(script: &CStr) -> Result<String, Z3Unavailable> {
    // A script's options are global to the process.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    load_z3()?;
    Ok(z3::with_z3_config(&z3::Config::new(), || {
        let context = z3::Context::thread_local().get_z3_context();
        // SAFETY: the context is alive, and the answer is copied before the next call.
        unsafe { text(Z3_eval_smtlib2_string(context, script.as_ptr())) }
    }))
}

/// The memory that Z3 holds, in all contexts. The library must be loaded.
pub(super) fn allocated_bytes() -> u64 {
    // SAFETY: the call takes no argument, and may be made from any thread.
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
    // SAFETY: Z3 passes its own live context, and the message is copied at once.
    FIRST_ERROR.get_or_init(|| unsafe { text(Z3_get_error_msg(context, code)) });
}

/// # Safety
/// `string` must have come from the latest call to Z3.
pub(super) unsafe fn text(string: Z3_string) -> String {
    if string.is_null() {
        return String::new();
    }
    // SAFETY: the pointer is not null, and Z3 keeps the string until its next call.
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
        // SAFETY: the configuration is not used once deleted, and the wrapper is the only owner of
        // the new context.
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
        // SAFETY: the context is alive, and the C string lives to the end of the statement.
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
        // SAFETY: Z3 has just returned the term, so it is still held.
        unsafe { Z3_inc_ref(self.context.raw(), term) };
        self.held.borrow_mut().push(term);
        Ok(term)
    }

    pub(super) fn sort(&self, made: Option<Z3_sort>) -> Result<Z3_sort, Error> {
        let sort = checked(made)?;
        // SAFETY: Z3 has just returned the sort, so it is still held.
        self.term(unsafe { Z3_sort_to_ast(self.context.raw(), sort) })?;
        Ok(sort)
    }

    pub(super) fn function(&self, made: Option<Z3_func_decl>) -> Result<Z3_func_decl, Error> {
        let function = checked(made)?;
        // SAFETY: Z3 has just returned the function, so it is still held.
        self.term(unsafe { Z3_func_decl_to_ast(self.context.raw(), function) })?;
        Ok(function)
    }

    pub(super) fn pattern(&self, made: Option<Z3_pattern>) -> Result<Z3_pattern, Error> {
        let pattern = checked(made)?;
        // SAFETY: Z3 has just returned the pattern, so it is still held.
        self.term(unsafe { Z3_pattern_to_ast(self.context.raw(), pattern) })?;
        Ok(pattern)
    }
}

impl Drop for Handles {
    fn drop(&mut self) {
        for &term in self.held.get_mut().iter().rev() {
            // SAFETY: this gives back the one reference that `term` took, and the context is alive.
            unsafe { Z3_dec_ref(self.context.raw(), term) };
        }
    }
}
