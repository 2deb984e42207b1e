// The stacks that glibc keeps after their threads have ended, to be joined or used again.
#pragma once

#include "debuginfo/program.h"

namespace closure {

/// Only those that glibc mapped itself, since a program may put its own to any other use. Empty
/// before glibc 2.34, and for a static program.
std::vector<AddressRange> stacksOfEndedThreads(Program &program);

} // namespace closure
