#include "heap/naming.h"

#include "core/error.h"
#include "core/tree.h"
#include "heap/walker.h"

#include <llvm/ADT/DenseSet.h>

namespace closure::heap {
namespace {

/// One link, named as far as its holder's type can.
struct Hop {
  std::vector<Step> steps;
  Address slot = 0;
  /// Set if the link leads to the context of the closure value at `slot`.
  const Site *site = nullptr;
  bool leadsToThunk = false;
};

/// The name of the field or capture that a path starts with.
std::string headOf(const std::string &path) { return path.substr(0, path.find_first_of(".[")); }

/// A capture list may already say `weak`, while a local function that the closure calls makes it
/// capture the same name a second time.
std::string adviceOn(const Site &site, const Node &closure, const Slot &capture) {
  if (!site.advice)
    return "";
  for (uint64_t index = 0; index < closure.value.count; ++index)
    if (Slot other = childOf(closure, index);
        other.name == capture.name && (other.mode == Mode::Weak || other.mode == Mode::Unowned))
      return format("pass `{0}` as an argument to the local function that uses it, in the closure",
                    capture.name);
  return site.advice(capture.name, capture.mode);
}

/// Traces one node until it meets what is wanted, and remembers the way.
class Namer final : public Walker {
public:
  Namer(const Graph &graph, NodeId node)
      : Walker(graph.snapshot, graph.space, graph.crew), graph(graph), node(node) {
    keepsTrail = true;
  }

  std::optional<Hop> find(const Edge *edge, Address part = 0, bool isClosure = false) {
    wantedEdge = edge;
    wantedPart = part;
    wantsClosure = isClosure;
    onlyStrongTo = edge ? snapshot.startOf(edge->target) : 0;
    try {
      if (graph.isVariable(node))
        walk(graph.variableOf(node).slot.type->references(), start(), graph.storageAt(start()));
      else if (const ObjectKind *kind = graph.kindOf(node))
        walk(kind->references, start(), Storage::Heap);
      for (AddressRange range :
           graph.isVariable(node) ? std::vector<AddressRange>() : graph.untypedRanges(node))
        search(range, graph.storageAt(range.begin));
    } catch (const Found &) {
      return std::move(found);
    }
    return std::nullopt;
  }

  Step firstStep() const {
    if (graph.isVariable(node))
      return {.from = start(), .type = graph.variableOf(node).slot.type->name()};
    const ObjectKind *kind = graph.kindOf(node);
    if (kind && kind->site)
      return {.from = start(), .function = kind->site->function};
    return {.from = start(), .type = kind ? kind->type : "memory"};
  }

  const ObjectKind *kindAt(Address address) override {
    return graph.countedKindOf(snapshot.nodeStartingAt(address));
  }
  bool isChecking() override { return false; }
  void suspectClosure(Address) override {}
  void suspectCapture() override {}
  void strong(Address slot, Address target, const ObjectKind *) override {
    reach(slot, target, nullptr, false);
  }
  void sharedClosure(const Site *site, Address slot, Address context) override {
    reach(slot, context, site, !site);
  }

  bool owns(Address address, uint64_t size) override {
    NodeId piece = snapshot.nodeAt(address);
    if (piece != noNode && graph.ownerOf(piece) == piece && isPoolFor(piece, size))
      return ownsWithinPool(address, size);
    if (wantedEdge && wantedEdge->isBorrowed)
      reach(address, address, nullptr, false);
    if (piece == noNode || piece == node || graph.ownerOf(piece) != node ||
        !owned.insert(piece).second)
      return false;
    if (snapshot.startOf(piece) == wantedPart && !wantsClosure)
      finish(address);
    return true;
  }

  bool ownsWithinPool(Address address, uint64_t size) override {
    if (!liesInOnePiece(address, size) || !pooled.insert(address).second)
      return false;
    if (address == wantedPart && !wantsClosure)
      finish(address);
    return true;
  }

private:
  struct Found : std::exception {};

  struct Record {
    uint32_t previous = 0;
    Turn turn;
  };

