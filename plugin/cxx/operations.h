// Asio's pending operations. Each keeps its handler in place, and has no vtable: one pointer to a
// static function tells its class.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// The class of the pending operation at `address`, or null.
TypeRef operationAt(Runtime &runtime, Address address);

/// Whether a pointer to this class may lead to such an operation.
bool isOperationBase(const CxxType &type);

/// Traces the operation, if any, whose function is the untyped word at `slot`.
bool traceOperation(Runtime &runtime, Address slot, Tracer &tracer);

} // namespace closure::cxx
