// glibc's allocator, from version 2.32 on, read without its debug symbols.
#pragma once

#include "heap/address_space.h"
#include "heap/pieces.h"

namespace closure::heap {

class Snapshot;

constexpr uint64_t pageSize = 4096;

/// The word in front of an allocation.
struct ChunkHeader {
  /// From one allocation to the next.
  static constexpr uint64_t minSize = 32;
  /// From a chunk's start to the allocation in it.
  static constexpr uint64_t overhead = 16;

  uint64_t bits;

  uint64_t size() const { return bits & ~uint64_t{7}; }
  bool previousIsInUse() const { return bits & 1; }
  bool isMapped() const { return bits & 2; }
  bool isPlausible(uint64_t room) const {
    return size() >= minSize && size() % 16 == 0 && size() <= room;
  }
};

/// Whether the allocator's memory starts with these two words.
bool startsAllocatorMemory(Address address, uint64_t first, uint64_t second, uint64_t room);

/// Follows the chunks of each arena through memory that arrives a block at a time, in order.
class ChunkWalker {
public:
  ChunkWalker(LargeVector<Piece> &pieces, Coverage &coverage)
      : pieces(pieces), coverage(coverage) {}

  void begin(const Mapping &next);
  /// Adds the pieces that start in these words, which are at `start`.
  void walk(Address start, std::span<const uint64_t> words);
  /// The words at `start` could not be read.
  void skip(AddressRange range);

  bool hasMainArena = false;
  std::vector<NodeId> outsidePieces;
  /// Allocations that have the size of a thread's cache.
  std::vector<NodeId> possibleCaches;
  /// The last chunk of each arena, to which the arena's own record points.
  std::vector<Address> topChunks;
  /// The records of the arenas of other threads.
  std::vector<Address> arenaRecords;

private:
  enum class Phase : uint8_t { Searching, InArena, AfterChunk };

  void search(std::span<const uint64_t> page);
  void walkArena(Address start, std::span<const uint64_t> words);
  void enterArena(Address first, Address end);
  void add(Address start, Use use);

  LargeVector<Piece> &pieces;
  Coverage &coverage;
  Mapping mapping;
  Phase phase = Phase::Searching;
  /// The next allocation of an arena, or else the next page to look at.
  Address next = 0;
  Address arenaEnd = 0;
  uint64_t lastWord = 0;
};

/// Chunks in a thread's cache or in a fast bin look as if they were in use. Finds them by their
/// lists.
std::vector<NodeId> cachedFreeChunks(const Snapshot &snapshot, const ChunkWalker &walker);

/// Whether the chunks on either side agree that an allocation starts at `address`.
bool fitsNeighbours(Memory &memory, Address address);

/// Whether the allocation that starts at `address` is certainly free, judging by its neighbours
/// only.
bool looksFreed(Memory &memory, Address address);

} // namespace closure::heap
