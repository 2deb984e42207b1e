// Objects of the runtime and of Dispatch, which hold references that no reflection record lists.
#pragma once

#include "swift/classes.h"

namespace closure::swift {

/// A task keeps its variables in memory of no known type, and lives until it finishes.
void describeTask(Runtime &runtime, ObjectKind &kind);

/// Adds the handlers of a dispatch source.
void addLibraryReferences(Runtime &runtime, const ClassLayout &layout, References &references);

} // namespace closure::swift
