//! Branches and loops, and how code gets the processor's best instructions.
//!
//! [`branch!`] and [`repeat!`] give values, and keep the lanes that are off as they were. The others change a state in
//! place, which spares the processor copies of it, and leave it to their work to spare those lanes. A shader really
//! branches, so that work must change nothing of its surroundings but the state.

/// `branch!(when, otherwise, then)` is `when.select(then, otherwise)`, but skips `then` if no lane wants it.
macro_rules! branch {
    ($when:expr, $otherwise:expr, $then:expr) => {{
        let when = $when;
        $crate::tracer::lanes::Lanes::branch(
            when.lanes(),
            when,
            $otherwise,
            #[inline(always)]
            || $then,
        )
    }};
}
pub(crate) use branch;

/// `repeat!(going, start, |state, going| (next, goes_on))` steps each lane's state until that lane no longer goes on.
macro_rules! repeat {
    ($going:expr, $start:expr, |$state:pat_param, $active:pat_param| $step:expr) => {{
        let going = $going;
        $crate::tracer::lanes::Lanes::repeat(
            going.lanes(),
            going,
            $start,
            #[inline(always)]
            |$state, $active| $step,
        )
    }};
}
pub(crate) use repeat;

/// `when!(mask, work)` and `when!(mask, &mut state, |state| work)` skip the work if no lane wants it.
macro_rules! when {
    ($mask:expr, $state:expr, |$own:pat_param| $work:expr) => {{
        let mask = $mask;
        $crate::tracer::lanes::Lanes::when(
            mask.lanes(),
            mask,
            $state,
            #[inline(always)]
            |$own| $work,
        )
    }};
    ($mask:expr, $work:expr) => {
        $crate::tracer::lanes::when!($mask, &mut (), |()| $work)
    };
}
pub(crate) use when;

/// `until_none!(going, &mut state, |state, going| goes_on)` steps until no lane goes on.
macro_rules! until_none {
    ($going:expr, $state:expr, |$own:pat_param, $active:pat_param| $step:expr) => {{
        let going = $going;
        $crate::tracer::lanes::Lanes::until_none(
            going.lanes(),
            going,
            $state,
            #[inline(always)]
            |$own, $active| $step,
        )
    }};
}
pub(crate) use until_none;

/// `count_to!(count, &mut state, |state, number| work)` works once for each number below a word, which is the same in all
/// the lanes of a batch.
macro_rules! count_to {
    ($count:expr, $state:expr, |$own:pat_param, $number:pat_param| $work:expr) => {{
        let count = $count;
        let state = $state;
        let mut both = (*state, $crate::tracer::lanes::Lanes::word(count.lanes(), 0));
        $crate::tracer::lanes::until_none!(count.ne(0), &mut both, |(own, next), _| {
            let ($own, $number) = (own, *next);
            $work;
            *next = *next + 1;
            next.lt(count)
        });
        *state = both.0;
    }};
}
pub(crate) use count_to;

/// `each_key!(keys, active, possible, &mut state, |state, key, alike| work)` works once for each key that the active lanes
/// have, with the lanes that have it. Only a shader needs the list of `possible` keys, which are small numbers.
macro_rules! each_key {
    (
        $keys:expr, $active:expr, $possible:expr, $state:expr,
        |$own:pat_param, $key:pat_param, $alike:pat_param| $work:expr
    ) => {{
        let keys = $keys;
        $crate::tracer::lanes::Lanes::each_key(
            keys.lanes(),
            (keys, $active),
            $possible,
            $state,
            #[inline(always)]
            |$own, $key, $alike| $work,
        )
    }};
}
pub(crate) use each_key;

/// Works an expression out in a function of its own, which is compiled once for each instruction set.
macro_rules! kernel {
    ($lanes:expr, $work:expr) => {{
        // Declared here, the function is compiled with the caller's module, and so beside other modules' on other cores.
        #[inline(never)]
        fn outlined<L: $crate::tracer::lanes::Lanes, T>(lanes: L, work: impl FnOnce() -> T) -> T {
            lanes.with_instructions(work)
        }
        outlined(
            $lanes,
            #[inline(always)]
            || $work,
        )
    }};
}
pub(crate) use kernel;

/// A closure that becomes part of the kernel that calls it, however often that does.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}
pub(crate) use inlined;
