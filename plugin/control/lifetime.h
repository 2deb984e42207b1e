// Notices the moment that a piece of the debuggee's memory stops being what it was.
#pragma once

#include "control/errand.h"
#include "host/session.h"

namespace closure::control {

/// How the end of some memory is noticed.
enum class Guard : uint8_t {
  /// It lasts as long as the process.
  NotNeeded,
  /// A trap on the function that destroys Swift objects of its type.
  Destructor,
  /// A trap on `free`, which every other allocation passes through too.
  Allocator,
  /// A trap on the return from its frame, and one on exceptions being caught.
  Frame,
  None,
};

struct GuardedMemory {
  Address address = 0;
  /// The object that it is part of, if that is known.
  std::optional<Object> owner;
  /// False to do without the Allocator guard, which slows a program that frees much.
  bool mayTrapFree = true;
};

/// Sets traps for `errand`, which call `onEnd` with a phrase such as "was freed", before the
/// memory is used for anything else.
Guard guard(Errand &errand, Debuggee &debuggee, const GuardedMemory &memory,
            const std::function<void(const std::string &)> &onEnd);

/// What a user should know about this guard, as a line, or nothing.
std::string caveatOf(Guard guard);

/// A register of a thread's innermost frame.
uint64_t registerOf(lldb::SBThread &thread, Register reg);

} // namespace closure::control