  Address start() const {
    return graph.isVariable(node) ? *graph.variableOf(node).slot.place.address()
                                  : snapshot.startOf(node);
  }

  uint32_t extendTrail(const Turn &turn) override {
    records.resize(std::max(position.trail, lastDeferredTrail) + 1);
    records.push_back({position.trail, turn});
    return records.size() - 1;
  }

  void borrowed(Address slot, Address target, const Type *) override {
    reach(slot, target, nullptr, false);
  }

  void closureFound(const Site &, Address slot, Address context, uint64_t) override {
    if (context == wantedPart)
      finish(slot);
  }

  void reach(Address slot, Address target, const Site *site, bool isThunk) {
    if (!wantedEdge || wantedEdge->label != labelOf(site) ||
        snapshot.nodeAt(target) != wantedEdge->target)
      return;
    found.site = site;
    found.leadsToThunk = isThunk;
    finish(slot);
  }

  std::string nameOf(const Turn &turn) const {
    if (turn.keyType) {
      Reader reader(graph.space.memory(), {.depth = 1});
      return "[" +
             decode({.type = turn.keyType, .place = Place::at(turn.address)}, reader).summary + "]";
    }
    if (turn.index)
      return elementName(*turn.index);
    return turn.name ? *turn.name : "";
  }

  [[noreturn]] void finish(Address slot) {
    constexpr size_t maxTurns = 200;
    std::vector<const Turn *> turns;
    for (uint32_t index = position.trail; index != 0; index = records[index].previous)
      turns.push_back(&records[index].turn);
    found.slot = slot;
    found.steps = {firstStep()};
    const Site *site =
        graph.isVariable(node) || !graph.kindOf(node) ? nullptr : graph.kindOf(node)->site;
    if (isGuessing)
      found.steps[0].via = "+" + hex(searchedSlot - start());
    for (size_t count = turns.size(); count-- > 0;) {
      const Turn &turn = *turns[count];
      Step &step = found.steps.back();
      std::string name = nameOf(turn);
      if (count >= maxTurns && turns.size() - count > maxTurns) {
        step.omitted += !name.empty();
      } else if (turn.site) {
        site = turn.site;
        found.steps.push_back({.from = turn.address, .function = site->function});
      } else if (!name.empty()) {
        step.via = step.via.empty() ? name : childPath(step.via, name);
      }
    }
    if (Step &last = found.steps.back(); site && site->advice)
      last.advice = site->advice(headOf(last.via), std::nullopt);
    found.steps[0].isGuess = isGuessing;
    found.steps.back().isGuess |= wantedEdge && wantedEdge->isGuess && !isGuessing;
    throw Found();
  }

  const Graph &graph;
  NodeId node;
  const Edge *wantedEdge = nullptr;
  Address wantedPart = 0;
  /// The first closure in a buffer has the address of the buffer.
  bool wantsClosure = false;
  std::vector<Record> records;
  llvm::DenseSet<NodeId> owned;
  llvm::DenseSet<Address> pooled;
  Hop found;
};

/// Joins hops into steps as a person thinks of them. A thunk or a box is no step of its own, and a
/// context's slots get their names from the closure that led to it.
class ChainBuilder {
public:
  explicit ChainBuilder(const Graph &graph) : graph(graph), reader(graph.space.memory(), {}) {}

  void add(const Link &link) {
    Hop hop = hopOf(link);
    bool isNamed = previous.site && nameCapture(hop);
    std::vector<Step> &steps = chain.steps;
    Step &first = hop.steps[0];
    bool isPlumbing =
        previous.leadsToThunk || (!isNamed && (first.type.empty() || first.via.empty()) &&
                                  !first.function && !(steps.empty() && !first.type.empty()));
    if (isPlumbing && !steps.empty()) {
      steps.back().via += first.via.substr(headOf(first.via).size());
      steps.back().isGuess |= first.isGuess;
    }
    if (isPlumbing && steps.empty())
      first = {
          .from = first.from, .via = first.via.substr(headOf(first.via).size()), .type = "box"};
    for (Step &step : llvm::drop_begin(hop.steps, isPlumbing && !steps.empty() ? 1 : 0))
      push(std::move(step), !isNamed || lastWasStrong);
    previous = std::move(hop);
  }

