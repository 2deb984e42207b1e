// Remembering an answer.
#pragma once

#include <llvm/ADT/DenseMap.h>

namespace closure {

struct WordKeys : llvm::DenseMapInfo<uint64_t> {
  static unsigned getHashValue(uint64_t word) { return (word * 0x9e37'79b9'7f4a'7c15) >> 32; }
};

/// For what is looked up once for each of millions of objects. Its entries move as it grows, and a
/// key must not be one of the two largest words.
template <class Value> using WordMap = llvm::DenseMap<uint64_t, Value, WordKeys>;

/// The entry of `cache` for `key`, which `compute` makes if there is none. A failure is not kept.
template <class Cache, class Compute>
const typename Cache::mapped_type &cached(Cache &cache, const typename Cache::key_type &key,
                                          Compute compute) {
  auto found = cache.find(key);
  return (found != cache.end() ? found : cache.try_emplace(key, compute()).first)->second;
}

} // namespace closure
