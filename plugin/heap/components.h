// The strongly connected components of the graph's certain edges.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

/// Calls `visit` with the nodes of each component that has a cycle. `contains` is true for just
/// those nodes. It keeps its own stack, so a chain of any length is safe.
void forEachCyclicComponent(const Graph &graph,
                            llvm::function_ref<void(llvm::ArrayRef<NodeId> members,
                                                    llvm::function_ref<bool(NodeId)> contains)>
                                visit);

} // namespace closure::heap
