// What the plugin keeps about one target between commands, and the right to use it for one.
#pragma once

#include "debuginfo/source_language.h"
#include "heap/results.h"
#include "host/images.h"
#include "host/lldb_summaries.h"
#include "host/process_memory.h"

#include <any>
#include <mutex>

namespace closure {

/// One process with one set of images. It is replaced when either changes.
struct Debuggee {
  Debuggee(const lldb::SBProcess &process, ImageList &images);

  /// Those of the threads that have ended.
  std::span<const AddressRange> endedStacks();
  /// Call when the process has run.
  void forgetStop();

  lldb::SBProcess process;
  ProcessMemory uncached;
  PageCache memory;
  Program program;
  Languages languages;
  /// The lambdas that the heap commands have named since the process last ran.
  std::unordered_map<Address, const Type *> listed;
  LldbSummaries summaries;
  cxx::Runtime cxx;
  /// What the formatters keep. It refers to the types of these languages, and so ends with them.
  std::any formatterState;

private:
  std::optional<std::vector<AddressRange>> knownEndedStacks;
};

class Session {
public:
  /// LLDB calls a formatter once for each value, so it must neither wait long nor do much.
  enum class User : uint8_t { Command, Formatter };

  /// Throws unless the target has an x86-64 process that is stopped, or a core. Sessions may nest,
  /// as when LLDB prints a frame during a command. The outermost one's Debuggee then stays.
  explicit Session(const lldb::SBTarget &chosen, User user = User::Command);
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session();

  /// Throws if the process has ended since the session began. Reads that failed for that reason
  /// would pass for damage, or for the absence of closures.
  void checkStillThere();

  Debuggee &debuggee();
  /// For keeping types beyond the day that a library is loaded, which replaces the Debuggee.
  std::shared_ptr<Debuggee> sharedDebuggee();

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
