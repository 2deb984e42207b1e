// The one line that stands for a value.
#pragma once

#include "core/value.h"

namespace closure {

/// Sets `summary` and `summaryIsWhole`, from the head and from the children's own summaries.
void summarise(Value &value, const char *brackets);

} // namespace closure
