// Shows how far long work has come, and lets Ctrl-C end it.
#pragma once

#include <lldb/API/SBDebugger.h>

#include <chrono>

namespace closure {

class Progress {
public:
  explicit Progress(const lldb::SBDebugger &debugger) : debugger(debugger) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// Throws Interrupted after Ctrl-C. Writes only to a terminal, and only once the work is slow.
  void show(const char *task, uint64_t done, uint64_t total);

private:
  using Clock = std::chrono::steady_clock;

  lldb::SBDebugger debugger;
  Clock::time_point due = Clock::now() + std::chrono::milliseconds(500);
  FILE *terminal = nullptr;
};

} // namespace closure
