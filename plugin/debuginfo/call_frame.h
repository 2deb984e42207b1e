// A frame's canonical address, from the unwinding tables.
#pragma once

#include "core/frame.h"
#include "debuginfo/program.h"

namespace closure {

/// LLDB reads the wrong table for a function that GCC has split into a hot and a cold part, and so
/// misplaces all of its variables. This reads the one for `position`. Throws if it cannot tell.
Address frameAddressAt(Image &image, Address position, Frame &frame);

} // namespace closure
