#include "heap/pointer_filter.h"

#include <immintrin.h>

#include <algorithm>

namespace closure::heap {
namespace {

using Clusters = std::array<AddressRange, 2>;

// NOLINTBEGIN(portability-simd-intrinsics): markPortably is the portable form.
__attribute__((target("avx2"))) __m256i within(__m256i addresses, const AddressRange &range) {
  // Only a signed comparison exists. Flipping both top bits makes it an unsigned one.
  constexpr uint64_t topBit = uint64_t{1} << 63;
  return _mm256_cmpgt_epi64(
      _mm256_set1_epi64x(static_cast<int64_t>(range.size() ^ topBit)),
      _mm256_sub_epi64(addresses, _mm256_set1_epi64x(static_cast<int64_t>(range.begin ^ topBit))));
}

__attribute__((target("avx2"))) void
markWithAvx2(Clusters clusters, std::span<const uint64_t> words, uint64_t *marks) {
  for (size_t group = 0; group < words.size(); group += 64) {
    uint64_t bits = 0;
#pragma GCC unroll 16
    for (size_t index = 0; index < 64; index += 4) {
      __m256i addresses = _mm256_and_si256(
          _mm256_loadu_si256(reinterpret_cast<const __m256i *>(&words[group + index])),
          _mm256_set1_epi64x(addressBits));
      __m256i hits =
          _mm256_or_si256(within(addresses, clusters[0]), within(addresses, clusters[1]));
      bits |= static_cast<uint64_t>(_mm256_movemask_pd(_mm256_castsi256_pd(hits))) << index;
    }
    *marks++ = bits;
  }
}
// NOLINTEND(portability-simd-intrinsics)

} // namespace

PointerFilter::PointerFilter(std::vector<AddressRange> ranges) {
  std::erase_if(ranges, [](const AddressRange &range) { return range.end > addressBits; });
  if (ranges.empty())
    return;
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  // The end of a range is a pointer too: a vector's end is one.
  Address reached = ranges[0].end;
  AddressRange widestGap{reached, reached};
  for (const AddressRange &range : ranges) {
    if (range.begin > reached && range.begin - reached > widestGap.size())
      widestGap = {reached, range.begin};
    reached = std::max(reached, range.end);
  }
  clusters = {{{ranges[0].begin, widestGap.begin + 1}, {widestGap.end, reached + 1}}};
}

void PointerFilter::mark(std::span<const uint64_t> words, uint64_t *marks) const {
  if (__builtin_cpu_supports("avx2"))
    markWithAvx2(clusters, words, marks);
  else
    markPortably(words, marks);
}

void PointerFilter::markPortably(std::span<const uint64_t> words, uint64_t *marks) const {
  for (size_t group = 0; group < words.size(); group += 64) {
    uint64_t bits = 0;
    for (size_t index = 0; index < 64; ++index) {
      Address address = words[group + index] & addressBits;
      bits |= static_cast<uint64_t>(clusters[0].contains(address) || clusters[1].contains(address))
              << index;
    }
    *marks++ = bits;
  }
}

} // namespace closure::heap
