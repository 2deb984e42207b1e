// From a closure's second word to its captures.
#pragma once

#include "swift/captures.h"
#include "swift/heap_object.h"

namespace closure::swift {

/// Never throws an Error: what cannot be read is in the notes.
Captures capturesOf(Runtime &runtime, const Code &code, Address context);

/// A context or a box that was reached without its closure, so that its slots have no names.
Node openLoneContext(Runtime &runtime, const HeapObject &context);

/// Adds the context's region, header and bindings.
void explainContext(Sketch &sketch, const Captures &captures);

} // namespace closure::swift
