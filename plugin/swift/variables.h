// Swift's variables in a frame, and the captures of the closure that a frame is running.
#pragma once

#include "debuginfo/scope.h"
#include "swift/swift_type.h"

namespace closure::swift {

Slot variableSlot(Runtime &runtime, const Scope &scope, Die die);

/// Nothing unless the frame's function is a closure, a nested function or a `defer`.
std::optional<Slot> runningClosure(Runtime &runtime, const Scope &scope);

} // namespace closure::swift