  void omit(uint64_t links) {
    chain.steps.back().omitted += links;
    previous = {};
  }

  Chain finish(bool endsAtClosure) {
    if (Hop none{.steps = {{}}}; previous.site && !endsAtClosure)
      nameCapture(none);
    return std::move(chain);
  }

private:
  Hop hopOf(const Link &link) const {
    Namer namer(graph, link.from);
    if (std::optional<Hop> hop = link.edge ? namer.find(link.edge) : std::nullopt)
      return std::move(*hop);
    Step step = namer.firstStep();
    step.via = link.slot >= step.from &&
                       graph.snapshot.nodeAt(link.slot) == graph.snapshot.nodeAt(step.from)
                   ? "+" + hex(link.slot - step.from)
                   : "?";
    step.isGuess = true;
    return {{step}, link.slot};
  }

  void push(Step step, bool isBest) {
    if (!step.advice.empty() && (!chain.breakAt || (isBest && !hasBest))) {
      chain.breakAt = chain.steps.size();
      hasBest = isBest;
    }
    chain.steps.push_back(std::move(step));
  }

  /// True if the hop starts in a slot of the context. If the context is itself the one capture,
  /// that is a step before the hop.
  bool nameCapture(Hop &hop) {
    const Site &site = *previous.site;
    std::optional<Slot> slot = slotOf(graph.space, {&site, previous.slot});
    Node closure = slot ? reader.open(*slot) : Node();
    if (!closure.value.closure || !closure.value.closure->context)
      return false;
    Step &first = hop.steps[0];
    for (uint64_t index = 0; index < closure.value.count; ++index) {
      Slot capture = childOf(closure, index);
      std::optional<Address> address = capture.place.address();
      if (!capture.unavailable.empty() ||
          (address && hop.slot - *address >= capture.type->extent().size))
        continue;
      lastWasStrong = capture.mode == Mode::Strong;
      Step step{.from = closure.value.closure->context->address,
                .via = capture.name,
                .function = site.function,
                .advice = adviceOn(site, closure, capture)};
      if (!address) {
        push(std::move(step), lastWasStrong);
        return false;
      }
      step.via += first.via.substr(headOf(first.via).size());
      first = std::move(step);
      return true;
    }
    if (!first.via.empty())
      first = {.from = first.from,
               .via = first.via,
               .function = site.function,
               .isGuess = first.isGuess};
    return true;
  }

  const Graph &graph;
  Reader reader;
  Chain chain;
  Hop previous;
  bool lastWasStrong = false;
  bool hasBest = false;
};

} // namespace

Chain nameChain(const Graph &graph, llvm::ArrayRef<Link> links, bool endsAtClosure) {
  constexpr size_t linksAtEachEnd = 24;
  ChainBuilder builder(graph);
  if (links.size() > 2 * linksAtEachEnd) {
    for (const Link &link : links.take_front(linksAtEachEnd))
      builder.add(link);
    builder.omit(links.size() - (2 * linksAtEachEnd));
    links = links.take_back(linksAtEachEnd);
  }
  for (const Link &link : links)
    builder.add(link);
  return builder.finish(endsAtClosure);
}

std::vector<Step> nameWithin(const Graph &graph, NodeId node, Address part, bool isClosure) {
  std::optional<Hop> hop = Namer(graph, node).find(nullptr, part, isClosure);
  return hop ? std::move(hop->steps) : std::vector<Step>();
}

std::optional<Slot> slotOf(AddressSpace &space, const Instance &instance) {
  if (instance.standsAlone())
    return Slot{.type = instance.site->type, .place = Place::at(instance.context)};
  for (Language *language : space.languages())
    if (auto slot = attempt([&] {
          return instance.slot ? language->closureAt(instance.slot)
                               : language->objectAt(instance.context);
        });
        slot && *slot)
      return *slot;
  return std::nullopt;
}

} // namespace closure::heap
