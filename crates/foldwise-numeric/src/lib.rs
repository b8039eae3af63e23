//! The hot loops of foldwise's learners, on the widest vector instructions that the processor has.
//!
//! Each loop is written once over fixed-width vectors, and compiled for every instruction set.

/// Defines a public function that runs its body on the best instruction set at hand.
macro_rules! vectorised {
    (
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident<$S:ident>($simd:ident $(, $argument:ident: $kind:ty)* $(,)?)
        $(-> $output:ty)? $body:block
    ) => {
        $(#[$doc])*
        $visibility fn $name($($argument: $kind),*) $(-> $output)? {
            #[inline(always)]
            fn body<$S: fearless_simd::Simd>($simd: $S $(, $argument: $kind)*) $(-> $output)? $body
            fearless_simd::dispatch!($crate::level(), simd => body(simd $(, $argument)*))
        }
    };
}

mod cross;
pub mod cuts;
mod exp;
mod gain;
pub mod kernel;
pub mod matrix;
pub mod neighbours;
mod packet;
pub mod pair_selection;
pub mod partition;
pub mod points;
pub mod poisson;
pub mod rbf;
pub mod real;
pub mod remainder;
pub mod softmax;
pub mod sparse;
pub mod survey;
pub mod table;

#[cfg(test)]
mod tests;

#[inline]
fn level() -> fearless_simd::Level {
    #[cfg(test)]
    if tests::PORTABLE.get() {
        return fearless_simd::Level::baseline();
    }
    fearless_simd::Level::new()
}
