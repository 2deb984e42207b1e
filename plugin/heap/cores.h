// Sharing work among the machine's cores.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Threading.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace closure::heap {

inline size_t usableCores() {
  constexpr size_t most = 16;
  return std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(), most);
}

/// Runs `work` on the calling thread and on others, `wanted` at most in all, and waits for them.
/// Only the calling thread may talk to LLDB, whose lock it holds. `work` must not throw on another.
inline void onAllCores(size_t wanted, llvm::function_ref<void(bool isCaller)> work) {
  size_t threads = std::min(usableCores(), wanted);
  std::vector<std::jthread> helpers;
  for (size_t count = 1; count < threads; ++count)
    helpers.emplace_back(work, false);
  work(true);
}

} // namespace closure::heap
