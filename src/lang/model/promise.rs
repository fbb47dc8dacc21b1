//! What `require` promises of each case. The range of a number is in `InputStep::ReadWithin`.

use super::expr::Expr;
use crate::base::error::Span;

#[derive(Clone, Debug, Default)]
pub struct Promises {
    /// Those of the files that are extended come first.
    pub tests: Vec<(Expr, Promise)>,
    /// `require route`.
    pub route: Option<Promise>,
}

#[derive(Clone, Debug)]
pub struct Promise {
    pub span: Span,
    /// What follows `else`.
    pub text: Option<String>,
}
