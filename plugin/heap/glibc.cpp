#include "heap/glibc.h"

#include "core/error.h"
#include "heap/snapshot.h"

namespace closure::heap {
namespace {

/// The heaps of other threads' arenas are this large at most, and aligned to it.
constexpr uint64_t threadHeapSize = uint64_t{64} << 20;

struct ThreadHeap {
  Address arena;
  Address previous;
  uint64_t size;
  uint64_t protectedSize;
};

bool isPages(uint64_t size) { return size > 0 && size % pageSize == 0; }

bool isThreadHeap(Address address, uint64_t arena, uint64_t previous) {
  constexpr uint64_t maxHeaderSize = 64;
  return address % threadHeapSize == 0 &&
         arena % threadHeapSize - sizeof(ThreadHeap) <= maxHeaderSize &&
         previous % threadHeapSize == 0;
}

bool isMappedChunk(uint64_t first, ChunkHeader header, uint64_t room) {
  return first == 0 && header.bits % pageSize == 2 && header.isPlausible(room);
}

bool isFirstChunk(uint64_t first, ChunkHeader header, uint64_t room) {
  return first == 0 && header.bits % 8 == 1 && header.isPlausible(room);
}

/// An arena's record differs in size between releases, but ends with two sizes in whole pages.
std::optional<uint64_t> endOfArenaRecord(std::span<const uint64_t> page) {
  constexpr size_t afterBins = 0x800 / wordSize;
  constexpr uint64_t maxArenaSize = uint64_t{1} << 40;
  for (size_t index = afterBins; index + 4 < page.size(); ++index)
    if (isPages(page[index]) && isPages(page[index + 1]) && page[index] <= page[index + 1] &&
        page[index + 1] < maxArenaSize)
      if (uint64_t end = alignUp((index + 2) * wordSize, 16);
          ChunkHeader{page[(end / wordSize) + 1]}.previousIsInUse())
        return end;
  return std::nullopt;
}

/// A thread's cache is an allocation: a 16-bit count for each bin, then each bin's list. Zero if a
/// chunk of this size is none.
uint64_t cacheBinsOf(uint64_t chunkSize) {
  for (uint64_t bins : {64, 76})
    if (chunkSize == alignUp((bins * 10) + wordSize, 16))
      return bins;
  return 0;
}

/// A static program keeps its thread-local variables in front. The first chunk is then known by
/// being a thread's cache.
std::optional<uint64_t> startOfMainArena(std::span<const uint64_t> page, uint64_t room) {
  for (uint64_t offset = 0; offset < std::min(page.size_bytes(), room); offset += 16)
    if (ChunkHeader header{page[(offset / wordSize) + 1]};
        isFirstChunk(page[offset / wordSize], header, room - offset) &&
        (offset == 0 || cacheBinsOf(header.size()) != 0))
      return offset;
  return std::nullopt;
}

/// The links of a cache's or a fast bin's list are mixed with their own address.
Address revealed(Address slot, uint64_t word) { return word ^ (slot >> 12); }

class FreeLists {
public:
  explicit FreeLists(const Snapshot &snapshot) : snapshot(snapshot) {}

  /// `heads` is an array of `count` lists, one for each size from the smallest up. A link is the
  /// address of an allocation less `bias`.
  void addLists(Address heads, uint64_t count, uint64_t bias) {
    for (uint64_t index = 0; index < count; ++index)
      addList(snapshot.word(heads + (index * wordSize)), ChunkHeader::minSize + (index * 16), bias);
  }

  std::vector<NodeId> found;

private:
  NodeId chunkOfSize(Address allocation, uint64_t size) const {
    NodeId node = snapshot.nodeAt(allocation);
    bool fits = node != noNode && snapshot.useOf(node) == Use::Live &&
                snapshot.startOf(node) == allocation &&
                snapshot.startOf(node + 1) - allocation == size;
    return fits ? node : noNode;
  }

