// Closures in registers: being returned, being called, or running.
#pragma once

#include "cxx/runtime.h"

namespace closure::cxx {

/// Where the first argument is: after the address of a result that is returned in memory.
inline constexpr std::array firstArgumentRegisters{abi::firstArgument, abi::secondArgument};

/// The wrapper whose words are at `place`, whatever its type.
std::optional<Slot> wrapperAt(Runtime &runtime, const Place &place);

/// The object that a polymorphic wrapper keeps its callable in.
std::optional<Slot> wrapperObjectAt(Runtime &runtime, Address address);

/// The function that has just returned to `frame`, if debug information gives its result type.
const Code *calleeOf(Runtime &runtime, Frame &frame);

std::optional<Slot> returnedValue(Runtime &runtime, Frame &frame);
std::optional<Slot> calledValue(Runtime &runtime, Frame &frame, Address target);

/// The lambda or functor whose operator() the scope is in.
std::optional<Slot> runningObject(Runtime &runtime, const Scope &scope);

Slot variableSlot(Runtime &runtime, const Scope &scope, Die variable);

/// Replaces each capture that cannot be read with the scope's variable of that name. An optimiser
/// that takes a closure apart still describes the parts.
void recoverCaptures(Node &node, Runtime &runtime, const Scope &scope);

/// False if the function's first argument is certainly its own, and not the address for its result.
bool mayReturnInMemory(Runtime &runtime, Address function);

} // namespace closure::cxx
