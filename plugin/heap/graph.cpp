#include "heap/graph.h"

#include "core/cached.h"
#include "core/error.h"

#include <llvm/ADT/DenseMap.h>

namespace closure::heap {

/// Works from the best evidence to the worst, so that a guess never overrides a fact: objects that
/// describe themselves, then variables, then what their pointers lead to, then bare words.
class Graph::Builder final : public Walker {
public:
  Builder(Graph &graph, const GraphOptions &options)
      : Walker(graph.snapshot, graph.space.languages()), graph(graph), nodes(graph.nodes),
        options(options) {}

  void build() {
    constexpr size_t roomForVariables = 1 << 16;
    nodes.reserve(snapshot.size() + roomForVariables);
    nodes.resize(snapshot.size());
    graph.edges.reserve(options.keepsEdges ? 2 * size_t{snapshot.size()} : 0);
    forEachPiece("Recognising objects", [&](NodeId piece) { identify(piece); });
    forEachPiece("Following references", [&](NodeId piece) {
      if (nodes[piece].role == Role::Counted && !isTypedLate.contains(piece))
        traceObject(piece);
    });
    traceLate();
    traceVariables();
    tracePointees();
    forEachPiece("Searching untyped memory", [&](NodeId piece) { searchPiece(piece); });
    forEachPiece("Counting closures", [&](NodeId piece) { countUnseenContext(piece); });
    // A closure within a thunk is the same closure as the one that holds the thunk.
    std::erase_if(graph.suspectSlots, [&, thunk = idOf(nullptr)](Address slot) {
      NodeId piece = snapshot.nodeAt(slot);
      return piece != noNode && nodes[piece].site == thunk && graph.kindOf(piece)->belongsToClosure;
    });
  }

  const ObjectKind *kindAt(Address address) override { return graph.countedKindAt(address); }

  bool isChecking() override { return options.checks; }

  void strong(Address, Address target, const ObjectKind *kind) override {
    NodeId node = target == 0 ? noNode : startingAt(target);
    if (node == noNode)
      return;
    if (kind && nodes[node].role == Role::Untyped && !isGuessing && assign(node, indexOf(kind))) {
      isTypedLate.insert(node);
      late.push_back(node);
    }
    if (graph.isCounted(node) || (kind && nodes[node].role == Role::Uncounted))
      addEdge(node, nullptr, isGuessing);
  }

  bool owns(Address address) override {
    NodeId piece = snapshot.nodeAt(address);
    if (piece == noNode || piece == current || snapshot.useOf(piece) != Use::Live)
      return false;
    // An object that was only recognised, and that nothing counts, can still have an owner.
    Vertex &vertex = nodes[piece];
    if ((vertex.role != Role::Untyped || vertex.edgeCount > 0) && !awaitsOwner.erase(piece))
      return false;
    vertex = Vertex{.firstEdge = current, .role = Role::Owned};
    nodes[current].bytes = llvm::SaturatingAdd<uint32_t>(nodes[current].bytes, sizeOf(piece));
    if (++claims % progressInterval == 0)
      graph.space.progress("Following references", claims, snapshot.size());
    return true;
  }

  void sharedClosure(const Site *site, Address slot, Address context) override {
    NodeId node = startingAt(context);
    if (node == noNode || !graph.isCounted(node)) {
      if (options.checks && !isGuessing && isFreed(context))
        suspectClosure(slot);
      return;
    }
    Vertex &vertex = nodes[node];
    const ObjectKind &kind = *graph.kindOf(node);
    uint32_t id = idOf(site);
    if (kind.isContext) {
      // A stale copy of a closure may point to memory that another closure's context has reused.
      uint32_t &usual = usualSites[vertex.kind];
      if (isGuessing && ((usual != 0 && usual != id) || (vertex.site != 0 && vertex.site != id)))
        return;
      usual = usual == 0 ? id : usual;
    }
    addEdge(node, site, isGuessing);
    if (vertex.site == id || (vertex.site != 0 && !otherSites.insert({node, id}).second))
      return;
    uint64_t bytes = vertex.site == 0 && kind.belongsToClosure ? vertex.bytes : 0;
    vertex.site = vertex.site == 0 ? id : vertex.site;
    if (site)
      closureFound(*site, slot, context, bytes);
  }

  void suspectClosure(Address slot) override { graph.suspectSlots.insert(slot); }

  void suspectCapture() override {
    if (position.context != 0 || !graph.isVariable(current))
      graph.suspectContexts.insert(position.context != 0 ? position.context
                                                         : snapshot.startOf(current));
  }

private:
  static constexpr uint32_t progressInterval = 1 << 16;

