// A breakpoint that stops for one closure only, among all that share its body.
#pragma once

#include "control/body.h"

namespace closure::control {

struct InstanceBreakpoint {
  lldb::SBBreakpoint breakpoint;
  /// What the user should know, a line each.
  std::string caveats;
};

/// Throws if the closure has no context to be told apart by.
InstanceBreakpoint breakInInstance(Session &session, const Body &body, bool mayTrapFree);

} // namespace closure::control
