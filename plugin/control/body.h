// Where a closure's body is in the machine code, and where in it to stop.
#pragma once

#include "host/session.h"

#include <lldb/API/SBBreakpoint.h>

namespace closure::control {

/// The body as a function of its own, or inlined in another.
struct Copy {
  /// Of the machine function that it is in.
  Address functionStart = 0;
  /// Its first line, past the prologue.
  Address stop = 0;
  bool isInlined = false;
  /// A Swift async body may change threads before its first line. These are the jumps at which it
  /// does, to go on at `functionStart`.
  std::vector<Address> hops;
  /// Empty without debug information.
  std::vector<AddressRange> code;
};

struct Body {
  Closure closure;
  /// The first code that a call runs with the closure's own context, past any Swift thunks.
  Address entry = 0;
  /// Never empty. The first is the one that this closure's calls run.
  std::vector<Copy> copies;

  /// `closure #1 in main() at main.swift:4`
  std::string describe() const;
};

/// Throws unless `node` is a closure whose code is known.
Body findBody(Debuggee &debuggee, const Node &node);

/// Where the first statement of a function or of an inlined copy starts.
Address firstStop(lldb::SBTarget &target, Program &program, Image &image, Die function);

/// An ordinary breakpoint, whose enabled locations are all in the body.
lldb::SBBreakpoint breakIn(lldb::SBTarget &target, const Body &body);

} // namespace closure::control
