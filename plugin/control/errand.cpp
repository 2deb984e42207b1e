#include "control/errand.h"

#include "core/error.h"
#include "core/text.h"
#include "host/core_file.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBBreakpointName.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBExecutionContext.h>
#include <lldb/API/SBFile.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBUnixSignals.h>

#include <cerrno>
#include <map>
#include <mutex>

namespace closure::control {
namespace {

/// A name is the only way to keep a breakpoint out of `breakpoint list`, `disable` and `delete`.
constexpr const char *hiddenName = "closure_helper";

struct Trap {
  std::shared_ptr<Errand> owner;
  lldb::break_id_t breakpoint;
  Errand::Handler handler;
};

/// LLDB never frees a callback's baton, so the baton is only a key in here. No SB call is made
/// under the lock, since LLDB holds its own when it calls back.
struct Registry {
  std::mutex guard;
  uint32_t lastKey = 0;
  std::map<uint32_t, std::shared_ptr<Errand>> errands;
  std::map<uintptr_t, std::shared_ptr<Trap>> traps;
  /// The process and the stop for which an errand last chose the selected thread.
  std::atomic<uint64_t> claimedStop = 0;

  /// Never destroyed: at exit, LLDB's own objects are already gone.
  static Registry &get() {
    static auto &registry = *new Registry();
    return registry;
  }

