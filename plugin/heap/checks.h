// Captures that are already dead.
#pragma once

#include "heap/graph.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace closure::heap {

/// What has become of the memory that a capture refers to without owning it.
enum class Fate : uint8_t {
  Alive,
  FrameReturned,
  ThreadEnded,
  Freed,
  /// It has no owner left, but its destructor may still be running.
  Dying,
};

/// Given the address, the closure that refers to it, and the name of the capture that does.
using FateOf = llvm::function_ref<Fate(Address, const Closure &, llvm::StringRef)>;

/// The findings of one decoded closure. Dead captures are marked as unavailable in it.
std::vector<Finding> markDeadCaptures(Value &value, FateOf fateOf);

/// The same for every closure in the process, with equal findings counted as one.
Findings findDeadCaptures(AddressSpace &space, FateOf fateOf);
/// The graph was built with `checks`.
Findings findDeadCaptures(const Graph &graph, FateOf fateOf);

} // namespace closure::heap
