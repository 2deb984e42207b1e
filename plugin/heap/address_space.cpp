#include "heap/address_space.h"

#include <llvm/ADT/STLExtras.h>

namespace closure::heap {

void Coverage::addGap(std::string gap) {
  constexpr size_t maxGaps = 8;
  if (gaps.size() < maxGaps && !llvm::is_contained(gaps, gap))
    gaps.push_back(std::move(gap));
}

} // namespace closure::heap
