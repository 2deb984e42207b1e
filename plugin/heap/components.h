// The strongly connected components of the graph's certain edges, and which of them are leaked.
#pragma once

#include "heap/graph.h"

namespace closure::heap {

struct Component {
  /// In the order in which a depth-first search met them.
  llvm::ArrayRef<NodeId> members;
  /// For each node. The members have those from `first` on, in their order.
  const LargeVector<uint32_t> &numbers;
  uint32_t first;
  /// A reference that nothing was found to hold leads to it, or something without a count does,
  /// such as a variable.
  bool isHeld;

  /// The node's place among the members, if it is one.
  size_t indexOf(NodeId node) const { return numbers[node] - first; }
  bool contains(NodeId node) const { return indexOf(node) < members.size(); }

  /// Calls `visit(member, edge)` for each certain edge that stays within it.
  template <class Visit> void forEachEdge(const Graph &graph, Visit visit) const {
    constexpr size_t interval = 1 << 14;
    for (auto [index, member] : llvm::enumerate(members)) {
      if ((index + 1) % interval == 0)
        graph.space.progress("Untangling cycles", index, members.size());
      for (const Edge &edge : graph.edgesOf(member))
        if (!edge.isGuess && contains(edge.target))
          visit(member, edge);
    }
  }
};

class Components {
public:
  using Visit = llvm::function_ref<void(const Component &)>;

  /// Visits each component that has a cycle. It keeps its own stack, so a chain of any length is
  /// safe.
  Components(const Graph &graph, Visit visit);

  /// An object whose strong references all come from leaked objects is leaked too, whatever stale
  /// words still point to it.
  bool isLeaked(NodeId node) const { return !isSeed(node) && numbers[node] != held; }

private:
  /// The numbers of nodes whose component is complete.
  static constexpr uint32_t held = UINT32_MAX - 1;
  static constexpr uint32_t notHeld = UINT32_MAX;

  struct Call {
    uint32_t number;
    /// The lowest number that was reached from it.
    uint32_t lowest;
    const Edge *next;
  };

  /// Nothing tells whether an object without a count is held, so it is taken to be.
  bool isSeed(NodeId node) const { return !graph.isCounted(node) || graph.unexplained(node) > 0; }
  void search(NodeId root, uint32_t closed, Visit visit);

  const Graph &graph;
  LargeVector<uint32_t> numbers;
  LargeVector<NodeId> open;
  LargeVector<Call> callers;
  uint64_t entered = 0;
};

} // namespace closure::heap