  template <class Map> Map::mapped_type find(const Map &map, Map::key_type key) {
    std::scoped_lock held(guard);
    auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
  }
};

/// lldb-dap may discard the debugger's output, but shows its own standard error in the console.
bool isInEditor() {
  llvm::StringRef host = program_invocation_short_name;
  return host.starts_with("lldb-dap") || host.starts_with("lldb-vscode");
}

bool isAtFunctionStart(lldb::SBThread &thread) {
  lldb::SBAddress pc = thread.GetFrameAtIndex(0).GetPCAddress();
  return pc.GetSymbol().GetStartAddress().GetFileAddress() == pc.GetFileAddress();
}

uint64_t stopOf(lldb::SBProcess process) {
  return uint64_t{process.GetUniqueID()} << 32 | process.GetStopID();
}

/// The reason lists every breakpoint at the address, even one for another thread.
bool isAtUsersBreakpoint(lldb::SBThread &thread) {
  lldb::SBTarget target = thread.GetProcess().GetTarget();
  for (uint32_t index = 0; index + 1 < thread.GetStopReasonDataCount(); index += 2) {
    auto id = static_cast<lldb::break_id_t>(thread.GetStopReasonDataAtIndex(index));
    // LLDB's own have negative numbers.
    lldb::SBBreakpoint breakpoint = id > 0 ? target.FindBreakpointByID(id) : lldb::SBBreakpoint();
    if (!breakpoint.IsValid() || breakpoint.MatchesName(hiddenName) || breakpoint.GetAutoContinue())
      continue;
    lldb::SBBreakpointLocation location = breakpoint.FindLocationByID(
        static_cast<lldb::break_id_t>(thread.GetStopReasonDataAtIndex(index + 1)));
    if (llvm::is_contained({lldb::tid_t{LLDB_INVALID_THREAD_ID}, thread.GetThreadID()},
                           location.GetThreadID()))
      return true;
  }
  return false;
}

bool hasReasonOfItsOwn(lldb::SBThread thread) {
  switch (thread.GetStopReason()) {
  case lldb::eStopReasonBreakpoint: return isAtUsersBreakpoint(thread);
  case lldb::eStopReasonSignal:
    return thread.GetProcess().GetUnixSignals().GetShouldStop(
        static_cast<int32_t>(thread.GetStopReasonDataAtIndex(0)));
  case lldb::eStopReasonWatchpoint:
  case lldb::eStopReasonException:
  case lldb::eStopReasonPlanComplete: return true;
  default: return false;
  }
}

/// After the callbacks, LLDB keeps the selected thread if that has any reason to stop, and else
/// takes the first that has one. To LLDB, a trap that declined to stop is such a reason.
void selectThreadThatStops(lldb::SBProcess &process) {
  uint32_t count = process.GetNumThreads();
  if (count == 1)
    return;
  for (uint32_t index = 0; index < count; ++index) {
    lldb::SBThread thread = process.GetThreadAtIndex(index);
    if (!hasReasonOfItsOwn(thread))
      continue;
    if (Registry::get().claimedStop != stopOf(process) &&
        !hasReasonOfItsOwn(process.GetSelectedThread()))
      process.SetSelectedThread(thread);
    return;
  }
}

} // namespace

Errand::Errand(const lldb::SBTarget &chosen)
    : target(chosen), processId(target.GetProcess().GetUniqueID()),
      isAsync(target.GetDebugger().GetAsync()) {}

void Errand::enlist() {
  sweep();
  Registry &registry = Registry::get();
  std::scoped_lock held(registry.guard);
  number = ++registry.lastKey;
  registry.errands[number] = shared_from_this();
}

void Errand::sweep() {
  Registry &registry = Registry::get();
  std::unique_lock held(registry.guard);
  auto errands = registry.errands;
  held.unlock();
  for (auto &[number, errand] : errands)
    if (errand->isEnded || !errand->target.IsValid() || !errand->isWanted())
      errand->end();
}

Outcome Errand::deliver(uint32_t number) {
  Registry &registry = Registry::get();
  std::shared_ptr<Errand> errand = registry.find(registry.errands, number);
  Outcome outcome = errand && !errand->isEnded ? errand->onEvent() : Outcome();
  if (isInEditor())
    llvm::errs() << std::exchange(outcome.text, "");
  return outcome;
}

std::string Errand::eventCommand() const { return format("{0} event -n {1}", eventWord, number); }

lldb::SBBreakpoint Errand::trap(Address address, Handler handler) {
  lldb::SBAddress place = target.ResolveLoadAddress(address);
  lldb::SBBreakpoint breakpoint = target.BreakpointCreateBySBAddress(place);
  if (!breakpoint.IsValid())
    fail("LLDB could not set a breakpoint");
  lldb::SBBreakpointName name(target, hiddenName);
  name.SetAllowList(false);
  name.SetAllowDelete(false);
  name.SetAllowDisable(false);
  breakpoint.AddName(hiddenName);

  auto trap = std::make_shared<Trap>(shared_from_this(), breakpoint.GetID(), std::move(handler));
  Registry &registry = Registry::get();
  std::unique_lock held(registry.guard);
  uintptr_t key = ++registry.lastKey;
  registry.traps[key] = trap;
  held.unlock();
  breakpoint.SetCallback(onHit, reinterpret_cast<void *>(key)); // NOLINT(performance-no-int-to-ptr)
  return breakpoint;
}

bool Errand::onHit(void *baton, lldb::SBProcess &process, lldb::SBThread &thread,
                   lldb::SBBreakpointLocation &) {
  Registry &registry = Registry::get();
  std::shared_ptr<Trap> trap = registry.find(registry.traps, reinterpret_cast<uintptr_t>(baton));
  if (!trap)
    return false;
  Errand &errand = *trap->owner;
  bool stops = false;
  // The reason has two numbers for each breakpoint at this address.
  bool isOnlyBreakpoint = errand.isAsync && thread.GetStopReasonDataCount() == 2;
  errand.isHandling = true;
  try {
    if (errand.isEnded || !errand.isWanted())
      errand.end();
    else if (process.GetUniqueID() != errand.processId)
      errand.abandon("it belonged to an earlier run of the program");
    else
      stops = trap->handler(thread);
  } catch (const std::exception &error) {
    errand.abandon(printable(error.what()));
  }
  errand.isHandling = false;
  if (!stops)
    selectThreadThatStops(process);
  // When LLDB 21 resumes after a callback, its event thread may read frames from the running
  // process and show them at the next stop. It does not after a resume of ours, which is safe
  // wherever no step of the user's can end.
  if (!stops && isOnlyBreakpoint &&
      (errand.isWithinItsOwnStep() || (errand.isEnded && isAtFunctionStart(thread))) &&
      errand.isOnlyThreadAtTrap())
    process.Continue();
  return stops;
}

void Errand::stopsFor(lldb::SBThread &thread) {
  thread.GetProcess().SetSelectedThread(thread);
  Registry::get().claimedStop = stopOf(thread.GetProcess());
}

bool Errand::isOnlyThreadAtTrap() {
  lldb::SBProcess process = target.GetProcess();
  unsigned trapped = 0;
  for (uint32_t index = 0, count = process.GetNumThreads(); index < count; ++index)
    trapped += process.GetThreadAtIndex(index).GetStopReason() == lldb::eStopReasonBreakpoint;
  return trapped <= 1;
}

bool Errand::end() {
  bool wasGoing = !isEnded.exchange(true);
  if (!isHandling || isOnlyThreadAtTrap())
    deleteTraps();
  return wasGoing;
}

void Errand::deleteTraps() {
  std::shared_ptr<Errand> kept = shared_from_this();
  Registry &registry = Registry::get();
  std::vector<std::shared_ptr<Trap>> own;
  std::unique_lock held(registry.guard);
  registry.errands.erase(number);
  std::erase_if(registry.traps, [&](const auto &entry) {
    if (entry.second->owner == kept)
      own.push_back(entry.second);
    return entry.second->owner == kept;
  });
  held.unlock();
  for (const auto &trap : own) {
    // A new run plants even a disabled address breakpoint, and deleting it in that state would
    // leave LLDB a trap with no owner, on which it crashes.
    target.FindBreakpointByID(trap->breakpoint).SetEnabled(true);
    target.BreakpointDelete(trap->breakpoint);
  }
}

void Errand::say(const std::string &text) {
  std::string line = text + "\n";
  if (isInEditor()) {
    llvm::errs() << line;
    return;
  }
  lldb::SBFile out = target.GetDebugger().GetOutputFile();
  size_t written = 0;
  out.Write(reinterpret_cast<const uint8_t *>(line.data()), line.size(), &written);
  out.Flush();
}

void requireLiveProcess(lldb::SBTarget target, const char *verb) {
  if (isCore(target.GetProcess()))
    fail("`closure {0}` needs a live process, and this is a core file, which cannot run. Use "
         "`closure show` here, or start the program with `run`",
         verb);
}

std::string runCommand(lldb::SBTarget target, const std::string &command,
                       const lldb::SBFrame &frame) {
  lldb::SBExecutionContext context = frame.IsValid()
                                         ? lldb::SBExecutionContext(frame)
                                         : lldb::SBExecutionContext(target.GetProcess());
  lldb::SBCommandReturnObject result;
  target.GetDebugger().GetCommandInterpreter().HandleCommand(command.c_str(), context, result);
  if (!result.Succeeded())
    fail("`{0}` failed: {1}", command, llvm::StringRef(result.GetError()).trim());
  return llvm::StringRef(result.GetOutput()).str();
}

} // namespace closure::control
