// Builds a graph: traces each object and variable, and records its edges and closures.
#include "heap/graph.h"

#include "core/cached.h"
#include "core/error.h"
#include "heap/recogniser.h"

namespace closure::heap {

/// Works from the best evidence to the worst, so that a guess never overrides a fact: objects that
/// describe themselves, then variables, then what their pointers lead to, then bare words.
class Graph::Builder final : public Walker {
public:
  Builder(Graph &graph, const GraphOptions &options)
      : Walker(graph.snapshot, graph.space.languages()), graph(graph), nodes(graph.nodes),
        options(options), recogniser(graph, *this, options.keepsEdges) {
    if (!options.keepsEdges)
      onlyStrongTo = 0;
  }

  void build() {
    constexpr size_t roomForVariables = 1 << 16;
    nodes.reserve(snapshot.size() + roomForVariables);
    nodes.resize(snapshot.size());
    graph.counts.resize(nodes.size());
    graph.links.resize(nodes.capacity());
    graph.edges.reserve(options.keepsEdges ? 2 * size_t{snapshot.size()} : 0);
    recogniser.recogniseAll();
    std::jthread clearingLinks = prepare(graph.links, options.keepsEdges ? nodes.size() : 0);
    std::jthread clearingEdges = prepare(graph.edges, graph.edges.capacity() / 2);
    forEachPiece("Following references", [&](NodeId piece) {
      if (nodes[piece].role == Role::Counted && !isTypedLate.contains(piece))
        traceObject(piece);
    });
    traceLate();
    traceVariables();
    tracePointees();
    searchUntyped();
    if (seenContexts < recogniser.contexts)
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
    NodeId node = target == 0 ? noNode : snapshot.nodeStartingAt(target);
    if (node == noNode)
      return;
    if (kind && nodes[node].role == Role::Untyped && snapshot.useOf(node) == Use::Live &&
        !isGuessing && recogniser.assign(node, *kind)) {
      isTypedLate.insert(node);
      late.push_back(node);
    }
    if (graph.isCounted(node) || (kind && nodes[node].role == Role::Uncounted))
      addEdge(node, nullptr, isGuessing);
  }

  bool owns(Address address, uint64_t size) override {
    NodeId piece = snapshot.nodeAt(address);
    if (piece == noNode || piece == current || snapshot.useOf(piece) != Use::Live ||
        address + size > snapshot.rangeOf(piece).end)
      return false;
    // An object that was only recognised, and that nothing counts, can still have an owner.
    Vertex &vertex = nodes[piece];
    if ((vertex.role != Role::Untyped || (isGuessing && graph.links[piece].count > 0)) &&
        !stopsWaiting(piece))
      return false;
    vertex = Vertex{.bytesOrOwner = current, .role = Role::Owned};
    nodes[current].bytesOrOwner =
        llvm::SaturatingAdd<uint32_t>(graph.bytesOf(current), snapshot.sizeOf(piece));
    tick("Following references", current);
    return true;
  }

  void sharedClosure(const Site *site, Address slot, Address context) override {
    NodeId node = snapshot.nodeStartingAt(context);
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
      if (usualSites.size() <= vertex.kind)
        usualSites.resize(graph.kinds.size());
      uint32_t &usual = usualSites[vertex.kind];
      if (isGuessing && ((usual != 0 && usual != id) || (vertex.site != 0 && vertex.site != id)))
        return;
      usual = usual == 0 ? id : usual;
    }
    addEdge(node, site, isGuessing);
    if (vertex.site == id || (vertex.site != 0 && !otherSites.insert({node, id}).second))
      return;
    uint64_t bytes = vertex.site == 0 && kind.belongsToClosure ? vertex.bytesOrOwner : 0;
    if (vertex.site == 0) {
      vertex.site = id;
      seenContexts += kind.isContext;
    }
    if (site)
      closureFound(*site, slot, context, bytes);
  }

  void suspectClosure(Address slot) override {
    if (!mayBeDestroyed)
      graph.suspectSlots.insert(slot);
  }

  void suspectCapture() override {
    if (!mayBeDestroyed && (position.context != 0 || !graph.isVariable(current)))
      graph.suspectContexts.insert(position.context != 0 ? position.context
                                                         : snapshot.startOf(current));
  }

private:
  void tick(const char *task, NodeId piece) { graph.space.tick(task, piece, snapshot.size()); }

  template <class Visit> void forEachPiece(const char *task, Visit visit) {
    for (NodeId piece = 0; piece < snapshot.size(); ++piece) {
      tick(task, piece);
      if (snapshot.useOf(piece) != Use::Free)
        visit(piece);
    }
  }

  bool stopsWaiting(NodeId piece) {
    bool waited = awaitsOwner.test(piece);
    awaitsOwner.reset(piece);
    return waited;
  }

  bool isFreed(Address address) const {
    NodeId node = snapshot.nodeAt(address);
    return node != noNode && (snapshot.useOf(node) == Use::Free || graph.isDead(node));
  }

  /// A thunk's null has a number too.
  uint32_t idOf(const Site *site) {
    return cached(siteIds, reinterpret_cast<uintptr_t>(site), [&] {
      sites.push_back(site);
      return sites.size() - 1;
    });
  }

