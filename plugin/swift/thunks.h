// Reabstraction thunks: the wrappers that a closure gains on each trip through generic storage.
#pragma once

#include "swift/code.h"

namespace closure::swift {

/// A function value in memory.
struct ClosureWords {
  Address function;
  Address context;

  bool operator==(const ClosureWords &) const = default;
};

/// The offset, in a thunk's context, of the closure that it calls.
std::optional<uint64_t> wrappedOffset(Runtime &runtime, const Code &thunk, Address context);

struct Unwrapped {
  /// The innermost closure that was reached, and its code.
  ClosureWords words;
  const Code *code;
  uint64_t thunks = 0;
};

/// Loops, so any depth is safe. If the result is still a thunk, the chain is broken there.
Unwrapped unwrap(Runtime &runtime, ClosureWords words);

} // namespace closure::swift
