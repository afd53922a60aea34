//! What threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock. What the locks here guard is whole after every step, so another thread's panic does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