  void addEdge(NodeId target, const Site *through, bool isGuess) {
    if (!options.keepsEdges)
      return;
    EdgeRange own = graph.links[current];
    LargeVector<Edge> &edges = graph.edges;
    if (own.first + own.count != edges.size()) {
      // A node's edges must lie together, and this one may be being visited a second time.
      size_t first = std::exchange(own.first, edges.size());
      for (size_t index = 0; index < own.count; ++index)
        edges.push_back(edges[first + index]);
    }
    edges.emplace_back(target, Edge::labelOf(position.label, through),
                       through != nullptr || position.context != 0, isGuess);
    graph.links[current] = {own.first, own.count + 1};
    if ((isGuessing || nodes[current].role == Role::Uncounted) && edges.back().passesClosure &&
        !graph.isVariable(current) && snapshot.useOf(current) == Use::Live)
      graph.doubtfulHolders.push_back(current);
  }

  void traceObject(NodeId node) {
    const ObjectKind &kind = *graph.kindOf(node);
    Address address = snapshot.startOf(node);
    current = node;
    if (kind.describeAsRoot)
      graph.selfRooted.push_back(node);
    if (kind.site) {
      closureFound(*kind.site, 0, address, graph.bytesOf(node));
      position.context = address;
    }
    if (!ignores(kind.references))
      walk(kind.references, address, Storage::Heap);
    position = {};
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
    graph.links.resize(std::max(nodes.size(), graph.links.size()));
    graph.variables.push_back(std::move(variable));
    graph.variableEnds.emplace(*address + extent->size, current);
    walk(graph.variables.back().slot.type->references(), *address, graph.storageAt(*address));
    traceLate();
  }

  void traceVariables() {
    for (NodeId piece : snapshot.outsidePieces()) {
      if (!snapshot.isInImage(snapshot.startOf(piece)))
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
    while (!pointees.empty() || awaitsOwner.any()) {
      while (!pointees.empty()) {
        auto [piece, type] = pointees.pop_back_val();
        std::optional<Extent> extent = attempt([&] { return type->extent(); });
        // A dangling pointer may lead to something else. An exact fit is the evidence that it does
        // not.
        bool fits = extent && std::max(alignUp(extent->size + wordSize, 16),
                                       ChunkHeader::minSize) == snapshot.sizeOf(piece) + wordSize;
        if (stopsWaiting(piece) || (fits && nodes[piece].role == Role::Untyped &&
                                    recogniser.assign(piece, kindFor(*type, extent->size))))
          traceObject(piece);
        traceLate();
      }
      // What remains has no owner that is known, and so stands by itself.
      for (NodeId piece : awaitsOwner.set_bits()) {
        tick("Following references", piece);
        awaitsOwner.reset(piece);
        traceObject(piece);
      }
      traceLate();
    }
  }

  const ObjectKind &kindFor(const Type &type, uint64_t size) {
    return cached(graph.pointedKinds, &type,
                  [&] { return ObjectKind{type.name(), type.references(), size}; });
  }

  /// An owner's parts are searched one after another, since its edges move each time it is
  /// revisited.
  void searchUntyped() {
    std::vector<NodeId> &parts = graph.partlyTypedParts;
    std::ranges::sort(parts, {}, [&](NodeId part) { return std::pair(graph.ownerOf(part), part); });
    size_t known = parts.size();
    size_t searched = known;
    auto searchWithNewParts = [&](NodeId piece) {
      for (searchPiece(piece); searched < parts.size();)
        searchPiece(parts[searched++]);
    };
    for (size_t index = 0; index < known; ++index)
      searchWithNewParts(parts[index]);
    for (NodeId piece : recogniser.mayBeUntyped.set_bits())
      if (graph.ownerOf(piece) == piece)
        searchWithNewParts(piece);
  }

  void searchPiece(NodeId piece) {
    tick("Searching untyped memory", piece);
    if (snapshot.useOf(piece) == Use::Free || !graph.hasUntypedWords(piece))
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
    uint32_t usual = vertex.kind < usualSites.size() ? usualSites[vertex.kind] : 0;
    if (const Site *site = usual == 0 ? &unknown : sites[usual])
      closureFound(*site, 0, snapshot.startOf(piece), vertex.bytesOrOwner);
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
    if (piece == noNode)
      return;
    if (nodes[piece].role == Role::Owned && !nodes[piece].isPartial)
      graph.partlyTypedParts.push_back(piece);
    nodes[piece].isPartial = true;
    if (piece < snapshot.size())
      recogniser.mayBeUntyped.set(piece);
  }

  Graph &graph;
  LargeVector<Vertex> &nodes;
  const GraphOptions &options;
  Recogniser recogniser;
  llvm::BitVector &awaitsOwner = recogniser.awaitsOwner;
  NodeId current = noNode;
  /// Contexts that a closure value has been found to use.
  uint64_t seenContexts = 0;

  std::vector<const Site *> sites{nullptr};
  WordMap<uint32_t> siteIds;
  /// For each kind of context, the closure that uses it.
  std::vector<uint32_t> usualSites;
  /// Further closures that use one object as their context.
  llvm::DenseSet<std::pair<NodeId, uint32_t>> otherSites;

  /// A bit for each word at which a closure's own captures start.
  std::vector<bool> seenClosures;

  /// Objects whose kind a reference to them gave, and those of them still to be traced.
  llvm::DenseSet<NodeId> isTypedLate;
  llvm::SmallVector<NodeId> late;
  llvm::SmallVector<std::pair<NodeId, const Type *>> pointees;
};

Graph::Graph(AddressSpace &space, const GraphOptions &options) : space(space), snapshot(space) {
  Builder(*this, options).build();
}

} // namespace closure::heap
