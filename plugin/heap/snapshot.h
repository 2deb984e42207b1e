// One pass over the process's writable memory, which keeps only what tracing needs: where each
// allocation is, every word that could be a pointer, and each allocation's first three words.
#pragma once

#include "heap/crew.h"
#include "heap/glibc.h"
#include "heap/pointer_filter.h"

#include <llvm/ADT/ArrayRef.h>

#include <bit>

namespace closure::heap {

/// A copy shares the tables, and is how another thread gets to them.
class Snapshot {
public:
  /// Past this much writable memory in one mapping, the mapping is left out.
  static constexpr uint64_t maxMapping = uint64_t{128} << 30;

  /// With the variables, a vertex must have room for each one's number.
  static constexpr NodeId maxPieces = 250'000'000;

  Snapshot(AddressSpace &space, Crew &crew, Coverage &coverage);

  NodeId size() const { return pieceCount; }
  Address startOf(NodeId node) const { return pieces[node].start(); }
  Use useOf(NodeId node) const { return pieces[node].use(); }
  /// An allocation's range leaves out the header of the next.
  AddressRange rangeOf(NodeId node) const {
    return {startOf(node), startOf(node + 1) - (useOf(node) == Use::Live ? wordSize : 0)};
  }

  uint32_t sizeOf(NodeId node) const {
    return std::min<uint64_t>(rangeOf(node).size(), UINT32_MAX);
  }

  /// Whether the allocation is as large as one of `size` bytes would be.
  bool isJustFor(NodeId node, uint64_t size) const {
    return std::max(alignUp(size + wordSize, 16), ChunkHeader::minSize) == sizeOf(node) + wordSize;
  }

  /// The pieces that are not the allocator's, in order.
  llvm::ArrayRef<NodeId> outsidePieces() const { return tables->outside; }

  [[gnu::always_inline]] NodeId nodeAt(Address address) const {
    if (!choose(address))
      return noNode;
    uint64_t offset = address - recent.bias;
    const Group &group = groups[offset / groupSize];
    return blocks[offset / blockSize].firstNode + group.startsBefore - 1 +
           std::popcount(group.starts << (31 - (address % groupSize / 16)));
  }

  /// The live allocation that a word of no known type may point into.
  NodeId allocationPointedTo(uint64_t word) const {
    Address address = word & addressBits;
    NodeId piece = nodeAt(address);
    // The allocator's own pointers lead to the last word of the allocation before.
    return piece != noNode && useOf(piece) == Use::Live &&
                   address + ChunkHeader::overhead < startOf(piece + 1)
               ? piece
               : noNode;
  }

  /// The piece that starts at `address`, if one does.
  [[gnu::always_inline]] NodeId nodeStartingAt(Address address) const {
    NodeId node = nodeAt(address);
    return node != noNode && address % 16 == 0 &&
                   groups[(address - recent.bias) / groupSize].starts >>
                           (address % groupSize / 16) &
                       1
               ? node
               : noNode;
  }

  [[gnu::always_inline]] KeptWords wordsAround(Address address) const {
    Address start = address / groupSize * groupSize;
    if (!choose(address))
      return {start};
    uint64_t offset = address - recent.bias;
    const Group &group = groups[offset / groupSize];
    return {start, group.kept, blocks[offset / blockSize].values + group.keptBefore};
  }

  /// For a loop that knows which addresses it will look up, and which words it will read.
  void prefetchNodeAt(Address address) const {
    if (recent.contains(address))
      __builtin_prefetch(&groups[(address - recent.bias) / groupSize]);
  }
  void prefetchWord(Address address) const {
    __builtin_prefetch(wordsAround(address).find(address));
  }

  /// Zero for a word that was not kept.
  uint64_t word(Address address) const { return wordsAround(address).at(address); }

