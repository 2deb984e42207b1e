#include "heap/edges.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace closure::heap {

uint32_t EdgeTable::addRooms(uint64_t count) {
  std::scoped_lock lock(mutex);
  if (count / roomSize > maxRooms - roomCount)
    throw std::length_error("the heap has more references than can be followed");
  uint32_t index = roomCount * roomSize;
  Edge *edges = storage.emplace_back(count).data();
  for (uint64_t offset = 0; offset < count; offset += roomSize)
    rooms[roomCount++] = edges + offset;
  return index;
}

void EdgeTable::Writer::takeAlong() {
  for (Edge edge : table.of(node)) {
    edge.isLast = false;
    push(edge);
  }
}

// A hash table's elements are in no order in memory, and a search that took them so would miss the
// cache at each of them and at all that they lead to. Roughly in order is enough.
void EdgeTable::Writer::orderByTarget() {
  size_t buckets = std::min<size_t>((next - first) / 4, 1 << 15);
  auto bucketOf = [shift = std::bit_width(table.firsts.size() / buckets)](const Edge &edge) {
    return edge.target >> shift;
  };
  if (std::ranges::is_sorted(first, next, {}, bucketOf))
    return;
  LargeVector<Edge> unordered(first, next);
  std::vector<uint32_t> starts(buckets + 1);
  for (const Edge &edge : unordered)
    ++starts[bucketOf(edge) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const Edge &edge : unordered)
    first[starts[bucketOf(edge)]++] = edge;
}

void EdgeTable::Writer::moveToLargerRoom() {
  constexpr uint64_t largestUsual = 1 << 20;
  uint64_t size = std::max<uint64_t>(nextSize, alignUp(4 * (next - first), roomSize));
  nextSize = std::min(16 * nextSize, largestUsual);
  index = table.addRooms(size);
  Edge *room = table.at(index);
  next = std::copy(first, next, room);
  first = room;
  end = room + size;
}

} // namespace closure::heap
