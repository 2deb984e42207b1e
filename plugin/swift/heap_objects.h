// Swift's objects and closures as the heap commands see them.
#pragma once

#include "swift/swift_type.h"

namespace closure {
class Program;
} // namespace closure

namespace closure::swift {

/// Null unless a Swift object starts at `address`. The tests that need no runtime come first, in
/// the two after it. Any thread may call the last.
const ObjectKind *kindOfObject(Runtime &runtime, Address address, ScannedMemory &scanned);
bool mayBeMetadataInFile(Program &program, Address metadata);
bool mayBeMetadataMadeAtRunTime(const Program &program, Address metadata, ScannedMemory &scanned);

/// Traces the closure value at `slot`, whose type is known to be a function's.
void traceFunction(Runtime &runtime, Address slot, Tracer &tracer);

/// The same where the type is not known. False if the two words are not a live closure.
bool traceUntypedFunction(Runtime &runtime, Address slot, Tracer &tracer);

/// Adds the references of each field.
void includeFields(References &references, const std::vector<Field> &fields);

} // namespace closure::swift