  /// Calls `visit(slot, word)` for each word that was kept. The range must lie in one mapping.
  template <class Visit> void forEachWord(AddressRange range, Visit visit) const {
    for (Address next = alignUp(range.begin, wordSize); next < range.end;
         next = alignUp(next + 1, groupSize)) {
      KeptWords words = wordsAround(next);
      uint64_t bits = words.mask >> (next % groupSize / wordSize);
      const uint64_t *value = words.values + std::popcount(words.mask) - std::popcount(bits);
      for (Address slot = 0;
           bits != 0 && (slot = next + (std::countr_zero(bits) * wordSize)) < range.end;
           bits &= bits - 1)
        visit(slot, *value++);
    }
  }

  /// Numbers the scanned words, for a table with an entry for each.
  size_t wordCount() const { return tables->blocks.size() * blockSize / wordSize; }
  std::optional<size_t> wordIndex(Address address) const {
    return choose(address) ? std::optional((address - recent.bias) / wordSize) : std::nullopt;
  }

  bool isInImage(Address address) const {
    if (recent.contains(address))
      return recent.isImage;
    return recentImages[slotFor(address)].contains(address) || findImage(address);
  }
  /// The thread whose stack this is in. That includes the part below its stack pointer.
  const ThreadState *threadAt(Address address) const;

private:
  /// Small enough to stay in a core's cache between being read and being searched.
  static constexpr uint64_t blockSize = 256 << 10;

  /// Each thread takes room for this many kept words at a time. Two that faulted on one huge page
  /// would both clear it.
  static constexpr uint64_t roomSize = 1 << 20;

  static constexpr uint64_t groupSize = KeptWords::span;

  /// A bit for each word that was kept, and for each 16 bytes at which a piece starts. With the
  /// counts of those before it in its block, an address leads to its entry in constant time.
  struct Group {
    uint64_t kept;
    uint32_t starts;
    uint16_t keptBefore;
    uint16_t startsBefore;
  };

  struct Block {
    /// The kept words, in `keptWords`.
    uint64_t *values = nullptr;
    /// The first piece that starts in this block or after it.
    NodeId firstNode = 0;
  };

  struct Region {
    Mapping mapping;
    size_t firstBlock = 0;
    /// What lies before this is not read.
    Address firstLive = 0;
  };

  struct Tables {
    std::vector<Region> regions;
    std::vector<Block> blocks;
    LargeVector<Group> groups;
    /// Only its capacity is used: room for every word, of which the part that is filled takes
    /// memory.
    LargeVector<uint64_t> keptWords;
    /// The last one only marks the end of the one before it.
    LargeVector<Piece> pieces;
    std::vector<NodeId> outside;
    std::vector<AddressRange> images;
    std::vector<std::pair<AddressRange, ThreadState>> stacks;
  };

  /// A region that was asked about.
  struct Window {
    Address begin = 0;
    uint64_t size = 0;
    /// An address less this is its offset within all the blocks.
    Address bias = 0;
    bool isImage = false;

    bool contains(Address address) const { return address - begin < size; }
  };

  class Scan;

  /// Makes the region of `address` the recent one. False if there is none.
  bool choose(Address address) const { return recent.contains(address) || findRegion(address); }

  static constexpr size_t recentRanges = 32;
  static size_t slotFor(Address address) {
    return WordKeys::getHashValue(address >> 16) % recentRanges;
  }

  bool findRegion(Address address) const;
  bool findImage(Address address) const;
  void chooseRegions(AddressSpace &space, size_t threadCount, Coverage &coverage);

  std::shared_ptr<Tables> tables = std::make_shared<Tables>();
  /// The tables' own, one step nearer.
  const Block *blocks = nullptr;
  const Group *groups = nullptr;
  const Piece *pieces = nullptr;
  NodeId pieceCount = 0;
  mutable Window recent;
  mutable Window previous;
  /// Between regions.
  mutable std::array<AddressRange, recentRanges> recentGaps;
  mutable std::array<AddressRange, recentRanges> recentImages;
};

} // namespace closure::heap