  template <class Visit> void forEachPiece(const char *task, Visit visit) {
    for (NodeId piece = 0; piece < snapshot.size(); ++piece) {
      if (piece % progressInterval == 0)
        graph.space.progress(task, piece, snapshot.size());
      if (snapshot.useOf(piece) != Use::Free)
        visit(piece);
    }
  }

  NodeId startingAt(Address address) const {
    NodeId node = snapshot.nodeAt(address);
    return node != noNode && snapshot.startOf(node) == address && snapshot.useOf(node) == Use::Live
               ? node
               : noNode;
  }

  bool isFreed(Address address) const {
    NodeId node = snapshot.nodeAt(address);
    return node != noNode && (snapshot.useOf(node) == Use::Free || graph.isDead(node));
  }

  uint32_t sizeOf(NodeId piece) const {
    return std::min<uint64_t>(snapshot.rangeOf(piece).size(), UINT32_MAX);
  }

  uint32_t indexOf(const ObjectKind *kind) {
    auto [entry, isNew] = kindIndices.try_emplace(kind, graph.kinds.size());
    if (isNew) {
      graph.kinds.push_back(kind);
      usualSites.resize(graph.kinds.size());
    }
    return entry->second;
  }

  /// A thunk's null has a number too.
  uint32_t idOf(const Site *site) {
    auto [entry, isNew] = siteIds.try_emplace(site, sites.size());
    if (isNew)
      sites.push_back(site);
    return entry->second;
  }

  uint32_t askKind(Address address, uint64_t first) {
    if (auto known = kindsByFirstWord.find(first); known != kindsByFirstWord.end())
      return known->second;
    const ObjectKind *kind = nullptr;
    for (Language *language : languages)
      if (!kind)
        kind = attempt([&] { return language->kindOf(address, *this); }).value_or(nullptr);
    uint32_t index = kind ? indexOf(kind) : 0;
    if (kind ? !kind->varies : snapshot.isInImage(first))
      kindsByFirstWord[first] = index;
    return index;
  }

  void identify(NodeId piece) {
    if (snapshot.useOf(piece) != Use::Live)
      return;
    ++graph.snapshot.coverage.allocations;
    uint64_t first = word(snapshot.startOf(piece));
    if (first < leastValidPointer || first > addressBits || first % wordSize != 0)
      return;
    if (uint32_t kind = askKind(snapshot.startOf(piece), first);
        kind != 0 && assign(piece, kind) && !graph.isCounted(piece))
      awaitsOwner.insert(piece);
  }

  /// False if the piece turns out not to be a live object of this kind.
  bool assign(NodeId piece, uint32_t index) {
    const ObjectKind &kind = *graph.kinds[index];
    Address address = snapshot.startOf(piece);
    uint32_t size = sizeOf(piece);
    std::optional<uint64_t> count = 1;
    if (kind.strongCount)
      count = attempt([&] { return kind.strongCount(address, *this); }).value_or(std::nullopt);
    if (!count || size < kind.size)
      return false;
    Role role = kind.strongCount ? Role::Counted : Role::Uncounted;
    // The allocator rounds up by less than its smallest chunk. Any more is storage at the object's
    // end.
    bool hasTail = kind.size != 0 && size - kind.size >= ChunkHeader::minSize;
    nodes[piece] =
        Vertex{.strong = static_cast<uint32_t>(std::min<uint64_t>(*count, UINT32_MAX)),
               .bytes = kind.size == 0 || hasTail ? size : static_cast<uint32_t>(kind.size),
               .kind = index,
               .role = *count == 0 ? Role::Dead : role,
               .isPartial = hasTail && *count != 0};
    return *count != 0;
  }

  void addEdge(NodeId target, const Site *through, bool isGuess) {
    if (!options.keepsEdges)
      return;
    Vertex &from = nodes[current];
    LargeVector<Edge> &edges = graph.edges;
    if (from.firstEdge + from.edgeCount != edges.size()) {
      // A node's edges must lie together, and this one is being visited a second time.
      size_t first = std::exchange(from.firstEdge, edges.size());
      for (size_t index = 0; index < from.edgeCount; ++index)
        edges.push_back(edges[first + index]);
    }
    edges.push_back({target, Edge::labelOf(position.label, through),
                     through != nullptr || position.context != 0, isGuess});
    ++from.edgeCount;
  }

