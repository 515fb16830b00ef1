//! The kinds of symmetric memory, and who may name each.

/// Who gave an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The program, as an argument of a call.
    Program,
    /// The library, for its own traffic.
    Library,
}

macro_rules! segments {
    ($($(#[$doc:meta])* $segment:ident: $name:literal, $writable:expr, named by $($caller:ident)|+;)+) => {
        /// A kind of symmetric memory. A remote address is a segment and an offset into it.
        ///
        /// Its number is its index in [`ALL`](Self::ALL), and in any array with an entry for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Segment {
            $($(#[$doc])* $segment,)+
        }

        impl Segment {
            /// How many there are.
            pub const COUNT: usize = [$($name),+].len();

            /// All of them.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$segment),+];

            /// What messages call it.
            pub const fn name(self) -> &'static str {
                [$($name),+][self as usize]
            }

            /// Whether anything but gets and atomic fetches may name it.
            #[inline(always)]
            pub const fn is_writable(self) -> bool {
                [$($writable),+][self as usize]
            }

            /// Whether addresses in it count as symmetric when `caller` gives them.
            #[inline(always)]
            pub const fn is_open_to(self, caller: Caller) -> bool {
                matches!((self, caller), $((Self::$segment, $(Caller::$caller)|+))|+)
            }
        }
    };
}

const WRITABLE: bool = true;
const READ_ONLY: bool = false;

segments! {
    /// The symmetric heap, all of it the program's.
    Heap: "symmetric heap", WRITABLE, named by Program | Library;
    /// The executable's global and static variables.
    Statics: "static variables", WRITABLE, named by Program | Library;
    /// The library's own flags and outboxes.
    Runtime: "library's own memory", WRITABLE, named by Library;
    /// The executable's constants that the loader filled in. They hold pointers, and so differ between PEs.
    Relocated: "constants", READ_ONLY, named by Program | Library;
}
