#include "heap/components.h"

namespace closure::heap {

// What the first round does not reach is leaked.
Components::Components(const Graph &graph, Visit visit)
    : graph(graph), numbers(graph.size()), open(graph.size()), callers(graph.size()) {
  for (uint32_t closed : {held, notHeld})
    for (NodeId root = 0, end = graph.size(); root < end; ++root)
      if (!graph.edgesOf(root).empty() && (closed == notHeld || isSeed(root)) && numbers[root] == 0)
        search(root, closed, visit);
}

// Tarjan's algorithm. A node's number is its place on the stack of open nodes, counting from 1, so
// a component is a range of numbers.
void Components::search(NodeId root, uint32_t closed, Visit visit) {
  uint32_t opened = 0;
  uint32_t depth = 0;
  auto enter = [&](NodeId node, Edges edges) {
    constexpr uint64_t interval = 1 << 14;
    if (++entered % interval == 0)
      graph.space.progress("Finding cycles", entered, graph.size());
    open[opened] = node;
    numbers[node] = ++opened;
    return Call{opened, notHeld, edges.first};
  };
  auto close = [&](const Call &call) {
    llvm::ArrayRef<NodeId> members(open.data() + call.number - 1, open.data() + opened);
    if (call.lowest == call.number)
      visit({members, numbers, call.number, closed == held});
    for (NodeId member : members)
      numbers[member] = closed;
    opened = call.number - 1;
  };

  for (Call call = enter(root, graph.edgesOf(root));;) {
    if (call.next) {
      const Edge &edge = *std::exchange(call.next, call.next->next());
      if (edge.isGuess)
        continue;
      if (numbers[edge.target] != 0)
        call.lowest = std::min(call.lowest, numbers[edge.target]);
      else if (Edges edges = graph.edgesOf(edge.target); edges.empty())
        numbers[edge.target] = closed;
      else
        callers[depth++] = std::exchange(call, enter(edge.target, edges));
      continue;
    }
    uint32_t lowest = call.lowest < call.number ? call.lowest : notHeld;
    if (lowest == notHeld)
      close(call);
    if (depth == 0)
      return;
    call = callers[--depth];
    call.lowest = std::min(call.lowest, lowest);
  }
}

} // namespace closure::heap
