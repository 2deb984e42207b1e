// The answers of `list`, `cycles` and `check` from one scan, so that a server is paused only once.
#pragma once

#include "heap/checks.h"

namespace closure::heap {

struct Survey {
  Census census;
  Cycles cycles;
  Findings findings;
};

Survey takeSurvey(AddressSpace &space, FateOf fateOf);

} // namespace closure::heap
