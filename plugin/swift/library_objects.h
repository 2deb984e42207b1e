// Objects of Dispatch, which hold references that no reflection record lists.
#pragma once

#include "swift/classes.h"

namespace closure::swift {

/// Adds the handlers of a dispatch source.
void addLibraryReferences(const ClassLayout &layout, References &references);

} // namespace closure::swift
