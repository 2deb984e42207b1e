#include "host/session.h"

#include "blocks/language.h"
#include "core/x86_64.h"
#include "cxx/language.h"
#include "host/core_file.h"
#include "host/ended_threads.h"
#include "swift/language.h"

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBStringList.h>

namespace closure {
namespace {

void checkCanLook(lldb::SBTarget &target) {
  if (!target.IsValid())
    fail("there is no target. Choose a program with `target create`, or attach to one");
  llvm::StringRef triple = target.GetTriple();
  if (!triple.empty() && !triple.starts_with(abi::architecture))
    fail("this target is {0}, and only x86-64 Linux is supported", triple);
  lldb::SBProcess process = target.GetProcess();
  switch (process.IsValid() ? process.GetState() : lldb::eStateInvalid) {
  case lldb::eStateStopped:
  case lldb::eStateCrashed:
  case lldb::eStateSuspended:
    if (isCore(process) && process.GetNumThreads() == 0)
      fail("the core has no threads: it was cut short or is damaged. Copy or make it again");
    return;
  case lldb::eStateRunning:
  case lldb::eStateStepping:
  case lldb::eStateLaunching:
  case lldb::eStateAttaching: fail("the process is running. Stop it with `process interrupt`");
  default:
    fail("there is no process. Set a breakpoint and `run`, attach to a process, or load a core");
  }
}

std::optional<uint64_t> numberSetting(lldb::SBDebugger &debugger, const char *name) {
  lldb::SBStringList lines =
      lldb::SBDebugger::GetInternalVariableValue(name, debugger.GetInstanceName());
  uint64_t number = 0;
  if (lines.GetSize() == 0 || llvm::StringRef(lines.GetStringAtIndex(0)).getAsInteger(10, number))
    return std::nullopt;
  return number;
}

} // namespace

Debuggee::Debuggee(const lldb::SBProcess &process, ImageList &images)
    : process(process), uncached(process), memory(uncached),
      program(memory, images.images(uncached)), languages(program),
      summaries(process.GetTarget(), images), cxx(program, languages, summaries) {
  if (isCore(process))
    uncached.completeFrom(program);
  languages.add(swift::makeLanguage(program, languages, lldbFolder));
  languages.add(blocks::makeLanguage(cxx));
  languages.add(cxx::makeLanguage(cxx));
}

std::span<const AddressRange> Debuggee::endedStacks() {
  if (!knownEndedStacks)
    knownEndedStacks = stacksOfEndedThreads(program);
  return *knownEndedStacks;
}

void Debuggee::forgetStop() {
  uncached.forgetStacks();
  listed.clear();
  knownEndedStacks.reset();
}

struct Session::State {
  lldb::SBTarget target;
  std::recursive_timed_mutex mutex;
  ImageList images;
  std::shared_ptr<Debuggee> debuggee;
  std::optional<std::vector<heap::Group>> census;
  uint32_t processId = 0;
  uint32_t stopId = 0;
  /// The stop at which the images were last compared with the target's modules, and their number.
  std::optional<std::pair<uint32_t, uint32_t>> imagesChecked;
  unsigned openSessions = 0;
};

std::shared_ptr<Session::State> Session::stateOf(lldb::SBTarget &target) {
  // LLDB gives a formatter's callback nothing but a value, so its state must be found from that.
  // The list is never destroyed: at exit, LLDB's own objects are already gone.
  static std::mutex guard;
  static auto &states = *new std::vector<std::shared_ptr<State>>();
  std::scoped_lock held(guard);
  std::erase_if(states, [](const auto &state) { return !state->target.IsValid(); });
  for (const auto &state : states)
    if (state->target == target)
      return state;
  states.push_back(std::make_shared<State>());
  states.back()->target = target;
  return states.back();
}

Session::Session(const lldb::SBTarget &chosen, User user) : target(chosen) {
  checkCanLook(target);
  state = stateOf(target);
  // A formatter holds LLDB's lock while it waits for ours, so waiting for ever could deadlock.
  lock = std::unique_lock(state->mutex,
                          std::chrono::milliseconds(user == User::Formatter ? 20 : 1000));
  if (!lock)
    fail("another closure command is still working on this target. Try again when it ends");
  if (state->debuggee && state->debuggee->summaries.isBusy())
    fail("a formatter that a closure command is waiting for cannot run another one");
  lldb::SBProcess process = target.GetProcess();
  bool isNewProcess = state->processId != process.GetUniqueID() || !state->debuggee;
  uint32_t stopId = process.GetStopID(true);
  std::pair moment(stopId, target.GetNumModules());
  if (state->openSessions > 0) {
    if (isNewProcess)
      fail("the process was replaced during a closure command. Try again when it ends");
  } else if (user == User::Command || isNewProcess || state->imagesChecked != moment) {
    ImageList::Change change = state->images.update(target);
    isNewProcess |= change == ImageList::Change::Program;
    if (change != ImageList::Change::None || isNewProcess ||
        (state->imagesChecked != moment &&
         state->images.missing.haveChanged(state->debuggee->uncached))) {
      // The old one must not stay if Ctrl-C interrupts the making of the new.
      state->debuggee.reset();
      state->debuggee = std::make_shared<Debuggee>(process, state->images);
    }
    state->processId = process.GetUniqueID();
    state->imagesChecked = moment;
  }
  if (isNewProcess)
    state->census.reset();
  if (std::exchange(state->stopId, stopId) != stopId)
    state->debuggee->forgetStop();
  state->debuggee->memory.forget();
  state->debuggee->summaries.forget();
  ++state->openSessions;
}

Session::~Session() { --state->openSessions; }

void Session::checkStillThere() {
  lldb::SBProcess process = target.GetProcess();
  lldb::StateType now = process.GetState();
  if (now == lldb::eStateExited || now == lldb::eStateDetached || debuggee().uncached.hasEnded())
    fail("the process ended while it was being read, so there is no answer. Run it again");
}

Debuggee &Session::debuggee() { return *state->debuggee; }

std::shared_ptr<Debuggee> Session::sharedDebuggee() { return state->debuggee; }

std::optional<std::vector<heap::Group>> &Session::previousCensus() { return state->census; }

Limits Session::limits() {
  lldb::SBDebugger debugger = target.GetDebugger();
  Limits limits;
  limits.children = numberSetting(debugger, "target.max-children-count").value_or(limits.children);
  limits.stringLength =
      numberSetting(debugger, "target.max-string-summary-length").value_or(limits.stringLength);
  // Some LLDBs have no limit by default, which would follow a list to its end.
  if (auto depth = numberSetting(debugger, "target.max-children-depth");
      depth && *depth < UINT32_MAX)
    limits.depth = *depth;
  return limits;
}

} // namespace closure
