// What the plugin keeps about one target between commands, and the right to use it for one.
#pragma once

#include "debuginfo/source_language.h"
#include "heap/results.h"
#include "host/images.h"
#include "host/lldb_summaries.h"
#include "host/process_memory.h"

#include <mutex>

namespace closure {

/// One process with one set of images. It is replaced when either changes.
struct Debuggee {
  Debuggee(const lldb::SBProcess &process, ImageList &images);

  lldb::SBProcess process;
  ProcessMemory uncached;
  PageCache memory;
  Program program;
  Languages languages;
  /// The lambdas that the heap commands have named since the process last ran.
  std::unordered_map<Address, const Type *> listed;
  LldbSummaries summaries;
  cxx::Runtime cxx;
};

class Session {
public:
  /// Throws unless the target has an x86-64 process that is stopped, or a core.
  explicit Session(lldb::SBTarget target);

  Debuggee &debuggee();

  /// The limits that LLDB's own settings give.
  Limits limits();

  /// What this process's last `closure list` found.
  std::optional<std::vector<heap::Group>> &previousCensus();

  lldb::SBTarget target;

private:
  struct State;

  static std::shared_ptr<State> stateOf(lldb::SBTarget &target);

  std::shared_ptr<State> state;
  std::unique_lock<std::recursive_timed_mutex> lock;
};

} // namespace closure
