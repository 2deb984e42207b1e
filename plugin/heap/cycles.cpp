#include "heap/cycles.h"

#include "core/cached.h"
#include "core/error.h"
#include "heap/cycle_tracer.h"
#include "heap/doubts.h"

#include <llvm/ADT/DenseSet.h>

namespace closure::heap {
namespace {

using Members = llvm::ArrayRef<NodeId>;

/// A library's own closures may close a cycle while it works. It opens that cycle itself, and a
/// person could not.
bool isLibrarysOwn(const Cycle &cycle) {
  auto closures = llvm::make_filter_range(
      cycle.steps, [](const Step &step) { return step.function.has_value(); });
  return !cycle.isLeaked && !cycle.breakAt && !closures.empty() &&
         llvm::all_of(closures, [](const Step &step) {
           return step.function->line == 0 && !step.function->name.empty();
         });
}

/// A hash of a cycle's labels. As a sum over neighbouring pairs, it is the same from wherever the
/// cycle is entered.
class ShapeKey {
public:
  void add(const Edge &edge) {
    if (first == none)
      first = edge.label;
    else
      sum += pairOf(last, edge.label);
    last = edge.label;
  }
  uint64_t value() const { return sum + pairOf(last, first); }

private:
  static constexpr uint64_t none = UINT64_MAX;

  static uint64_t pairOf(uint64_t before, uint64_t after) {
    uint64_t pair = (before << 32 | after) * 0x9e37'79b9'7f4a'7c15;
    return (pair ^ pair >> 29) * 0xbf58'476d'1ce4'e5b9;
  }

  uint64_t first = none;
  uint64_t last = 0;
  uint64_t sum = 0;
};

class CycleFinder {
public:
  explicit CycleFinder(const Graph &graph)
      : graph(graph), isCounted(graph.size()), budget(16 * graph.edgeCount()) {}

  Cycles find() {
    Components components(graph, [&](const Component &component) { addComponent(component); });
    std::vector<Shape *> found;
    for (auto &[key, shape] : shapes)
      found.push_back(&shape);
    std::ranges::sort(found, std::greater(), [](const Shape *shape) {
      return std::tuple(shape->cycle.isLeaked, shape->cycle.bytes, shape->cycle.count,
                        ~shape->example[0].from);
    });
    Cycles result{.coverage = graph.coverage};
    constexpr size_t maxShapes = 1000;
    if (found.size() > maxShapes)
      result.coverage.addGap(
          format("there are {0} shapes of cycle, and only the largest {1} are listed", found.size(),
                 maxShapes));
    for (std::string &doubt : findDoubts(
             graph, components, std::bind_front(&CycleFinder::roots, this), std::move(isExplained)))
      result.coverage.addGap(std::move(doubt));
    if (budget == 0)
      result.coverage.addGap("one group of objects has too many long cycles to list them all");
    for (Shape *shape : llvm::ArrayRef(found).take_front(maxShapes))
      result.cycles.push_back(named(*shape));
    std::erase_if(result.cycles, isLibrarysOwn);
    return result;
  }

private:
  struct Shape {
    Cycle cycle;
    std::vector<Link> example;
  };

  void addComponent(const Component &component) {
    Members members = component.members;
    // Most components are one plain ring, with one way out of each member. The members are then in
    // its order, since that is how the search met them.
    ShapeKey key;
    bool hasClosure = false;
    uint64_t bytes = 0;
    size_t inner = 0;
    component.forEachEdge(graph, [&](NodeId member, const Edge &edge) {
      bytes += graph.bytesOf(member);
      hasClosure |= edge.passesClosure;
      key.add(edge);
      ++inner;
    });
    if (!hasClosure)
      return;
    bool leaked = isLeaked(component);
    if (inner == members.size()) {
      if (Shape &shape = count(key, leaked, bytes); shape.example.empty())
        component.forEachEdge(graph, [&](NodeId member, const Edge &edge) {
          shape.example.emplace_back(member, edge.target, &edge);
        });
      return;
    }
    tracer.enter(graph, component);
    for (auto [index, link] : llvm::enumerate(tracer.links)) {
      if (!link.edge->passesClosure || tracer.isCovered[index] || budget == 0)
        continue;
      graph.space.tick("Untangling cycles", index, tracer.links.size());
      tracer.cycleThrough(index, cycle);
      budget -= std::min<uint64_t>(budget, cycle.size());
      key = {};
      for (const Link &step : cycle)
        key.add(*step.edge);
      if (Shape &shape = count(key, leaked, newBytes()); shape.example.empty())
        shape.example = cycle;
    }
  }

