#include "swift/alignment.h"

namespace closure::swift {

std::vector<std::optional<size_t>> align(size_t items, size_t places,
                                         llvm::function_ref<bool(size_t, size_t)> fits) {
  // Every pairing lies between the one that takes the first places and the one that takes the last.
  std::vector<std::optional<size_t>> certain(places);
  std::vector<size_t> earliest;
  for (size_t place = 0; place < places && earliest.size() < items; ++place)
    if (fits(earliest.size(), place))
      earliest.push_back(place);
  if (earliest.size() < items)
    return certain;
  size_t item = items;
  for (size_t place = places; place-- > 0 && item > 0;)
    if (fits(item - 1, place)) {
      --item;
      if (earliest[item] == place)
        certain[place] = item;
    }
  return certain;
}

} // namespace closure::swift
