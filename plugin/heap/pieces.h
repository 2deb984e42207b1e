// The scanned memory is cut into pieces, without gaps or overlaps. They are the graph's nodes.
#pragma once

#include "core/address.h"
#include "heap/large_vector.h"

namespace closure::heap {

using NodeId = uint32_t;
constexpr NodeId noNode = UINT32_MAX;

enum class Use : uint8_t {
  /// An allocation that the program holds.
  Live,
  /// Free memory, or the allocator's own.
  Free,
  /// Not the allocator's: globals, stacks and other mappings.
  Outside,
};

/// Where a piece starts, and what it is. It ends where the next one starts.
class Piece {
public:
  Piece(Address start, Use use) : bits(start | static_cast<uint64_t>(use)) {}

  Address start() const { return bits & ~uint64_t{15}; }
  Use use() const { return static_cast<Use>(bits & 15); }
  void markFree() { *this = {start(), Use::Free}; }

private:
  uint64_t bits;
};

} // namespace closure::heap
