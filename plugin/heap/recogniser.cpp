#include "heap/recogniser.h"

#include "core/error.h"
#include "heap/cores.h"

#include <atomic>
#include <mutex>

namespace closure::heap {

/// One thread's part. It reads only the snapshot and what the languages have said already, and
/// writes only the entries of its own pieces.
class Graph::Recogniser::Worker final : public Words {
public:
  explicit Worker(Recogniser &shared)
      : shared(shared), graph(shared.graph), snapshot(graph.snapshot) {}

  /// False if the languages must be asked, and `mayAsk` is not set.
  bool recognise(NodeId piece, bool mayAsk) {
    if (snapshot.useOf(piece) != Use::Live)
      return true;
    Address address = snapshot.startOf(piece);
    uint64_t first = word(address);
    uint32_t kind = 0;
    if (first >= leastValidPointer && first <= addressBits && first % wordSize == 0 &&
        (!shared.runTimeLanguages.empty() || snapshot.isInImage(first, window))) {
      auto known = shared.kindsByFirstWord.find(first);
      if (known == shared.kindsByFirstWord.end() && !mayAsk)
        return false;
      kind = known != shared.kindsByFirstWord.end() ? known->second
                                                    : shared.askLanguages(address, first);
    }
    ++allocations;
    if (kind == 0 || !assign(piece, kind))
      shared.mayBeUntyped.set(piece);
    else if (!graph.isCounted(piece))
      shared.awaitsOwner.set(piece);
    return true;
  }

  bool assign(NodeId piece, uint32_t index) {
    const ObjectKind &kind = *graph.kinds[index];
    uint32_t size = snapshot.sizeOf(piece);
    std::optional<uint64_t> count =
        kind.strongCount ? kind.strongCount(snapshot.startOf(piece), *this) : 1;
    if (!count || size < kind.size)
      return false;
    Role role = kind.strongCount ? Role::Counted : Role::Uncounted;
    // The allocator rounds up by less than its smallest chunk. Any more is storage at the object's
    // end.
    bool hasTail = kind.size != 0 && size - kind.size >= ChunkHeader::minSize;
    graph.nodes[piece] =
        Vertex{.bytesOrOwner = kind.size == 0 || hasTail ? size : static_cast<uint32_t>(kind.size),
               .kind = index,
               .role = *count == 0 ? Role::Dead : role,
               .isPartial = hasTail && *count != 0};
    if (shared.keepsCounts)
      graph.counts[piece] = std::min<uint64_t>(*count, UINT32_MAX);
    if (hasTail)
      shared.mayBeUntyped.set(piece);
    contexts += kind.isContext && *count != 0;
    return *count != 0;
  }

  /// One thread at a time.
  void addTotals() {
    graph.snapshot.coverage.allocations += allocations;
    shared.contexts += contexts;
  }

private:
  KeptWords wordsAround(Address address) override { return snapshot.wordsAround(address, window); }

  Recogniser &shared;
  Graph &graph;
  const Snapshot &snapshot;
  Snapshot::Window window;
  uint64_t allocations = 0;
  uint64_t contexts = 0;
};

Graph::Recogniser::Recogniser(Graph &graph, Tracer &tracer, bool keepsCounts)
    : mayBeUntyped(graph.snapshot.size()), awaitsOwner(graph.snapshot.size()), graph(graph),
      tracer(tracer), keepsCounts(keepsCounts), languages(graph.space.languages()),
      unasked(graph.snapshot.size()) {
  llvm::copy_if(languages, std::back_inserter(runTimeLanguages),
                std::mem_fn(&Language::makesTypesAtRunTime));
  for (NodeId piece : graph.snapshot.outsidePieces())
    mayBeUntyped.set(piece);
}

// A language can be asked only on LLDB's thread, so the work goes in rounds: all cores take the
// pieces whose first word is known, and then this one takes the rest. Rounds start small, when
// little is known.
void Graph::Recogniser::recogniseAll() {
  constexpr NodeId shortestSlice = 8192;
  constexpr NodeId longestRound = 1 << 20;
  NodeId total = graph.snapshot.size();
  for (NodeId begin = 0, end = 0; begin < total; begin = end) {
    graph.space.progress("Recognising objects", begin, total);
    end = std::min(
        total, begin + std::clamp(4 * std::min(begin, longestRound), shortestSlice, longestRound));
    // A multiple of 64, so that no two threads share a word of a bit vector.
    NodeId slice = alignUp((end - begin) / usableCores() + 1, shortestSlice);
    std::atomic<NodeId> next = begin;
    std::mutex totals;
    onAllCores(llvm::divideCeil(end - begin, slice), [&](bool) {
      Worker worker(*this);
      for (NodeId piece = 0; (piece = next.fetch_add(slice)) < end;)
        for (NodeId last = std::min(piece + slice, end); piece < last; ++piece)
          if (!worker.recognise(piece, false))
            unasked.set(piece);
      std::scoped_lock lock(totals);
      worker.addTotals();
    });
    Worker worker(*this);
    for (int piece = unasked.find_first_in(begin, end); piece >= 0;
         piece = unasked.find_first_in(piece + 1, end)) {
      graph.space.tick("Recognising objects", piece, total);
      worker.recognise(piece, true);
    }
    worker.addTotals();
  }
}

bool Graph::Recogniser::assign(NodeId piece, const ObjectKind &kind) {
  Worker worker(*this);
  bool isLive = worker.assign(piece, indexOf(kind));
  worker.addTotals();
  return isLive;
}

uint32_t Graph::Recogniser::indexOf(const ObjectKind &kind) {
  return cached(kindIndices, &kind, [&] {
    graph.kinds.push_back(&kind);
    return graph.kinds.size() - 1;
  });
}

uint32_t Graph::Recogniser::askLanguages(Address address, uint64_t first) {
  bool isInImage = graph.snapshot.isInImage(first);
  const ObjectKind *kind = nullptr;
  for (Language *language : isInImage ? languages : runTimeLanguages)
    if (!kind)
      kind = attempt([&] { return language->kindOf(address, tracer); }).value_or(nullptr);
  uint32_t index = kind ? indexOf(*kind) : 0;
  if (kind ? !kind->varies : isInImage)
    kindsByFirstWord[first] = index;
  return index;
}

} // namespace closure::heap
