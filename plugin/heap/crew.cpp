#include "heap/crew.h"

#include "core/error.h"

#include <llvm/Support/Threading.h>

namespace closure::heap {
namespace {

constexpr size_t largestCrew = 16;

std::exception_ptr failureOf(llvm::function_ref<void()> work) {
  try {
    work();
    return nullptr;
  } catch (const std::exception &) {
    return std::current_exception();
  }
}

} // namespace

Crew::Crew(AddressSpace &space)
    : size(std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(), largestCrew)),
      space(space) {}

void Crew::stopAtFailure(llvm::function_ref<void()> work) {
  if (std::exception_ptr thrown = failureOf(work); thrown && !isStopped.exchange(true)) {
    std::scoped_lock lock(mutex);
    failure = thrown;
  }
}

void Crew::share(const char *task, size_t total, size_t length,
                 llvm::function_ref<void(const Slice &)> work, size_t most) {
  currentTask = task;
  slices = llvm::divideCeil(total, length);
  nextSlice = 0;
  auto takeSlices = [&](size_t member) {
    for (size_t number = 0; !isStopped && (number = nextSlice++) < slices;) {
      work({member, number, number * length, std::min((number + 1) * length, total)});
      if (member == 0)
        space.progress(task, number, slices);
    }
  };

  std::vector<std::jthread> helpers;
  std::unique_lock lock(mutex);
  // Where the system has no more threads to give, fewer do the work.
  failureOf([&] {
    for (; helpersAtWork + 1 < std::min({size, slices, most}); ++helpersAtWork)
      helpers.emplace_back([&, member = helpersAtWork + 1] {
        stopAtFailure([&] { takeSlices(member); });
        std::scoped_lock ending(mutex);
        --helpersAtWork;
        changed.notify_one();
      });
  });
  lock.unlock();
  stopAtFailure([&] { takeSlices(0); });

  for (lock.lock(); helpersAtWork > 0; lock.lock()) {
    if (requests.empty())
      changed.wait_for(lock, std::chrono::milliseconds(20));
    lock.unlock();
    serve();
    stopAtFailure([&] { space.progress(task, slices, slices); });
  }
  if (failure)
    std::rethrow_exception(failure);
}

void Crew::onCommandThread(llvm::function_ref<void()> work) {
  if (isCommandThread())
    return work();
  Request request{work};
  std::unique_lock lock(mutex);
  requests.push_back(&request);
  hasRequests = true;
  changed.notify_one();
  request.ended.wait(lock, [&] { return request.isDone; });
  if (request.failure)
    std::rethrow_exception(request.failure);
}

void Crew::serve() {
  std::unique_lock lock(mutex);
  while (!requests.empty()) {
    Request &request = *requests.back();
    requests.pop_back();
    lock.unlock();
    request.failure = failureOf(request.work);
    lock.lock();
    request.isDone = true;
    request.ended.notify_one();
  }
  hasRequests = false;
}

void Crew::poll() {
  constexpr uint32_t pollsPerReport = 64;
  if (isStopped)
    throw Interrupted();
  if (!isCommandThread())
    return;
  if (hasRequests)
    serve();
  if (++polls % pollsPerReport == 0)
    space.progress(currentTask, std::min(nextSlice.load(), slices), slices);
}

} // namespace closure::heap