  void traceObject(NodeId node) {
    const ObjectKind &kind = *graph.kindOf(node);
    Address address = snapshot.startOf(node);
    current = node;
    if (kind.site) {
      closureFound(*kind.site, 0, address, nodes[node].bytes);
      position.context = address;
    }
    walk(kind.references, address, Storage::Heap);
  }

  void traceLate() {
    while (!late.empty())
      traceObject(late.pop_back_val());
  }

  void traceVariable(RootVariable variable) {
    const Slot &slot = variable.slot;
    std::optional<Address> address = slot.place.address();
    std::optional<Extent> extent =
        slot.type ? attempt([&] { return slot.type->extent(); }) : std::nullopt;
    // A reference, or a variable that a closure's body sees, is some other variable or object.
    if (!address || !extent || extent->size == 0 || allocationAt(*address).size() > 0 ||
        graph.isVariable(graph.holderOf(*address)))
      return;
    current = nodes.size();
    nodes.push_back(Vertex{.role = Role::Variable});
    graph.variables.push_back(std::move(variable));
    graph.variableEnds.emplace(*address + extent->size, current);
    walk(graph.variables.back().slot.type->references(), *address, graph.storageAt(*address));
    traceLate();
  }

  void traceVariables() {
    for (NodeId piece = 0; piece < snapshot.size(); ++piece) {
      if (snapshot.useOf(piece) != Use::Outside || !snapshot.isInImage(snapshot.startOf(piece)))
        continue;
      snapshot.forEachWord(snapshot.rangeOf(piece), [&](Address slot, uint64_t value) {
        if (graph.isVariable(graph.holderOf(slot)))
          return;
        if (std::optional<RootVariable> variable =
                graph.space.globalAt(slot, !snapshot.isInImage(value & addressBits)))
          traceVariable(std::move(*variable));
      });
    }
    for (RootVariable &variable : graph.space.frameVariables())
      traceVariable(std::move(variable));
  }

  void tracePointees() {
    while (!pointees.empty() || !awaitsOwner.empty()) {
      while (!pointees.empty()) {
        auto [piece, type] = pointees.pop_back_val();
        std::optional<Extent> extent = attempt([&] { return type->extent(); });
        // A dangling pointer may lead to something else. An exact fit is the evidence that it does
        // not.
        bool fits = extent && std::max(alignUp(extent->size + wordSize, 16),
                                       ChunkHeader::minSize) == sizeOf(piece) + wordSize;
        if (awaitsOwner.erase(piece) || (fits && nodes[piece].role == Role::Untyped &&
                                         assign(piece, kindFor(*type, extent->size))))
          traceObject(piece);
        traceLate();
      }
      // What remains has no owner that is known, and so stands by itself.
      std::vector<NodeId> rest(awaitsOwner.begin(), awaitsOwner.end());
      std::ranges::sort(rest);
      for (NodeId piece : rest)
        if (awaitsOwner.erase(piece))
          traceObject(piece);
      traceLate();
    }
  }

  uint32_t kindFor(const Type &type, uint64_t size) {
    return cached(kindsByType, &type, [&] {
      return indexOf(
          &graph.pointedKinds.emplace_back(ObjectKind{type.name(), type.references(), size}));
    });
  }

  void searchPiece(NodeId piece) {
    if (!graph.hasUntypedWords(piece))
      return;
    graph.snapshot.coverage.untyped +=
        snapshot.useOf(piece) == Use::Live && nodes[piece].role == Role::Untyped;
    current = graph.ownerOf(piece);
    if (snapshot.useOf(piece) == Use::Live && nodes[piece].role == Role::Untyped) {
      search(snapshot.rangeOf(piece), Storage::Heap);
      return;
    }
    for (AddressRange range : graph.untypedRanges(piece))
      search(range, graph.storageAt(range.begin));
  }

  /// A context whose closure is only in registers, or in two separate words.
  void countUnseenContext(NodeId piece) {
    static const Site unknown;
    const Vertex &vertex = nodes[piece];
    if (vertex.site != 0 || vertex.role != Role::Counted || !graph.kindOf(piece)->isContext)
      return;
    uint32_t usual = usualSites[vertex.kind];
    if (const Site *site = usual == 0 ? &unknown : sites[usual])
      closureFound(*site, 0, snapshot.startOf(piece), vertex.bytes);
  }

