//! The one function that the program would take from the system's maths library.
//!
//! Only downloads use it, but loading that library would add a twelfth to every hook call.

#[expect(unsafe_code, reason = "it has the C function's name, type and meaning")]
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
