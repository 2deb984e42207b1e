// Picks out the words that could be pointers, with vector instructions where there are any.
#pragma once

#include "core/address.h"

#include <array>
#include <span>
#include <vector>

namespace closure::heap {

/// Swift keeps tags in a pointer's top byte.
constexpr uint64_t addressBits = 0x00ff'ffff'ffff'ffff;

class PointerFilter {
public:
  /// A process's memory lies in two clusters, around its executable and around its libraries, so
  /// two ranges that cover `ranges` reject nearly all else.
  explicit PointerFilter(std::vector<AddressRange> ranges);

  /// Sets one bit of `marks` for each of `words`, whose number is a multiple of 64.
  void mark(std::span<const uint64_t> words, uint64_t *marks) const;
  /// The same, without vector instructions.
  void markPortably(std::span<const uint64_t> words, uint64_t *marks) const;

private:
  std::array<AddressRange, 2> clusters;
};

} // namespace closure::heap
