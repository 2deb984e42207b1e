// The tasks of Swift concurrency, whose records no reflection describes.
#pragma once

#include "swift/heap_object.h"

namespace closure::swift {

/// Its state, with the closure that it runs or what that returned.
Node openTask(Runtime &runtime, Address task);

/// Whether it is known to have finished, and to hold nothing but its result.
bool isSpentTask(Runtime &runtime, Address task);

/// A task that is not spent lives on by itself.
void describeTask(Runtime &runtime, bool isSpent, ObjectKind &kind);

} // namespace closure::swift
