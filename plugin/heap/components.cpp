#include "heap/components.h"

namespace closure::heap {

// Tarjan's algorithm. A node's number is its place on the stack of open nodes, counting from 1, so
// a component is a range of numbers.
void forEachCyclicComponent(
    const Graph &graph,
    llvm::function_ref<void(llvm::ArrayRef<NodeId>, llvm::function_ref<bool(NodeId)>)> visit) {
  constexpr uint32_t closed = UINT32_MAX;
  constexpr uint32_t progressInterval = 1 << 16;
  struct Call {
    NodeId node;
    uint32_t nextEdge;
    uint32_t lowest;
    bool hasLoop;
  };
  LargeVector<uint32_t> numbers(graph.size());
  std::vector<NodeId> open;
  std::vector<Call> calls;
  uint64_t entered = 0;
  auto enter = [&](NodeId node) {
    if (++entered % progressInterval == 0)
      graph.space.progress("Finding cycles", entered, graph.size());
    open.push_back(node);
    numbers[node] = open.size();
    calls.push_back({node, 0, numbers[node], false});
  };
  auto leave = [&] {
    Call call = calls.back();
    calls.pop_back();
    uint32_t first = numbers[call.node];
    if (call.lowest < first) {
      calls.back().lowest = std::min(calls.back().lowest, call.lowest);
      return;
    }
    llvm::ArrayRef<NodeId> members = llvm::ArrayRef(open).drop_front(first - 1);
    if (members.size() > 1 || call.hasLoop)
      visit(members,
            [&](NodeId node) { return numbers[node] >= first && numbers[node] != closed; });
    for (NodeId member : members)
      numbers[member] = closed;
    open.resize(first - 1);
  };

  for (NodeId root = 0; root < graph.snapshot.size(); ++root) {
    if (numbers[root] == 0 && !graph.edgesOf(root).empty())
      enter(root);
    while (!calls.empty()) {
      Call &call = calls.back();
      llvm::ArrayRef<Edge> edges = graph.edgesOf(call.node);
      if (call.nextEdge == edges.size()) {
        leave();
      } else if (const Edge &edge = edges[call.nextEdge++]; !edge.isGuess) {
        call.hasLoop |= edge.target == call.node;
        if (numbers[edge.target] == 0)
          enter(edge.target);
        else
          call.lowest = std::min(call.lowest, numbers[edge.target]);
      }
    }
  }
}

} // namespace closure::heap
