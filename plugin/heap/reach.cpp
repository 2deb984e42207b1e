#include "heap/reach.h"

#include <llvm/ADT/SetVector.h>

namespace closure::heap {

Reach::Reach(const Graph &graph, NodeId goal, size_t wanted)
    : graph(graph), goal(goal), wanted(wanted), parents(graph.size()), isLoose(graph.size()) {
  const Snapshot &snapshot = graph.snapshot;
  queue.reserve(graph.size());
  for (NodeId piece : graph.partlyTypedParts)
    partlyTyped[graph.ownerOf(piece)].push_back(piece);
  for (NodeId node = snapshot.size(); node < graph.size(); ++node)
    start(node);
  if (goal != noNode && graph.isCounted(goal) && graph.unexplained(goal) == 0)
    awaited = graph.edgesTo(goal) - referencesFromBehind();
  spread(false);
  isCertain = !arrivals.empty();
  if (isDone())
    return;

  // Tasks come first: a path from one says more than the runtime's own path to it.
  queue.clear();
  next = 0;
  for (NodeId piece : graph.selfRooted)
    if (piece != goal)
      start(piece);
  // Their certain edges are followed a second time, and so can no longer be counted.
  awaited = UINT64_MAX;
  llvm::append_range(queue, guessers);
  spread(true);
  startFromOutside([&](Address address) { return snapshot.isInImage(address); });
  followIntrusiveLinks();
  registers = isDone() ? std::vector<RootRegister>() : graph.space.registers();
  if (goal == noNode)
    followLiveWords();
  isOnLooseGround = true;
  startFromOutside([&](Address address) { return snapshot.threadAt(address) != nullptr; });
  for (auto [index, held] : llvm::enumerate(registers))
    if (NodeId target = guessedTarget(held.value); target != noNode)
      follow(graph.size() + index, target, true);
  spread(true);
  startFromOutside([](Address) { return true; });
  followIntrusiveLinks();
}

// An object's own closures often capture it. No path leads to those but through the object, so the
// search need not go through the whole heap in the hope of one.
uint64_t Reach::referencesFromBehind() const {
  constexpr size_t maxEdges = 1000;
  llvm::DenseMap<NodeId, uint64_t> fromBehind;
  std::vector<NodeId> behind{goal};
  for (size_t index = 0, edges = 0; index < behind.size(); ++index) {
    for (const Edge &edge : graph.edgesOf(behind[index])) {
      NodeId node = edge.target;
      if (++edges > maxEdges)
        return fromBehind[goal];
      if (!edge.isGuess && graph.isCounted(node) && ++fromBehind[node] == graph.edgesTo(node) &&
          node != goal && graph.unexplained(node) == 0 && !graph.kindOf(node)->describeAsRoot)
        behind.push_back(node);
    }
  }
  return fromBehind[goal];
}

void Reach::start(NodeId node) {
  parents[node] = node + 1;
  queue.push_back(node);
}

void Reach::startFromOutside(llvm::function_ref<bool(Address)> isWanted) {
  for (NodeId piece : graph.snapshot.outsidePieces())
    if (!reaches(piece) && isWanted(graph.snapshot.startOf(piece)))
      start(piece);
  spread(true);
}

// A temporary or an optimised variable is a bare word too. One in a live frame is believed, unless
// a count can tell better.
void Reach::followLiveWords() {
  auto believe = [&](NodeId from, NodeId target) {
    if (target != noNode && !graph.isCounted(target))
      arrive(from, target, true);
  };
  for (NodeId piece : graph.snapshot.outsidePieces())
    if (const ThreadState *thread = graph.snapshot.threadAt(graph.snapshot.startOf(piece)))
      forEachGuess(piece, [&](Address slot, NodeId target) {
        believe(piece, slot >= thread->stackPointer ? target : noNode);
      });
  for (auto [index, held] : llvm::enumerate(registers))
    believe(graph.size() + index, held.isPreserved ? guessedTarget(held.value) : noNode);
  spread(true);
}

void Reach::followIntrusiveLinks() {
  while (!intrusiveLinks.empty() && !isCertain && !isDone()) {
    for (auto [from, to] : std::exchange(intrusiveLinks, {}))
      arrive(from, to, true);
    spread(true);
  }
}

void Reach::follow(NodeId from, NodeId to, bool isGuess) {
  if (!isGuess || !graph.isCounted(to) ||
      graph.unexplained(to) > (to == goal ? guessedArrivals : 0))
    arrive(from, to, isGuess);
}

[[gnu::always_inline]] inline void Reach::arrive(NodeId from, NodeId to, bool isGuess) {
  if (to != goal) {
    if (!reaches(to)) {
      parents[to] = from + 1;
      if (isOnLooseGround)
        isLoose[to] = true;
      queue.push_back(to);
    }
  } else if (!isDone() && !llvm::is_contained(arrivals, from)) {
    arrivals.push_back(from);
    guessedArrivals += isGuess;
  }
}

void Reach::spread(bool guesses) {
  for (; next < queue.size() && !isDone(); ++next) {
    graph.space.tick("Searching from the roots", next, graph.size());
    graph.prefetch(llvm::ArrayRef(queue).drop_front(next));
    NodeId node = queue[next];
    bool hasGuesses = mayGuess(node);
    for (const Edge &edge : graph.edgesOf(node)) {
      if (guesses && edge.isBorrowed && graph.isCounted(edge.target) &&
          graph.unexplained(edge.target) == 0)
        intrusiveLinks.emplace_back(node, edge.target);
      else if (guesses || !edge.isGuess)
        follow(node, graph.ownerOf(edge.target), edge.isGuess);
      awaited -= edge.target == goal && !edge.isGuess;
      hasGuesses |= edge.isGuess;
    }
    if (hasGuesses && guesses)
      forEachGuess(node, [&](Address, NodeId target) { follow(node, target, true); });
    else if (hasGuesses)
      guessers.push_back(node);
  }
}

NodeId Reach::guessedTarget(uint64_t word) const {
  NodeId piece = graph.snapshot.allocationPointedTo(word);
  return piece == noNode || graph.isDead(piece) ? noNode : graph.ownerOf(piece);
}

bool Reach::mayGuess(NodeId node) const {
  return graph.hasUntypedWords(node) || partlyTyped.contains(node);
}

void Reach::forEachGuess(NodeId node, llvm::function_ref<void(Address, NodeId)> visit) const {
  auto search = [&](NodeId piece) {
    if (graph.isVariable(piece) || !graph.hasUntypedWords(piece))
      return;
    for (AddressRange range : graph.untypedRanges(piece))
      graph.snapshot.forEachWord(range, [&](Address slot, uint64_t word) {
        if (NodeId target = guessedTarget(word); target != noNode && target != node)
          visit(slot, target);
      });
  };
  search(node);
  if (auto parts = partlyTyped.find(node); parts != partlyTyped.end())
    llvm::for_each(parts->second, search);
}

bool Reach::isNear(NodeId from, NodeId to) const {
  constexpr size_t maxNodes = 256;
  constexpr uint64_t maxBytes = 1 << 20;
  llvm::SetVector<NodeId> found;
  found.insert(from);
  uint64_t bytes = 0;
  for (size_t index = 0; index < std::min(found.size(), maxNodes) && !found.contains(to); ++index) {
    NodeId node = found[index];
    if ((bytes += graph.snapshot.sizeOf(node) + graph.bytesOf(node)) > maxBytes)
      break;
    graph.space.progress("Searching from the roots", 0, 1);
    for (const Edge &edge : graph.edgesOf(node))
      found.insert(graph.ownerOf(edge.target));
    forEachGuess(node, [&](Address, NodeId target) { found.insert(target); });
  }
  return found.contains(to);
}

Link Reach::linkBetween(NodeId from, NodeId to) const {
  Link link{from, to};
  for (const Edge &edge : graph.edgesOf(from))
    if (graph.ownerOf(edge.target) == to && (!link.edge || link.edge->isGuess))
      link.edge = &edge;
  if (!link.edge || link.edge->isGuess)
    forEachGuess(from, [&](Address slot, NodeId target) {
      link.slot = target == to && link.slot == 0 ? slot : link.slot;
    });
  return link;
}

std::vector<Reach::Way> Reach::ways() const {
  std::vector<Way> result;
  for (NodeId holder : arrivals) {
    Way &way = result.emplace_back();
    NodeId node = holder;
    for (NodeId to = goal; !isRegister(node); to = std::exchange(node, parents[node] - 1)) {
      way.links.push_back(linkBetween(node, to));
      if (parents[node] - 1 == node)
        break;
    }
    std::ranges::reverse(way.links);
    way.rootIsGuess = !graph.isVariable(node) || isRegister(node);
    if (isRegister(node)) {
      way.root = registers[node - graph.size()].root;
    } else if (graph.isVariable(node)) {
      way.root = graph.variableOf(node).root;
    } else if (graph.isCounted(node)) {
      way.root = {"task", graph.kindOf(node)->describeAsRoot(graph.snapshot.startOf(node))};
    } else {
      way.root =
          graph.space.rootAt(way.links[0].slot ? way.links[0].slot : graph.snapshot.startOf(node));
    }
  }
  return result;
}

} // namespace closure::heap
