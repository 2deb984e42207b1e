// The places in a line of source at which a closure may be called.
#pragma once

#include "control/body.h"

#include <lldb/API/SBFrame.h>

namespace closure::control {

struct CallSites {
  struct Call {
    Address address = 0;
    /// A tail call, as every call of a Swift async function is.
    bool isJump = false;
  };

  std::vector<Call> calls;
  /// The start of each closure body that the optimiser has inlined.
  std::vector<Address> inlinedBodies;
};

/// Of the line that `frame` is on, with the wrappers that are inlined in it.
CallSites callsInLine(Debuggee &debuggee, const lldb::SBFrame &frame);

/// Of the whole function at `start`.
CallSites callsInFunction(Debuggee &debuggee, Address start);

struct Callee {
  /// Set if it is a closure.
  std::optional<Body> body;
  /// Set if it is a library function that only passes the call on, such as `std::invoke`.
  std::optional<Address> wrapper;
};

/// What is called by the instruction that `caller` is about to run.
Callee calleeOf(Debuggee &debuggee, const lldb::SBFrame &caller);

} // namespace closure::control
