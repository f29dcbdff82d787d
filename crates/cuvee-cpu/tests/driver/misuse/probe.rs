//! How a probe writes down an answer.

/// Prints an answer under its question.
pub fn note(question: impl std::fmt::Display, answer: impl std::fmt::Debug) {
    println!("? {question} = {answer:?}");
}

/// Prints the status of each call under its question.
macro_rules! ask {
    ($($question:expr => $name:ident($($arg:expr),*);)*) => {
        $(note(format_args!("{}: {}", stringify!($name), $question), status!($name($($arg),*)));)*
    };
}
