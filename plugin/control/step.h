// `next`, except that it ends in the body of the first closure that the line calls.
#pragma once

#include "control/errand.h"

namespace closure::control {

/// In an asynchronous debugger this returns as soon as the process runs, as `next` does. Otherwise
/// it returns LLDB's report of the stop.
Outcome stepIntoClosure(const lldb::SBTarget &target, const lldb::SBFrame &frame);

} // namespace closure::control
