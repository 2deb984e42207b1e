// Remembering an answer.
#pragma once

namespace closure {

/// The entry of `cache` for `key`, which `compute` makes if there is none. A failure is not kept.
template <class Cache, class Compute>
const typename Cache::mapped_type &cached(Cache &cache, const typename Cache::key_type &key,
                                          Compute compute) {
  auto found = cache.find(key);
  return (found != cache.end() ? found : cache.emplace(key, compute()).first)->second;
}

} // namespace closure