  void borrowed(Address, Address target, const Type *pointee) override {
    if (target == 0)
      return;
    if (options.checks && position.context != 0 && (isFreed(target) || snapshot.threadAt(target)))
      suspectCapture();
    NodeId node = snapshot.nodeAt(target);
    if (node == noNode || snapshot.useOf(node) != Use::Live || graph.isCounted(node) ||
        graph.isDead(node))
      return;
    addEdge(node, nullptr, true);
    if (pointee && !isGuessing && snapshot.startOf(node) == target)
      pointees.emplace_back(node, pointee);
  }

  void closureFound(const Site &site, Address slot, Address context, uint64_t size) override {
    if (options.onClosure)
      options.onClosure({&site, slot, context, size, storage()});
  }

  bool isNewClosure(Address context) override {
    // A wrapper inside another starts where the outer one's captures do.
    if (context == position.context)
      return true;
    std::optional<size_t> index = snapshot.wordIndex(context);
    if (!index)
      return !isGuessing;
    if (seenClosures.empty())
      seenClosures.resize(snapshot.wordCount());
    bool isNew = !seenClosures[*index];
    seenClosures[*index] = true;
    return isNew || !isGuessing;
  }

  void partlyTyped(Address address) override {
    NodeId holder = graph.isVariable(current) ? graph.holderOf(address) : noNode;
    NodeId piece =
        holder == current && allocationAt(address).size() == 0 ? current : snapshot.nodeAt(address);
    if (piece != noNode)
      nodes[piece].isPartial = true;
  }

  Graph &graph;
  LargeVector<Vertex> &nodes;
  const GraphOptions &options;
  NodeId current = noNode;
  uint64_t claims = 0;

  llvm::DenseMap<uint64_t, uint32_t> kindsByFirstWord;
  llvm::DenseMap<const ObjectKind *, uint32_t> kindIndices;
  std::unordered_map<const Type *, uint32_t> kindsByType;
  std::vector<const Site *> sites{nullptr};
  llvm::DenseMap<const Site *, uint32_t> siteIds;
  /// For each kind of context, the closure that uses it.
  std::vector<uint32_t> usualSites;
  /// Further closures that use one object as their context.
  llvm::DenseSet<std::pair<NodeId, uint32_t>> otherSites;

  /// A bit for each word at which a closure's own captures start.
  std::vector<bool> seenClosures;

  /// Objects whose kind a reference to them gave, and those of them still to be traced.
  llvm::DenseSet<NodeId> isTypedLate;
  llvm::SmallVector<NodeId> late;
  llvm::DenseSet<NodeId> awaitsOwner;
  llvm::SmallVector<std::pair<NodeId, const Type *>> pointees;
};

Graph::Graph(AddressSpace &space, const GraphOptions &options) : space(space), snapshot(space) {
  Builder(*this, options).build();
}

const ObjectKind *Graph::countedKindAt(Address address) const {
  NodeId node = snapshot.nodeAt(address);
  return node != noNode && snapshot.startOf(node) == address && isCounted(node) ? kindOf(node)
                                                                                : nullptr;
}

NodeId Graph::holderOf(Address address) const {
  auto variable = variableEnds.upper_bound(address);
  if (variable != variableEnds.end() &&
      variableOf(variable->second).slot.place.address() <= address)
    return variable->second;
  NodeId piece = snapshot.nodeAt(address);
  return piece == noNode ? noNode : ownerOf(piece);
}

Storage Graph::storageAt(Address address) const {
  NodeId piece = snapshot.nodeAt(address);
  if (piece != noNode && snapshot.useOf(piece) == Use::Live)
    return Storage::Heap;
  // Other mappings are mostly the stacks of threads that have ended, and are as stale as any stack.
  return snapshot.isInImage(address) ? Storage::Static : Storage::Stack;
}

std::vector<AddressRange> Graph::untypedRanges(NodeId piece) const {
  AddressRange range = snapshot.rangeOf(piece);
  if (snapshot.useOf(piece) == Use::Free || !hasUntypedWords(piece))
    return {};
  if (snapshot.useOf(piece) == Use::Live)
    return {range};
  if (const ThreadState *thread = snapshot.threadAt(range.begin))
    range.begin = std::clamp(thread->stackPointer - abi::redZone, range.begin, range.end);
  std::vector<AddressRange> ranges;
  for (auto next = variableEnds.upper_bound(range.begin); next != variableEnds.end(); ++next) {
    Address start = *variableOf(next->second).slot.place.address();
    if (start >= range.end)
      break;
    if (nodes[next->second].isPartial)
      continue;
    if (start > range.begin)
      ranges.push_back({range.begin, start});
    range.begin = next->first;
  }
  if (range.begin < range.end)
    ranges.push_back(range);
  return ranges;
}

} // namespace closure::heap
