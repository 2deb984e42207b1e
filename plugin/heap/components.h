// The strongly connected components of the graph's certain edges.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

struct Component {
  /// In the order in which a depth-first search met them.
  llvm::ArrayRef<NodeId> members;
  /// For each node. The members have those from `first` on, in their order.
  const LargeVector<uint32_t> &numbers;
  uint32_t first;

  /// The node's place among the members, if it is one.
  size_t indexOf(NodeId node) const { return numbers[node] - first; }
  bool contains(NodeId node) const { return indexOf(node) < members.size(); }
};

/// Visits each component that has a cycle. It keeps its own stack, so a chain of any length is
/// safe.
void forEachCyclicComponent(const Graph &graph, llvm::function_ref<void(const Component &)> visit);

} // namespace closure::heap
