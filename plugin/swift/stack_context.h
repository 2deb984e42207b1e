// The context of a closure that does not escape. It lies in its maker's frame, its header is never
// written, and so only DWARF tells what is in it.
#pragma once

#include "swift/captures.h"

namespace closure::swift {

/// Nothing if `context` is an ordinary object: the only capture is then a reference.
std::optional<Captures> readStackContext(Runtime &runtime, const Code &code, Address context);

} // namespace closure::swift
