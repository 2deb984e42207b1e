// Strong cycles through closures, grouped by shape.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

/// Every closure that lies on a cycle is in exactly one of those counted, or in more where it takes
/// more to cover them all.
Cycles findCycles(const Graph &graph);
Cycles findCycles(AddressSpace &space);

} // namespace closure::heap
