// Pairs the parameters that DWARF still lists with the places that they may stand for.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

namespace closure::swift {

/// Each of the `items` stands for one of the `places`, in order, and some places may have none.
/// Gives, for each place, the item that it has in every pairing that `fits` allows. Where two
/// pairings differ, or there is none, a place gets nothing.
std::vector<std::optional<size_t>> align(size_t items, size_t places,
                                         llvm::function_ref<bool(size_t item, size_t place)> fits);

} // namespace closure::swift
