#include "heap/doubts.h"

#include "core/error.h"
#include "core/text.h"

namespace closure::heap {
namespace {

/// The references from closures that are themselves held by no reference of a known kind, and that
/// no root is sure to lead to.
std::vector<Link> looseCaptures(const Graph &graph, const Components &components,
                                const Reach &reach, llvm::DenseSet<NodeId> seen) {
  std::vector<Link> links;
  for (NodeId node : graph.doubtfulHolders) {
    if (reach.reachesFirmly(node) || !seen.insert(node).second)
      continue;
    for (const Edge &edge : graph.edgesOf(node))
      if (graph.isCounted(edge.target) && !edge.isBorrowed &&
          (edge.isGuess || !graph.isCounted(node)) && !components.isLeaked(edge.target) &&
          !reach.reachesFirmly(edge.target))
        links.emplace_back(node, edge.target, &edge);
  }
  return links;
}

/// A stale word on a stack looks like a root. It is not believed for an object that only such
/// closures keep alive, and that leads back to one of them.
void dropReached(std::vector<Link> &links, const Graph &graph, const Reach &reach) {
  llvm::DenseMap<NodeId, uint32_t> guessed;
  for (const Link &link : links)
    guessed[link.to] += link.edge->isGuess;
  // Few words are stale, and a stack that really holds its closures can hold millions.
  size_t searches = 1000;
  std::erase_if(links, [&](const Link &link) {
    if (!reach.reaches(link.from) && !reach.reaches(link.to))
      return false;
    if (graph.unexplained(link.to) > guessed[link.to] || searches == 0)
      return true;
    --searches;
    return !reach.isNear(link.to, link.from);
  });
}

/// A short chain of certain references from `start` to what a closure captures, or none.
std::vector<Link> wayToCapture(const Graph &graph, NodeId start) {
  constexpr size_t maxLinks = 32;
  llvm::SmallVector<Link, maxLinks> links{{noNode, start}};
  for (size_t next = 0; next < links.size(); ++next) {
    for (const Edge &edge : graph.edgesOf(links[next].to)) {
      if (links.size() == maxLinks)
        return {};
      if (edge.isGuess)
        continue;
      links.emplace_back(links[next].to, edge.target, &edge);
      if (!edge.passesClosure)
        continue;
      std::vector<Link> way{links.back()};
      while (way[0].from != start)
        way.insert(way.begin(), *std::ranges::find(links, way[0].from, &Link::to));
      // A context's own edge names the capture.
      if (Edges captures = graph.edgesOf(edge.target);
          !captures.empty() && graph.kindOf(edge.target)->belongsToClosure)
        way.emplace_back(edge.target, captures.first->target, captures.first);
      return way;
    }
  }
  return {};
}

/// The holders of closures that have a strong reference which nothing was found to hold.
llvm::DenseSet<NodeId> retainedHolders(const Graph &graph) {
  llvm::DenseSet<NodeId> holders;
  for (NodeId node = 0; node < graph.snapshot.size(); ++node) {
    if (graph.unexplained(node) == 0)
      continue;
    graph.space.tick("Searching from the roots", node, graph.size());
    if (!wayToCapture(graph, node).empty())
      holders.insert(node);
  }
  return holders;
}

/// Keeps those that no chain of words leads to. Types are ignored, since a runtime may keep a
/// pointer in what it declares as an integer, or does not declare.
void dropPointedTo(llvm::DenseSet<NodeId> &nodes, const Graph &graph) {
  if (nodes.empty())
    return;
  const Snapshot &snapshot = graph.snapshot;
  std::vector<bool> isReached(snapshot.size());
  std::vector<NodeId> queue = snapshot.outsidePieces();
  auto follow = [&](Address, uint64_t word) {
    graph.space.tick("Searching from the roots", queue.size(), snapshot.size());
    NodeId piece = snapshot.allocationPointedTo(word);
    if (piece == noNode || isReached[piece])
      return;
    isReached[piece] = true;
    queue.push_back(piece);
    if (graph.unexplained(piece) > 0)
      nodes.erase(piece);
  };
  size_t next = 0;
  auto spread = [&] {
    for (; next < queue.size() && !nodes.empty(); ++next)
      snapshot.forEachWord(snapshot.rangeOf(queue[next]), follow);
  };
  spread();
  for (const RootRegister &held :
       nodes.empty() ? std::vector<RootRegister>() : graph.space.registers())
    follow(0, held.value);
  spread();
}

/// The first capture on the way, if it has a name.
std::optional<Step> captureOn(const Graph &graph, llvm::ArrayRef<Link> way) {
  for (Step &step : nameChain(graph, way).steps)
    if (step.function && !step.via.empty())
      return std::move(step);
  return std::nullopt;
}

std::string describeCapture(const std::optional<Step> &step) {
  return step ? format(": {0} captures `{1}`", step->function->shortName(), step->via) : "";
}

/// One whose closure is the program's own says more than one of a library's.
std::string describeExample(const Graph &graph, const llvm::DenseSet<NodeId> &retained) {
  std::vector<NodeId> some(std::min<size_t>(retained.size(), 16));
  std::partial_sort_copy(retained.begin(), retained.end(), some.begin(), some.end());
  auto own = llvm::find_if(some, [&](NodeId node) {
    return !captureOn(graph, wayToCapture(graph, node)).value_or(Step()).advice.empty();
  });
  NodeId example = own == some.end() ? some[0] : *own;
  const std::string &type = graph.kindOf(example)->type;
  return format("the {0} at {1}{2}", type.empty() ? "box" : type,
                hex(graph.snapshot.startOf(example)),
                describeCapture(captureOn(graph, wayToCapture(graph, example))));
}

} // namespace

std::vector<std::string> findDoubts(const Graph &graph, const Components &components,
                                    llvm::function_ref<const Reach &()> roots,
                                    llvm::DenseSet<NodeId> explained) {
  std::vector<Link> links;
  if (!graph.doubtfulHolders.empty()) {
    links = looseCaptures(graph, components, roots(), std::move(explained));
    dropReached(links, graph, roots());
  }
  llvm::DenseSet<NodeId> retained = retainedHolders(graph);
  llvm::DenseSet<NodeId> holders;
  for (const Link &link : links) {
    holders.insert(link.from);
    retained.erase(link.to);
  }
  dropPointedTo(retained, graph);

  std::vector<std::string> doubts;
  if (!links.empty())
    doubts.push_back(format("no root leads to the closures in {0} whose owner is not known, so "
                            "there may be a cycle that could not be followed. One is at {1}{2}",
                            counted(holders.size(), "allocation"),
                            hex(graph.snapshot.startOf(links.back().from)),
                            describeCapture(captureOn(graph, links.back()))));
  if (!retained.empty())
    doubts.push_back(format("no root leads to {0} with closures and a strong reference that was "
                            "not found, so there may be a leak. One is {1}",
                            counted(retained.size(), "object"), describeExample(graph, retained)));
  return doubts;
}

} // namespace closure::heap