  void addList(Address link, uint64_t size, uint64_t bias) {
    // A double free closes a list into a ring.
    Address marked = 0;
    for (uint64_t length = 1; link != 0 && link != marked; ++length) {
      NodeId node = chunkOfSize(link + bias, size);
      Address next = revealed(link + bias, snapshot.word(link + bias));
      if (node == noNode || (next != 0 && chunkOfSize(next + bias, size) == noNode))
        return;
      found.push_back(node);
      if (std::has_single_bit(length))
        marked = link;
      link = next;
    }
  }

  const Snapshot &snapshot;
};

} // namespace

bool startsAllocatorMemory(Address address, uint64_t first, uint64_t second, uint64_t room) {
  return isThreadHeap(address, first, second) || isMappedChunk(first, {second}, room) ||
         isFirstChunk(first, {second}, room);
}

void ChunkWalker::add(Address start, Use use) {
  if (!pieces.empty() && pieces.back().start() == start)
    pieces.pop_back();
  if (!outsidePieces.empty() && outsidePieces.back() == pieces.size())
    outsidePieces.pop_back();
  if (use == Use::Outside)
    outsidePieces.push_back(pieces.size());
  pieces.emplace_back(start, use);
}

void ChunkWalker::begin(const Mapping &nextMapping) {
  // What lies between two mappings belongs to neither.
  if (!pieces.empty())
    add(mapping.range.end, Use::Free);
  mapping = nextMapping;
  next = mapping.range.begin;
  phase = Phase::AfterChunk;
}

void ChunkWalker::enterArena(Address first, Address end) {
  add(next, Use::Free);
  phase = Phase::InArena;
  next = first + ChunkHeader::overhead;
  arenaEnd = end;
}

void ChunkWalker::search(std::span<const uint64_t> page) {
  uint64_t room = mapping.isImage ? 0 : mapping.range.end - next;
  ThreadHeap heap{page[0], page[1], page[2], page[3]};
  if (isMappedChunk(page[0], {page[1]}, room)) {
    add(next, Use::Free);
    add(next + ChunkHeader::overhead, Use::Live);
    next += ChunkHeader{page[1]}.size();
    phase = Phase::AfterChunk;
    return;
  }
  if (isThreadHeap(next, heap.arena, heap.previous) && isPages(heap.size) && heap.size <= room) {
    bool holdsRecord = heap.arena - next < pageSize;
    if (std::optional<uint64_t> first =
            holdsRecord ? endOfArenaRecord(page) : heap.arena % threadHeapSize) {
      if (holdsRecord)
        arenaRecords.push_back(heap.arena);
      return enterArena(next + *first, next + heap.size);
    }
    coverage.addGap(format("the arena at {0} has a layout that is not known", hex(next)));
  }
  if (std::optional<uint64_t> first = !hasMainArena && next == mapping.range.begin
                                          ? startOfMainArena(page, room)
                                          : std::nullopt) {
    hasMainArena = true;
    if (*first > 0)
      add(next, Use::Outside);
    next += *first;
    return enterArena(next, mapping.range.end);
  }
  if (std::exchange(phase, Phase::Searching) == Phase::AfterChunk)
    add(next, Use::Outside);
  next += pageSize;
}

void ChunkWalker::walkArena(Address start, std::span<const uint64_t> words) {
  Address limit = start + words.size_bytes();
  for (Address allocation = next; allocation < limit; next = allocation) {
    ChunkHeader header{allocation == start ? lastWord
                                           : words[((allocation - start) / wordSize) - 1]};
    uint64_t room = arenaEnd + ChunkHeader::overhead - allocation;
    bool isValid = header.isPlausible(room) && !header.isMapped();
    // A heap that is full ends in two stubs of chunks, in place of a top.
    bool isLast = room <= 2 * ChunkHeader::minSize
                      ? header.size() < ChunkHeader::minSize || header.size() == room
                      : header.size() == room;
    if (!isValid && !isLast) {
      coverage.addGap(format("the heap is damaged at {0}, so the {1} bytes of allocations after "
                             "that could not be told apart",
                             hex(allocation), room));
      add(allocation, Use::Outside);
    } else {
      if (!header.previousIsInUse())
        pieces.back().markFree();
      if (cacheBinsOf(header.size()) != 0)
        possibleCaches.push_back(pieces.size());
      pieces.emplace_back(allocation, isLast ? Use::Free : Use::Live);
    }
    if (isLast || !isValid) {
      if (isLast)
        topChunks.push_back(allocation - ChunkHeader::overhead);
      next = arenaEnd;
      phase = Phase::AfterChunk;
      return;
    }
    allocation += header.size();
  }
}

void ChunkWalker::walk(Address start, std::span<const uint64_t> words) {
  while (next < start + words.size_bytes()) {
    if (phase == Phase::InArena)
      walkArena(start, words);
    else
      search(words.subspan((next - start) / wordSize, pageSize / wordSize));
  }
  lastWord = words.back();
}

void ChunkWalker::skip(AddressRange range) {
  coverage.addGap(format("some of the memory from {0} to {1} could not be read",
                         hex(mapping.range.begin), hex(mapping.range.end)));
  if (next > range.end || (next == range.end && phase != Phase::InArena))
    return;
  add(std::clamp(next, range.begin, range.end - 16), Use::Outside);
  next = range.end;
  phase = Phase::Searching;
}

std::vector<NodeId> cachedFreeChunks(const Snapshot &snapshot, const ChunkWalker &walker) {
  constexpr uint64_t fastBins = 10;
  constexpr uint64_t fastBinsOffset = 16;
  constexpr uint64_t smallCacheBins = 64;
  FreeLists lists(snapshot);
  for (Address arena : walker.arenaRecords)
    lists.addLists(arena + fastBinsOffset, fastBins, ChunkHeader::overhead);
  for (NodeId node : walker.possibleCaches)
    if (AddressRange range = snapshot.rangeOf(node); snapshot.useOf(node) == Use::Live)
      lists.addLists(range.begin + (cacheBinsOf(range.size() + wordSize) * 2), smallCacheBins, 0);
  // The main arena's record is among the library's globals. Its fast bins come just before its top.
  for (NodeId node : snapshot.outsidePieces())
    if (snapshot.isInImage(snapshot.startOf(node)) && !walker.topChunks.empty())
      snapshot.forEachWord(snapshot.rangeOf(node), [&](Address slot, uint64_t word) {
        if (word == walker.topChunks[0])
          lists.addLists(slot - (fastBins * wordSize), fastBins, ChunkHeader::overhead);
      });
  return std::move(lists.found);
}

bool fitsNeighbours(Memory &memory, Address address) {
  auto headerAt = [&](Address start) { return ChunkHeader{memory.word(start - wordSize)}; };
  ChunkHeader header = headerAt(address);
  // This is the size of the chunk before, if that is free.
  uint64_t before = memory.word(address - ChunkHeader::overhead);
  return headerAt(address + header.size()).previousIsInUse() &&
         (header.previousIsInUse() || headerAt(address - before).size() == before);
}

bool looksFreed(Memory &memory, Address address) {
  constexpr uint64_t largestChunk = uint64_t{1} << 32;
  auto headerAt = [&](Address allocation) {
    return ChunkHeader{memory.tryRead<uint64_t>(allocation - wordSize).value_or(0)};
  };
  ChunkHeader header = headerAt(address);
  if (address % 16 != 0 || !header.isPlausible(largestChunk) || header.isMapped() ||
      !headerAt(address + header.size()).isPlausible(largestChunk))
    return false;
  auto [link, key] =
      memory.tryRead<std::array<uint64_t, 2>>(address).value_or(std::array<uint64_t, 2>{});
  // A chunk in a bin has its size repeated at its end.
  if (!headerAt(address + header.size()).previousIsInUse())
    return memory.tryRead<uint64_t>(address + header.size() - ChunkHeader::overhead) ==
           header.size();
  // One in a thread's cache has a random key after its link. Allocating it clears the key.
  Address following = revealed(address, link);
  return field<48, 16>(key) != 0 &&
         (following == 0 ||
          (following % 16 == 0 && memory.tryRead<uint64_t>(following + wordSize) == key));
}

} // namespace closure::heap
