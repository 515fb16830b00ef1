//! Setting libfabric's variables, which it takes only from the environment, while other threads may be reading that.

use std::ffi::{CString, c_char};
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

unsafe extern "C" {
    static environ: AtomicPtr<*mut c_char>;
}

/// Adds a variable, unless the user has set it.
///
/// `setenv` may free the list that another thread's `getenv` is going through. This makes a new list and frees nothing.
pub fn set_default(name: &str, value: &str) {
    let (None, Ok(entry)) = (std::env::var_os(name), CString::new(format!("{name}={value}"))) else { return };
    // SAFETY: the environment is null or a list that ends in null, and is replaced by another such that lives for ever.
    unsafe {
        let old = environ.load(Acquire);
        let entries =
            (0..).map_while(|index| Some(*old.as_ref().map(|_| old.add(index))?).filter(|it| !it.is_null()));
        let new: Vec<_> = entries.chain([entry.into_raw(), ptr::null_mut()]).collect();
        environ.store(new.leak().as_mut_ptr(), Release);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_value_stays_and_so_do_the_other_variables() {
        let path = std::env::var_os("PATH");
        ["1", "2"].into_iter().for_each(|value| super::set_default("FI_FERRITE_TEST", value));
        assert_eq!(
            (std::env::var("FI_FERRITE_TEST").unwrap().as_str(), std::env::var_os("PATH")),
            ("1", path)
        );
    }
}
