// Signs of a leak that no cycle of certain references explains.
#pragma once

#include "heap/components.h"
#include "heap/reach.h"

#include <llvm/ADT/DenseSet.h>

namespace closure::heap {

/// A sentence for each sort of sign. The nodes of `explained` are in cycles that are listed.
/// `roots` is slow, and is called only if it is needed.
std::vector<std::string> findDoubts(const Graph &graph, const Components &components,
                                    llvm::function_ref<const Reach &()> roots,
                                    llvm::DenseSet<NodeId> explained);

} // namespace closure::heap
