// One pass over the process's writable memory, which keeps only what tracing needs: where each
// allocation is, every word that could be a pointer, and each allocation's first three words.
#pragma once

#include "heap/glibc.h"
#include "heap/pointer_filter.h"

#include <bit>

namespace closure::heap {

/// A set of bits that also tells, in constant time, how many are set before any one of them.
template <size_t Bits> struct RankedBits {
  std::array<uint64_t, Bits / 64> bits{};
  std::array<uint16_t, Bits / 64> before{};

  bool has(size_t index) const { return bits[index / 64] >> (index % 64) & 1; }
  void set(size_t index) { bits[index / 64] |= uint64_t{1} << (index % 64); }
  size_t countBefore(size_t index) const {
    return before[index / 64] +
           std::popcount(bits[index / 64] & ((uint64_t{1} << (index % 64)) - 1));
  }

  /// Call when all bits are set. Returns their number.
  size_t count() {
    size_t total = 0;
    for (size_t index = 0; index < bits.size(); ++index) {
      before[index] = total;
      total += std::popcount(bits[index]);
    }
    return total;
  }
};

class Snapshot {
public:
  /// Past this much writable memory in one mapping, the mapping is left out.
  static constexpr uint64_t maxMapping = uint64_t{128} << 30;

  explicit Snapshot(AddressSpace &space);

  NodeId size() const { return pieces.size() - 1; }
  Address startOf(NodeId node) const { return pieces[node].start(); }
  Use useOf(NodeId node) const { return pieces[node].use(); }
  /// An allocation's range leaves out the header of the next.
  AddressRange rangeOf(NodeId node) const {
    return {startOf(node), startOf(node + 1) - (useOf(node) == Use::Live ? wordSize : 0)};
  }

  NodeId nodeAt(Address address) const {
    auto [block, offset] = locate(address);
    return block ? block->firstNode + block->starts.countBefore(offset / 16) +
                       block->starts.has(offset / 16) - 1
                 : noNode;
  }

  /// Zero for a word that was not kept.
  uint64_t word(Address address) const {
    auto [block, offset] = locate(address);
    size_t index = offset / wordSize;
    return block && address % wordSize == 0 && block->kept.has(index)
               ? block->values[block->kept.countBefore(index)]
               : 0;
  }

  /// Calls `visit(slot, word)` for each word that was kept. The range must lie in one mapping.
  template <class Visit> void forEachWord(AddressRange range, Visit visit) const {
    for (Address next = alignUp(range.begin, wordSize); next < range.end;) {
      auto [block, offset] = locate(next);
      if (!block)
        return;
      size_t index = offset / wordSize;
      size_t rank = block->kept.countBefore(index);
      for (uint64_t bits = block->kept.bits[index / 64] >> (index % 64); bits != 0;
           bits &= bits - 1)
        if (Address slot = next + (std::countr_zero(bits) * wordSize); slot < range.end)
          visit(slot, block->values[rank++]);
      next += (64 - (index % 64)) * wordSize;
    }
  }

  /// Numbers the scanned words, for a table with an entry for each.
  size_t wordCount() const { return blocks.size() * blockSize / wordSize; }
  std::optional<size_t> wordIndex(Address address) const {
    if (!locate(address).first)
      return std::nullopt;
    return ((recent->firstBlock * blockSize) + address - recent->mapping.range.begin) / wordSize;
  }

  bool isInImage(Address address) const;
  /// The thread whose stack this is in. That includes the part below its stack pointer.
  const ThreadState *threadAt(Address address) const;

  Coverage coverage;

private:
  /// Small enough to stay in a core's cache between being read and being searched.
  static constexpr uint64_t blockSize = 256 << 10;

  struct Block {
    RankedBits<blockSize / wordSize> kept;
    RankedBits<blockSize / 16> starts;
    /// The kept words, in `keptWords`.
    uint64_t *values = nullptr;
    /// The first piece that starts in this block or after it.
    NodeId firstNode = 0;
  };

  struct Region {
    Mapping mapping;
    size_t firstBlock = 0;
  };

  class Scan;

  std::pair<const Block *, uint64_t> locate(Address address) const {
    if (!recent->mapping.range.contains(address) && !findRegion(address))
      return {nullptr, 0};
    uint64_t offset = address - recent->mapping.range.begin;
    return {&blocks[recent->firstBlock + (offset / blockSize)], offset % blockSize};
  }

  bool findRegion(Address address) const;
  void chooseRegions(AddressSpace &space);

  std::vector<Region> regions;
  mutable const Region *recent = nullptr;
  LargeVector<Block> blocks;
  /// Only its capacity is used: room for every word, of which the part that is filled takes memory.
  LargeVector<uint64_t> keptWords;
  /// The last one only marks the end of the one before it.
  LargeVector<Piece> pieces;
  std::vector<AddressRange> images;
  std::vector<std::pair<AddressRange, ThreadState>> stacks;
};

} // namespace closure::heap