  /// The bytes of the objects of `cycle` that no other has counted.
  uint64_t newBytes() {
    uint64_t bytes = 0;
    for (const Link &link : cycle) {
      bytes += isCounted[link.from] ? 0 : graph.bytesOf(link.from);
      isCounted[link.from] = true;
    }
    return bytes;
  }

  const Reach &roots() { return reach ? *reach : reach.emplace(graph); }

  bool isLeaked(const Component &component) {
    Members members = component.members;
    if (llvm::all_of(members, [&](NodeId member) { return graph.isCounted(member); }))
      return !component.isHeld;
    isExplained.insert(members.begin(), members.end());
    // Without a count, only the lack of any pointer from the roots is evidence.
    return llvm::none_of(members, [&](NodeId member) {
      return roots().reaches(member) || graph.unexplained(member) > 0;
    });
  }

  Shape &count(const ShapeKey &key, bool leaked, uint64_t bytes) {
    Shape &shape = shapes[(key.value() << 1 | leaked) & INT64_MAX];
    ++shape.cycle.count;
    shape.cycle.bytes += bytes;
    shape.cycle.isLeaked = leaked;
    return shape;
  }

  /// Starts at an object that a closure captures, so that each closure is named by what leads to
  /// it.
  Cycle named(Shape &shape) const {
    std::vector<Link> &links = shape.example;
    auto merit = [&](size_t index) {
      const ObjectKind &kind = *graph.kindOf(links[index].from);
      const Link &before = links[(index + links.size() - 1) % links.size()];
      bool isOwn = !kind.belongsToClosure && !kind.site;
      bool followsCapture =
          before.edge->passesClosure || graph.kindOf(before.from)->belongsToClosure;
      return std::tuple(isOwn, isOwn ? followsCapture : !before.edge->passesClosure,
                        kind.size != 0);
    };
    size_t best = 0;
    for (size_t index = 1; index < links.size(); ++index) {
      graph.space.tick("Naming cycles", index, links.size());
      best = merit(index) > merit(best) ? index : best;
    }
    std::rotate(links.begin(), links.begin() + static_cast<ptrdiff_t>(best), links.end());
    Chain chain = nameChain(graph, links);
    // The capture that closes the cycle already names a box that it starts from.
    if (chain.steps.size() > 1 && !chain.steps[0].function &&
        (chain.steps[0].type == "box" || chain.steps[0].via.empty())) {
      chain.steps.back().via += chain.steps[0].via;
      chain.steps.erase(chain.steps.begin());
      chain.breakAt = chain.breakAt ? std::optional(*chain.breakAt - 1) : std::nullopt;
    }
    shape.cycle.steps = std::move(chain.steps);
    shape.cycle.breakAt = chain.breakAt;
    shape.cycle.endsWithTask = llvm::any_of(links, [&](const Link &link) {
      return graph.kindOf(link.from)->describeAsRoot != nullptr;
    });
    return std::move(shape.cycle);
  }

  const Graph &graph;
  std::optional<Reach> reach;
  /// Each object's bytes count towards one cycle only.
  std::vector<bool> isCounted;
  /// Objects without a count that are in a cycle.
  llvm::DenseSet<NodeId> isExplained;
  uint64_t budget;
  CycleTracer tracer;
  std::vector<Link> cycle;
  WordMap<Shape> shapes;
};

} // namespace

Cycles findCycles(const Graph &graph) { return CycleFinder(graph).find(); }

Cycles findCycles(AddressSpace &space) { return findCycles(Graph(space, {})); }

} // namespace closure::heap
