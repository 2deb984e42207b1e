#include "heap/recorder.h"

namespace closure::heap {
namespace {

/// False if the bit was set already.
bool claimBit(LargeVector<uint64_t> &bits, size_t index) {
  uint64_t bit = uint64_t{1} << (index % 64);
  return (std::atomic_ref(bits[index / 64]).fetch_or(bit) & bit) == 0;
}

/// The closures of one site have contexts of one kind, unless those are generic or are instances.
bool mayServeOneSite(const ObjectKind &a, const ObjectKind &b) {
  return &a == &b || (a.variety && b.variety) || (!a.belongsToClosure && !b.belongsToClosure);
}

} // namespace

Graph::Recorder::Recorder(Graph &graph, const GraphOptions &options, Shared &shared)
    : Walker(graph.snapshot, graph.space, graph.crew), recogniser(graph, *this, options.keepsEdges),
      graph(graph), options(options), shared(shared), writer(graph.edges) {
  if (!options.keepsEdges)
    onlyStrongTo = 0;
}

void Graph::Recorder::traceOne(NodeId node) {
  const ObjectKind &kind = *graph.kindOf(node);
  Address address = snapshot.startOf(node);
  current = node;
  if (kind.describeAsRoot)
    notes.selfRooted.push_back(node);
  if (kind.site) {
    count(accountOf(kind.site), {kind.site, 0, address, graph.ownBytesOf(node)});
    position.context = address;
  }
  if (!ignores(kind.references))
    walk(kind.references, address, Storage::Heap);
  position = {};
}

void Graph::Recorder::traceLate() {
  while (!late.empty())
    traceOne(late.pop_back_val());
}

void Graph::Recorder::traceObject(NodeId node) {
  traceOne(node);
  traceLate();
}

void Graph::Recorder::traceVariable(NodeId node) {
  const Slot &slot = graph.variableOf(node).slot;
  current = node;
  walk(slot.type->references(), *slot.place.address(), graph.storageAt(*slot.place.address()));
  traceLate();
}

void Graph::Recorder::searchPiece(NodeId piece) {
  writer.isRevisiting = true;
  hasGuessedClosures.resize(graph.size());
  adopted = 0;
  // `owns` looks at the edges of what was searched before.
  if (current != graph.ownerOf(piece))
    finishEdges();
  current = graph.ownerOf(piece);
  if (snapshot.useOf(piece) == Use::Live)
    return search(snapshot.rangeOf(piece), Storage::Heap);
  for (AddressRange range : graph.untypedRanges(piece))
    search(range, graph.storageAt(range.begin));
}

const ObjectKind *Graph::Recorder::kindAt(Address address) {
  return graph.countedKindOf(snapshot.nodeStartingAt(address));
}

bool Graph::Recorder::isFreed(Address address) const {
  NodeId node = snapshot.nodeAt(address);
  return node != noNode && (snapshot.useOf(node) == Use::Free || graph.isDead(node));
}

[[gnu::always_inline]] inline void Graph::Recorder::addEdge(NodeId target, const Site *through,
                                                            Evidence evidence, Address unchecked) {
  if (!options.keepsEdges)
    return;
  bool passesClosure = through != nullptr || position.context != 0;
  pending[pendingCount] = {current,
                           {target, labelOf(through), passesClosure, evidence != Evidence::Certain,
                            evidence == Evidence::Borrowed, false},
                           unchecked};
  if (unchecked == 0 && passesClosure &&
      (isGuessing || graph.nodes[current].role() == Role::Uncounted) &&
      !graph.isVariable(current) && snapshot.useOf(current) == Use::Live)
    notes.doubtfulHolders.push_back(current);
  if (++pendingCount == pending.size())
    flushEdges();
}

void Graph::Recorder::flushEdges() {
  std::span<Pending> batch(pending.data(), std::exchange(pendingCount, 0));
  for (auto &[from, edge, unchecked] : batch) {
    if (unchecked != 0)
      edge.target = snapshot.nodeStartingAt(unchecked);
    if (edge.target == noNode)
      continue;
    graph.nodes.prefetch(edge.target);
    __builtin_prefetch(&graph.unheld[edge.target], 1);
  }
  for (auto &[from, edge, unchecked] : batch) {
    if (edge.target != noNode && (unchecked == 0 || graph.isCounted(edge.target)))
      writer.add(from, edge);
    else
      edge.isGuess = true;
  }
  // An atomic change waits for the stores before it, so these are kept apart from those above.
  for (const Pending &each : batch)
    if (!each.edge.isGuess)
      std::atomic_ref(graph.unheld[each.edge.target]).fetch_sub(1, std::memory_order_relaxed);
}

void Graph::Recorder::finishEdges() {
  flushEdges();
  writer.finish();
}

void Graph::Recorder::strong(Address, Address target, const ObjectKind *kind) {
  if (target == 0)
    return;
  if (!kind && !isGuessing && graph.nodes[current].role() != Role::Uncounted) {
    snapshot.prefetchNodeAt(target);
    return addEdge(noNode, nullptr, Evidence::Certain, target);
  }
  NodeId node = snapshot.nodeStartingAt(target);
  if (node == noNode)
    return;
  if (kind && graph.nodes[node].role() == Role::Untyped && snapshot.useOf(node) == Use::Live &&
      !isGuessing && recogniser.assign(node, *kind))
    late.push_back(node);
  Vertex vertex = graph.nodes[node];
  if (vertex.isCounted() ||
      (kind && (vertex.role() == Role::Uncounted || vertex.role() == Role::AwaitsOwner)))
    addEdge(node, nullptr, evidenceHere());
}

void Graph::Recorder::borrowed(Address, Address target, const Type *pointee) {
  if (target == 0)
    return;
  if (options.checks && position.context != 0 &&
      (isFreed(target) || snapshot.threadAt(target) ||
       llvm::any_of(recall([&] { return graph.space.endedStacks(); }, &graph),
                    [&](AddressRange stack) { return stack.contains(target); })))
    suspectCapture();
  NodeId node = snapshot.nodeAt(target);
  if (node == noNode || snapshot.useOf(node) != Use::Live || graph.isDead(node))
    return;
  // A pointer to a member of a counted object may be the link of an intrusive container, which
  // then holds whatever hangs on that member. Asio's timers are queued in this way.
  constexpr uint64_t largestHeader = 3 * wordSize;
  if (graph.isCounted(node) && (position.context != 0 || node == current ||
                                target - snapshot.startOf(node) <= largestHeader))
    return;
  addEdge(node, nullptr, Evidence::Borrowed);
  if (pointee && !isGuessing && snapshot.startOf(node) == target)
    notes.pointees.push_back({node, pointee});
}

void Graph::Recorder::addOwnedBytes(uint64_t bytes) {
  if (options.keepsEdges && !graph.isVariable(current))
    graph.ownedBytes[current] = std::min<uint64_t>(graph.ownedBytes[current] + bytes, UINT32_MAX);
}

bool Graph::Recorder::owns(Address address, uint64_t size) {
  tick();
  NodeId piece = snapshot.nodeAt(address);
  if (piece == noNode || piece == current || snapshot.useOf(piece) != Use::Live ||
      size > snapshot.rangeOf(piece).end - std::min(address, snapshot.rangeOf(piece).end))
    return false;
  if (isPoolFor(piece, size))
    return llvm::is_contained({Role::Untyped, Role::AwaitsOwner}, graph.nodes[piece].role()) &&
           ownsWithinPool(address, size);
  bool wasSearched = isGuessing && (hasGuessedClosures[piece] || !graph.edgesOf(piece).empty());
  if (wasSearched ||
      !graph.nodes.replaceIf(piece, {Role::Untyped, Role::AwaitsOwner}, {Role::Owned, current})) {
    // It was met before its owner, and stands by itself. There must still be a way to it.
    if (isGuessing ? !graph.isCounted(piece) : graph.nodes[piece].role() == Role::Uncounted)
      addEdge(piece, nullptr, Evidence::Borrowed);
    return wasSearched && hasGuessedClosures[piece] && adopts(piece, address, size);
  }
  // The guesses come after the untyped allocations have been counted.
  if (isGuessing)
    --graph.coverage.untyped;
  addOwnedBytes(snapshot.sizeOf(piece));
  return true;
}

// A closure's captures may be searched before its wrapper is found, and have wrappers of their own.
// Those are counted by then, so the piece stays by itself. An exact fit shows that it is no other.
bool Graph::Recorder::adopts(NodeId piece, Address address, uint64_t size) {
  if (storage() != Storage::Heap || graph.nodes[piece].role() != Role::Untyped ||
      address != snapshot.startOf(piece) || !snapshot.isJustFor(piece, size) ||
      !claimBit(shared.claimedInPools, *snapshot.wordIndex(address)))
    return false;
  adopted = address;
  return true;
}

bool Graph::Recorder::ownsWithinPool(Address address, uint64_t size) {
  tick();
  if (!liesInOnePiece(address, size) ||
      !claimBit(shared.claimedInPools, *snapshot.wordIndex(address)))
    return false;
  // A pool whose first value starts with a vtable has been taken for an object of that class.
  if (NodeId piece = snapshot.nodeStartingAt(address); piece != noNode)
    graph.nodes.replaceIf(piece, {Role::AwaitsOwner}, {});
  addOwnedBytes(size);
  if (options.keepsEdges)
    notes.pooledValues.push_back({{address, address + size}, current});
  return true;
}

void Graph::Recorder::partlyTyped(Address address) {
  NodeId holder = graph.isVariable(current) ? graph.holderOf(address) : noNode;
  NodeId piece =
      holder == current && allocationAt(address).size() == 0 ? current : snapshot.nodeAt(address);
  if (piece == noNode)
    return;
  if (Vertex before = graph.nodes.markPartial(piece);
      before.role() == Role::Owned && !before.isPartial())
    notes.partlyTypedParts.push_back(piece);
}

Graph::Recorder::Account &Graph::Recorder::accountOf(const Site *site) {
  auto [entry, isNew] = accounts.try_emplace(reinterpret_cast<uintptr_t>(site));
  if (isNew) [[unlikely]]
    onCommandThread([&] {
      entry->second = {
          {site}, shared.sites.insert(site), site && options.lists && options.lists(*site)};
    });
  return entry->second;
}

void Graph::Recorder::count(Account &account, const Instance &instance, bool isTallied) {
  if (options.checks)
    notes.all.push_back(instance);
  if (!isTallied)
    return;
  ++account.tally.count;
  account.tally.bytes += instance.bytes;
  if (account.isListed && notes.listed.size() < options.maxListed)
    notes.listed.push_back(instance);
}

void Graph::Recorder::closureFound(const Site &site, Address slot, Address context, uint64_t size) {
  Instance instance{&site, slot, context, size};
  if (isGuessing)
    hasGuessedClosures[current] = true;
  // The local that a wrapper was made from would count each such closure twice.
  count(accountOf(&site), instance, !instance.standsAlone() || storage() != Storage::Stack);
}

bool Graph::Recorder::isNewClosure(Address slot, Address context) {
  // Only a wrapper that lies in what was adopted can have been met.
  if (context == adopted)
    return snapshot.nodeAt(slot) != snapshot.nodeAt(context);
  // A wrapper inside another starts where the outer one's captures do.
  if (context == position.context)
    return true;
  std::optional<size_t> index = snapshot.wordIndex(context);
  if (!index)
    return !isGuessing;
  return claimBit(shared.seenClosures, *index) || !isGuessing;
}

void Graph::Recorder::sharedClosure(const Site *site, Address slot, Address context) {
  NodeId node = snapshot.nodeStartingAt(context);
  Vertex vertex = node == noNode ? Vertex() : graph.nodes[node];
  if (!vertex.isCounted()) {
    if (options.checks && !isGuessing && isFreed(context))
      suspectClosure(slot);
    return;
  }
  const ObjectKind &kind = *graph.kindOf(vertex);
  Account &account = accountOf(site);
  std::atomic_ref firstSite(shared.firstSites[node]);
  // A stale copy of a closure may point to memory that something else has reused.
  if (!isGuessing)
    account.context = &kind;
  else if ((kind.belongsToClosure && firstSite != 0 && firstSite != account.number) ||
           (site && account.context && !mayServeOneSite(*account.context, kind)))
    return;
  if (kind.isContext) {
    if (usualSites.size() <= vertex.index())
      usualSites.resize(vertex.index() + 1);
    std::optional<const Site *> &usual = usualSites[vertex.index()];
    if (isGuessing && usual.value_or(site) != site)
      return;
    if (!usual)
      usual = site;
  }
  addEdge(node, site, evidenceHere());
  if (uint32_t before = 0; firstSite.compare_exchange_strong(before, account.number)) {
    seenContexts += kind.isContext;
    if (site)
      count(account, {site, slot, context, kind.belongsToClosure ? graph.ownBytesOf(node) : 0});
  } else if (site && before != account.number) {
    notes.sharers.push_back({site, slot, context});
  }
}

void Graph::Recorder::countSharer(const Instance &instance) {
  count(accountOf(instance.site), instance);
  NodeId node = snapshot.nodeAt(instance.context);
  if (!graph.kindOf(node)->belongsToClosure)
    return;
  auto placeOf = [](const Site *site) {
    return std::tie(site->function.file, site->function.line, site->function.name);
  };
  const Site *holder = movedBytes.lookup(instance.context);
  holder = holder ? holder : shared.sites[shared.firstSites[node]];
  if (holder && placeOf(holder) <= placeOf(instance.site))
    return;
  if (holder)
    accountOf(holder).tally.bytes -= graph.ownBytesOf(node);
  accountOf(instance.site).tally.bytes += graph.ownBytesOf(node);
  movedBytes[instance.context] = instance.site;
}

uint64_t Graph::Recorder::bytesOf(const Instance &listed) const {
  const Site *holder = movedBytes.lookup(listed.context);
  if (!holder)
    return listed.bytes;
  return holder == listed.site ? graph.ownBytesOf(snapshot.nodeAt(listed.context)) : 0;
}

void Graph::Recorder::countIfUnseen(NodeId piece) {
  static const Site unknown;
  Vertex vertex = graph.nodes[piece];
  if (!vertex.isCounted() || !graph.kindOf(vertex)->isContext || shared.firstSites[piece] != 0)
    return;
  if (const Site *site = vertex.index() < usualSites.size()
                             ? usualSites[vertex.index()].value_or(&unknown)
                             : &unknown)
    count(accountOf(site), {site, 0, snapshot.startOf(piece), graph.ownBytesOf(piece)});
}

bool Graph::Recorder::isThunk(NodeId piece) {
  return shared.firstSites[piece] == accountOf(nullptr).number &&
         graph.kindOf(piece)->belongsToClosure;
}

void Graph::Recorder::suspectClosure(Address slot) {
  if (!mayBeSpent)
    notes.suspectSlots.push_back(slot);
}

void Graph::Recorder::suspectCapture() {
  if (!mayBeSpent && (position.context != 0 || !graph.isVariable(current)))
    notes.suspectContexts.push_back(position.context != 0 ? position.context
                                                          : snapshot.startOf(current));
}

void Graph::Recorder::absorb(const Recorder &other) {
  for (const Account &account : llvm::make_second_range(other.accounts)) {
    Account &own = accountOf(account.tally.site);
    own.tally.count += account.tally.count;
    own.tally.bytes += account.tally.bytes;
    own.context = own.context ? own.context : account.context;
  }
  usualSites.resize(std::max(usualSites.size(), other.usualSites.size()));
  for (auto [own, others] : llvm::zip(usualSites, other.usualSites))
    own = own ? own : others;
  seenContexts += other.seenContexts;
  recogniser.contexts += other.recogniser.contexts;
}

std::vector<Tally> Graph::Recorder::tallies() const {
  std::vector<Tally> found;
  for (const Account &account : llvm::make_second_range(accounts))
    if (account.tally.count > 0)
      found.push_back(account.tally);
  return found;
}

} // namespace closure::heap
