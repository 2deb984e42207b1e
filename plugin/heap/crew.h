// Shares work among the machine's cores. Only the command's thread may talk to LLDB, whose lock it
// holds, so between its own steps it also runs what the others ask of it.
#pragma once

#include "heap/address_space.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace closure::heap {

/// A part of the work, and the thread that has it. The command's thread is member 0.
struct Slice {
  size_t member;
  size_t number;
  size_t begin;
  size_t end;
};

class Crew {
public:
  /// Call on the command's thread.
  explicit Crew(AddressSpace &space);

  /// The most threads that work at once.
  const size_t size;

  /// Does `total` steps in slices of `length`, which are started in order. The first failure stops
  /// all threads, and is thrown here.
  void share(const char *task, size_t total, size_t length,
             llvm::function_ref<void(const Slice &)> work, size_t most = SIZE_MAX);

  void onCommandThread(llvm::function_ref<void()> work);

  /// Each thread must call this every few microseconds. It throws once the work is to stop.
  void poll();

private:
  struct Request {
    llvm::function_ref<void()> work;
    std::exception_ptr failure;
    bool isDone = false;
    std::condition_variable ended;
  };

  bool isCommandThread() const { return std::this_thread::get_id() == commandThread; }
  void serve();
  void stopAtFailure(llvm::function_ref<void()> work);

  AddressSpace &space;
  std::thread::id commandThread = std::this_thread::get_id();
  const char *currentTask = "Following references";
  size_t slices = 0;
  uint32_t polls = 0;

  std::atomic<size_t> nextSlice = 0;
  std::atomic<bool> hasRequests = false;
  std::atomic<bool> isStopped = false;

  /// Guards the members after it.
  std::mutex mutex;
  /// The command's thread waits for this.
  std::condition_variable changed;
  std::vector<Request *> requests;
  size_t helpersAtWork = 0;
  std::exception_ptr failure;
};

} // namespace closure::heap
