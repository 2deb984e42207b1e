// Builds a Value tree from slots, within the reader's limits.
#pragma once

#include "core/type.h"

namespace closure {

/// Works breadth first and without recursion: one large child cannot use up the others' share of
/// the limit, and an object is shown where it is nearest to the root.
Value decode(const Slot &slot, Reader &reader);

/// Fills in `sharedWith` for each box that several closures among `values` capture.
void markSharedBoxes(std::vector<Value> &values);

} // namespace closure
