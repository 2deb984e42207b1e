// Library objects that keep a closure which they will not call again. What that refers to may end.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

using IsSpent = std::function<bool(Address, Tracer &)>;

/// Has `check` pass over the references of each value for which `isSpent` holds.
void spareIf(IsSpent isSpent, References &references);

/// The test for a value of this class, if it has one.
IsSpent spentTestOf(const CxxType &type);

} // namespace closure::cxx
