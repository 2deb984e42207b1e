#include "heap/graph.h"

#include "core/cached.h"
#include "core/x86_64.h"
#include "heap/view.h"

namespace closure::heap {

uint32_t Graph::numberOf(const ObjectKind &kind) {
  return cached(kindNumbers, &kind, [&] {
    uint32_t number = kindNumbers.size() + 1;
    if (number == maxKinds)
      throw std::length_error("the heap has more kinds of object than can be followed");
    kinds[number] = &kind;
    return number;
  });
}

uint64_t Graph::strongCount(NodeId node) const {
  View<ScannedMemory> memory(snapshot, space, crew);
  return std::min<uint64_t>(*kindOf(node)->strongCount(snapshot.startOf(node), memory), INT32_MAX);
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
    if (nodes[next->second].isPartial())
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
