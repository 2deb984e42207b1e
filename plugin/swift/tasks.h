// The tasks of Swift concurrency, whose records no reflection describes.
#pragma once

#include "swift/heap_object.h"

namespace closure::swift {

/// Its state, with the closure that it runs or what that returned.
Node openTask(Runtime &runtime, Address task);

/// Tasks that agree in this are of one kind. It runs on any thread.
uint64_t varietyOfTask(Address task, ScannedMemory &scanned);

/// The kind of this task. One that has not finished lives on by itself.
void describeTask(Runtime &runtime, Address task, ObjectKind &kind);

} // namespace closure::swift
