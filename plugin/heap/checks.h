// Captures that are already dead.
#pragma once

#include "heap/results.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace closure::heap {

/// What has become of the memory that a capture refers to without owning it.
enum class Fate : uint8_t { Alive, FrameReturned, Freed };

/// Given the address, and the closure that refers to it.
using FateOf = llvm::function_ref<Fate(Address, const Closure &)>;

/// The findings of one decoded closure. Dead captures are marked as unavailable in it.
std::vector<Finding> markDeadCaptures(Value &value, FateOf fateOf);

/// The same for every closure in the process, with equal findings counted as one.
Findings findDeadCaptures(AddressSpace &space, FateOf fateOf);

} // namespace closure::heap
