#include "heap/recogniser.h"

#include "core/error.h"

namespace closure::heap {

Graph::Recogniser::Recogniser(Graph &graph, ScannedMemory &memory, bool keepsCounts)
    : graph(graph), memory(memory), snapshot(graph.snapshot), keepsCounts(keepsCounts),
      languages(graph.space.languages()) {
  llvm::copy_if(languages, std::back_inserter(runTimeLanguages),
                std::mem_fn(&Language::makesTypesAtRunTime));
}

uint32_t Graph::Recogniser::askLanguages(Address address) {
  for (Language *language : snapshot.isInImage(memory.word(address)) ? languages : runTimeLanguages)
    if (const ObjectKind *kind =
            attempt([&] { return language->kindOf(address, memory); }).value_or(nullptr))
      return graph.numberOf(*kind);
  return 0;
}

Graph::Recogniser::Clue Graph::Recogniser::clueFrom(Address address, uint64_t first) {
  if (!snapshot.isInImage(first) && llvm::none_of(runTimeLanguages, [&](const Language *language) {
        return language->mayBeTypeMadeAtRunTime(first, memory);
      }))
    return {first};
  uint32_t number = memory.recall([&] { return askLanguages(address); }, first);
  return {first, number, number != 0 && graph.kinds[number]->variety};
}

[[gnu::always_inline]] inline uint32_t Graph::Recogniser::kindAt(Address address) {
  uint64_t first = memory.word(address);
  if (first < leastValidPointer || first > addressBits)
    return 0;
  // A type's record is aligned. Only a coroutine's frame starts with functions, which need not be.
  if (first % wordSize != 0 &&
      !(snapshot.isInImage(first) && snapshot.isInImage(memory.word(address + wordSize))))
    return 0;
  Clue &clue = recentClues[WordKeys::getHashValue(first) % recentClues.size()];
  if (clue.first != first)
    clue = clueFrom(address, first);
  if (!clue.hasVarieties)
    return clue.number;
  auto learn = [&] { return askLanguages(address); };
  std::optional<uint64_t> variety = graph.kinds[clue.number]->variety(address, memory);
  return variety ? memory.recall(learn, first, *variety) : memory.ask(learn);
}

[[gnu::always_inline]] inline Graph::Recogniser::Reading Graph::Recogniser::read(NodeId piece,
                                                                                 uint32_t number) {
  const ObjectKind &kind = *graph.kinds[number];
  uint32_t size = snapshot.sizeOf(piece);
  std::optional<uint64_t> count =
      kind.strongCount ? kind.strongCount(snapshot.startOf(piece), memory) : 1;
  if (!count || size < kind.size)
    return {};
  if (const ObjectKind *remains = *count == 0 ? kind.remains.get() : nullptr)
    return {{Role::AwaitsOwner, memory.recall([&] { return graph.numberOf(*remains); }, remains)}};
  if (*count == 0)
    return {{Role::Dead, number}};
  contexts += kind.isContext;
  if (!kind.strongCount)
    return {{Role::AwaitsOwner, number, hasTail(kind, size)}};
  return {{Role::Counted, number, hasTail(kind, size)},
          static_cast<int32_t>(std::min<uint64_t>(*count, INT32_MAX))};
}

void Graph::Recogniser::recognise(NodeId piece) {
  uint32_t number = kindAt(snapshot.startOf(piece));
  Reading reading = number == 0 ? Reading() : read(piece, number);
  // Even zero is written. The tracing would otherwise map a page of zeros, and then fault again.
  graph.nodes.set(piece, reading.vertex);
  if (keepsCounts && reading.count != 0)
    graph.unheld[piece] = reading.count;
}

bool Graph::Recogniser::assign(NodeId piece, const ObjectKind &kind) {
  auto [vertex, count] = read(piece, memory.recall([&] { return graph.numberOf(kind); }, &kind));
  Role role = vertex.isCounted() ? Role::CountedLate : Role::Uncounted;
  bool isLive = vertex.role() != Role::Untyped && vertex.role() != Role::Dead;
  if (!graph.nodes.replaceIf(piece, {Role::Untyped},
                             isLive ? Vertex(role, vertex.index(), vertex.isPartial()) : vertex))
    return false;
  if (keepsCounts)
    std::atomic_ref(graph.unheld[piece]) += count;
  return isLive;
}

} // namespace closure::heap
