// Work that goes on after its command has returned, while the program runs.
#pragma once

#include "core/address.h"

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace closure::control {

/// The command word through which LLDB's watchpoints and stop hooks reach an errand. Neither can
/// call C++.
constexpr const char *eventWord = "_errand";

struct Outcome {
  std::string text;
  /// The process has been left running.
  bool hasResumed = false;
};

class Errand : public std::enable_shared_from_this<Errand> {
public:
  /// Returns whether the thread stops. If it throws, the errand says why and ends.
  using Handler = std::function<bool(lldb::SBThread &)>;

  Errand(const Errand &) = delete;
  Errand &operator=(const Errand &) = delete;
  virtual ~Errand() = default;

  /// Makes an errand, which lives until it ends, and calls its `begin`.
  template <class Concrete, class... Arguments>
  static std::shared_ptr<Concrete> start(Arguments &&...arguments) {
    auto errand = std::make_shared<Concrete>(std::forward<Arguments>(arguments)...);
    errand->enlist();
    try {
      errand->begin();
    } catch (...) {
      errand->end();
      throw;
    }
    return errand;
  }

  /// Runs `onEvent` of the errand with this number, if it has not ended.
  static Outcome deliver(uint32_t number);

  /// Ends the errands whose breakpoint or watchpoint has been deleted. LLDB tells no plugin of
  /// that.
  static void sweep();

  /// A breakpoint that the user does not see, and that goes when the errand ends.
  lldb::SBBreakpoint trap(Address address, Handler handler);

  /// Deletes the traps, as soon as that is safe. Returns false if it had ended already. Any thread
  /// may call it.
  bool end();

  /// Prints a line while no command is running.
  void say(const std::string &text);

  lldb::SBTarget target;

protected:
  explicit Errand(const lldb::SBTarget &chosen);

  virtual bool isWanted() = 0;
  /// It cannot go on, for the reason given. Whatever the user can see of it must stop misleading.
  virtual void abandon(const std::string &why) = 0;
  /// The thread is on its way to a place that the errand has chosen.
  virtual bool isWithinItsOwnStep() const { return false; }
  virtual Outcome onEvent() { return {}; }

  /// The LLDB command that runs `onEvent`.
  std::string eventCommand() const;
  bool isInItsProcess() { return target.GetProcess().GetUniqueID() == processId; }
  bool hasEnded() const { return isEnded; }

  /// For a handler whose thread is to stop. Another may be at a trap too, and LLDB does not know
  /// which of them matters.
  static void stopsFor(lldb::SBThread &thread);

  /// LLDB decides for one thread after another whether a breakpoint stops it, and stops one whose
  /// trap has gone meanwhile. So a handler may remove traps only if this is true.
  bool isOnlyThreadAtTrap();

private:
  static bool onHit(void *baton, lldb::SBProcess &process, lldb::SBThread &thread,
                    lldb::SBBreakpointLocation &location);
  void enlist();
  void deleteTraps();

  uint32_t processId;
  /// As at its start. During a callback every debugger claims to be.
  bool isAsync;
  uint32_t number = 0;
  std::atomic<bool> isEnded = false;
  std::atomic<bool> isHandling = false;
};

/// Throws unless the target's process can run. `verb` is the command's name.
void requireLiveProcess(lldb::SBTarget target, const char *verb);

/// Runs one of LLDB's own commands, for what has no SB call, and returns what it printed.
std::string runCommand(lldb::SBTarget target, const std::string &command,
                       const lldb::SBFrame &frame = {});

} // namespace closure::control
