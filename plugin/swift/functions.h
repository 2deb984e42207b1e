// Closures as values.
#pragma once

#include "swift/captures.h"

namespace closure::swift {

/// A closure with this body and these captures. `declared` is null if nothing declares its type.
Node closureNode(Runtime &runtime, const Code &code, const Captures &captures,
                 const FunctionShape *declared);

} // namespace closure::swift
