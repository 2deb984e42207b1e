// Tells whether what a capture refers to is still there, without a scan of the heap.
#pragma once

#include "heap/checks.h"
#include "host/session.h"

namespace closure {

/// A heap::FateOf for one command.
class Fates {
public:
  explicit Fates(Debuggee &debuggee) : debuggee(debuggee) {}

  heap::Fate operator()(Address address, const Closure &closure, llvm::StringRef capture);

  /// Marks the dead captures of every closure in the tree.
  void mark(Value &value);

private:
  Debuggee &debuggee;
  std::optional<bool> isReleasing;
  /// Whether the thread with this stack pointer is on its own stack, and not on a fiber's.
  std::unordered_map<Address, bool> ownStacks;
};

} // namespace closure
