// Tells whether what a capture refers to is still there, without a scan of the heap.
#pragma once

#include "heap/checks.h"
#include "host/session.h"

namespace closure {

heap::Fate fateOf(Debuggee &debuggee, Address address, const Closure &closure,
                  llvm::StringRef capture);

/// Marks the dead captures of every closure in the tree.
void markDeadCaptures(Debuggee &debuggee, Value &value);

} // namespace closure
