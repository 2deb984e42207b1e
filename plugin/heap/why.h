// Why an object or a closure is still alive.
#pragma once

#include "heap/results.h"

namespace closure::heap {

/// Throws unless `value` is, or refers to, something in memory that can be kept alive.
Holders findHolders(AddressSpace &space, const Value &value, size_t maxPaths);

} // namespace closure::heap
