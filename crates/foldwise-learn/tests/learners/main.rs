//! What every learner must do, and how the learners compare with scikit-learn.

mod conformance;
mod families;
mod linear;
mod pipeline;
mod published;
mod reference;
mod saved;
mod svm;
mod tables;
