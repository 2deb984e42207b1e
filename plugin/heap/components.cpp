#include "heap/components.h"

namespace closure::heap {

// Tarjan's algorithm. A node's number is its place on the stack of open nodes, counting from 1, so
// a component is a range of numbers.
void forEachCyclicComponent(const Graph &graph, llvm::function_ref<void(const Component &)> visit) {
  constexpr uint32_t closed = UINT32_MAX;
  struct Call {
    uint32_t number;
    /// The lowest number that was reached from it, or `closed` if none was.
    uint32_t lowest;
    const Edge *next;
    const Edge *end;
  };
  LargeVector<uint32_t> numbers(graph.size());
  LargeVector<NodeId> open(graph.size());
  LargeVector<Call> callers(graph.size());
  uint32_t opened = 0;
  uint32_t depth = 0;
  uint64_t entered = 0;
  auto enter = [&](NodeId node) {
    graph.space.tick("Finding cycles", ++entered, graph.size());
    open[opened] = node;
    numbers[node] = ++opened;
    return Call{opened, closed, graph.edgesOf(node).begin(), graph.edgesOf(node).end()};
  };
  auto close = [&](const Call &call) {
    llvm::ArrayRef<NodeId> members(open.data() + call.number - 1, open.data() + opened);
    if (call.lowest == call.number)
      visit({members, numbers, call.number});
    for (NodeId member : members)
      numbers[member] = closed;
    opened = call.number - 1;
  };

  for (NodeId root = 0; root < graph.snapshot.size(); ++root) {
    if (numbers[root] != 0 || graph.edgesOf(root).empty())
      continue;
    for (Call call = enter(root);;) {
      if (call.next != call.end) {
        const Edge &edge = *call.next++;
        if (edge.isGuess)
          continue;
        if (numbers[edge.target] == 0)
          callers[depth++] = std::exchange(call, enter(edge.target));
        else
          call.lowest = std::min(call.lowest, numbers[edge.target]);
        continue;
      }
      uint32_t lowest = call.lowest < call.number ? call.lowest : closed;
      if (lowest == closed)
        close(call);
      if (depth == 0)
        break;
      call = callers[--depth];
      call.lowest = std::min(call.lowest, lowest);
    }
  }
}

} // namespace closure::heap
