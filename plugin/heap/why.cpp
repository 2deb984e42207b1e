#include "heap/why.h"

#include "core/error.h"
#include "heap/components.h"
#include "heap/reach.h"

namespace closure::heap {
namespace {

Address goalOf(const Value &value) {
  if (value.closure && value.closure->context)
    return value.closure->context->address;
  if (value.closure && !value.closure->contextIsUnknown)
    fail("'{0}' captures nothing, so it has no context to keep alive", value.name);
  if (value.object)
    return value.object->address;
  if (!value.unavailable.empty())
    fail("cannot read '{0}': {1}", value.name, value.unavailable);
  if (value.head == "nil" || value.head == "nullptr" || value.isCallable || !value.address)
    fail("'{0}' refers to no object. Name a closure, an instance or a pointer to one, or use "
         "--object",
         value.name);
  return *value.address;
}

NodeId nodeHolding(const Graph &graph, Address address) {
  for (const PooledValue &value : graph.pooledValues)
    if (value.range.contains(address))
      return value.owner;
  return graph.holderOf(address);
}

/// A variable that is itself the reference is the root, and no step after it.
void dropBareStart(Path &path) {
  if (!path.steps.empty() && path.steps[0].via.empty() && !path.steps[0].function) {
    path.startIsGuess = path.steps[0].isGuess;
    path.isGuess |= path.startIsGuess;
    path.steps.erase(path.steps.begin());
  }
}

Path pathOf(const Graph &graph, const Reach::Way &way, bool endsAtClosure,
            const std::vector<Step> &within) {
  Path path{way.root, nameChain(graph, way.links, endsAtClosure).steps, way.rootIsGuess};
  // The root's name already says which word of a stack or of a file it is.
  if (!way.links.empty() && !graph.isVariable(way.links[0].from) &&
      !graph.kindOf(way.links[0].from))
    path.steps[0].via.clear();
  llvm::append_range(path.steps, within);
  dropBareStart(path);
  path.isGuess |= llvm::any_of(path.steps, std::mem_fn(&Step::isGuess));
  return path;
}

} // namespace

Holders findHolders(AddressSpace &space, const Value &value, size_t maxPaths) {
  Holders holders{value.name, goalOf(value)};
  Graph graph(space, {});
  holders.coverage = graph.coverage;
  NodeId goal = nodeHolding(graph, holders.address);
  if (goal == noNode || (!graph.isVariable(goal) && graph.snapshot.useOf(goal) == Use::Outside)) {
    if (goal == noNode || !holders.coverage.gaps.empty())
      fail("'{0}' is at {1}, which is in no allocation that could be seen{2}", value.name,
           hex(holders.address),
           holders.coverage.gaps.empty() ? "" : ": " + holders.coverage.gaps[0]);
    holders.paths.push_back({space.rootAt(holders.address)});
    return holders;
  }
  if (!graph.isVariable(goal) && (graph.snapshot.useOf(goal) == Use::Free || graph.isDead(goal)))
    fail("'{0}' is not alive: the object at {1} has been destroyed. `closure check` looks for such "
         "references",
         value.name, hex(holders.address));

  std::vector<Step> within = nameWithin(graph, goal, holders.address, value.closure.has_value());
  if (graph.isVariable(goal)) {
    dropBareStart(holders.paths.emplace_back(Path{graph.variableOf(goal).root, within}));
    return holders;
  }
  // A variable may borrow its reference, so there can be more holders than references.
  Reach reach(graph, goal, maxPaths + 1);
  if (graph.isCounted(goal)) {
    holders.strong = graph.strongCount(goal);
    holders.found = *holders.strong - graph.unexplained(goal);
    holders.isLeaked = !reach.isCertain && graph.unexplained(goal) == 0 &&
                       Components(graph, [](const Component &) {}).isLeaked(goal);
  }
  if (holders.isLeaked)
    return holders;
  std::vector<Reach::Way> ways = reach.ways();
  holders.isCut = ways.size() > maxPaths;
  for (const Reach::Way &way : llvm::ArrayRef(ways).take_front(maxPaths))
    holders.paths.push_back(pathOf(graph, way, value.closure.has_value(), within));
  return holders;
}

} // namespace closure::heap
