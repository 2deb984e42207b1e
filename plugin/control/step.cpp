// The running is left to LLDB's own `next`, which already knows about other breakpoints, threads,
// signals and interrupts, and reports its stop to whoever is listening. Traps on the calls in the
// line look at each callee, and put one more trap in the body of the first that is a closure.
#include "control/step.h"

#include "control/instructions.h"
#include "control/lifetime.h"
#include "control/line_calls.h"

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBSymbol.h>

#include <atomic>
#include <map>
#include <set>
#include <thread>

namespace closure::control {
namespace {

using namespace std::chrono_literals;

/// How a step goes on from a stop that is not its end.
enum class Move : uint8_t { Next, Out, Continue };

const char *commandFor(Move move) {
  constexpr std::array commands{"thread step-over", "thread step-out", "process continue"};
  return commands[static_cast<size_t>(move)];
}

class Step final : public Errand {
public:
  Step(const lldb::SBTarget &target, const lldb::SBFrame &frame)
      : Errand(target), frame(frame), thread(frame.GetThread()) {}

  void begin() {
    Session session(target);
    if (!frame.IsValid())
      fail("no frame is selected. Choose a thread with `thread select`");
    lineStack = frame.GetSP();
    start = thread.GetFrameAtIndex(0).GetPC();
    lineFrame = frame.GetCFA();
    lineFunction = frame.GetSymbol();
    lineNumber = frame.GetLineEntry().GetLine();
    CallSites sites = callsInLine(session.debuggee(), frame);
    for (CallSites::Call call : sites.calls)
      unreached[call.address] = call.isJump;
    watchCalls(sites, true);
  }

  Outcome run() {
    bool isAsync = target.GetDebugger().GetAsync();
    std::string report;
    try {
      if (isAsync)
        addStopHook();
      report = runCommand(target, commandFor(leavesByJump ? Move::Continue : Move::Next), frame);
      for (std::optional<Move> move; !isAsync && (move = nextMove());)
        report = runCommand(target, commandFor(*move), thread.GetFrameAtIndex(0));
    } catch (const Error &) {
      end();
      throw;
    }
    return {isAsync ? "" : finish() + report, isAsync};
  }

  /// LLDB runs no stop hook after an exit or an interrupt.
  bool endsUnannounced() {
    lldb::SBProcess process = target.GetProcess();
    if (isOver || !isInItsProcess())
      return true;
    lldb::StateType state = process.GetState();
    if (state != lldb::eStateStopped)
      return state != lldb::eStateRunning && state != lldb::eStateStepping;
    // The process also counts as stopped while callbacks run, when its threads must be left alone.
    auto now = std::chrono::steady_clock::now();
    if (uint32_t stop = process.GetStopID(); std::exchange(seenStop, stop) != stop)
      seenAt = now;
    if (now - seenAt < 200ms)
      return false;
    for (uint32_t index = 0; index < process.GetNumThreads(); ++index)
      if (process.GetThreadAtIndex(index).GetStopReason() == lldb::eStopReasonSignal)
        return true;
    return false;
  }

private:
  bool isWanted() override { return isInItsProcess(); }

  bool isWithinItsOwnStep() const override { return !chosen.empty() && !hasArrived; }

  void abandon(const std::string &why) override {
    problem = why;
    hasChosen = true;
  }

  std::optional<Move> nextMove() {
    if (hasArrived || thread.GetStopReason() != lldb::eStopReasonPlanComplete)
      return std::nullopt;
    bool wasInCallee = std::exchange(hasStrayed, isInCallee());
    if (hasStrayed)
      return Move::Out;
    uint32_t line = thread.GetFrameAtIndex(0).GetLineEntry().GetLine();
    if (wasInCallee && (line == lineNumber || line == 0))
      return Move::Next;
    if (!isCallAhead())
      return std::nullopt;
    return isRunningToJump ? Move::Continue : Move::Next;
  }

  /// Swift's LLDB takes any frame on the stack for older than an async function's. So if `next`
  /// gets into a callee, as by stepping off a breakpoint on the call, it believes that it has
  /// returned.
  bool isInCallee() {
    constexpr uint32_t mostThunks = 8;
    Address innermost = registerOf(thread, abi::stackPointer);
    for (uint32_t index = 1; innermost < lineStack && index <= mostThunks; ++index) {
      lldb::SBFrame caller = thread.GetFrameAtIndex(index);
      Address stack = caller.GetSP();
      if (stack <= innermost || stack > lineStack || caller.GetSymbol() != lineFunction)
        continue;
      // A function that is only awaiting has a frame too, but no return address.
      if (Session(target).debuggee().memory.tryRead<Address>(stack - wordSize) == caller.GetPC())
        return true;
    }
    return false;
  }

  /// A line's code may be split, by an optimiser or by arguments on lines of their own. If `next`
  /// has ended where one of its calls is sure to follow, the line is not over.
  bool isCallAhead() {
    if (hasChosen || thread.GetFrameAtIndex(0).GetCFA() != lineFrame)
      return false;
    Address pc = registerOf(thread, abi::programCounter);
    auto call = unreached.upper_bound(pc);
    if (call == unreached.end())
      return false;
    Session session(target);
    if (llvm::any_of(instructionsIn(target, session.debuggee().program, {pc, call->first}),
                     std::mem_fn(&Instruction::mayLeave)))
      return false;
    // Swift's LLDB loses its way when it steps through an optimised async function.
    isRunningToJump = call->second;
    return true;
  }

  Outcome onEvent() override {
    if (std::optional<Move> move = nextMove()) {
      switch (*move) {
      case Move::Next: thread.StepOver(); break;
      case Move::Out: thread.StepOut(); break;
      case Move::Continue: target.GetProcess().Continue();
      }
      return {.hasResumed = true};
    }
    if (hook != 0)
      runCommand(target, format("target stop-hook disable {0}", hook));
    return {finish()};
  }

  /// A hook cannot delete itself, since LLDB is going through the list. The next step does that.
  void addStopHook() {
    static constexpr llvm::StringLiteral heading = "Hook: ";
    llvm::SmallVector<llvm::StringRef> hooks;
    std::string listed = runCommand(target, "target stop-hook list");
    llvm::StringRef(listed).split(hooks, heading);
    for (llvm::StringRef old : hooks)
      if (old.contains(format("{0} event", eventWord)))
        runCommand(target, "target stop-hook delete " + old.take_while(llvm::isDigit).str());
    std::string added = runCommand(target, format("target stop-hook add -o '{0}'", eventCommand()));
    llvm::StringRef(added).split('#').second.take_while(llvm::isDigit).getAsInteger(10, hook);
  }

  /// In the line itself, the calls of a deeper run of the same function do not count.
  void watchCalls(const CallSites &sites, bool areInLine) {
    auto counts = [=, this](lldb::SBThread &hit) {
      return !hasChosen && (!areInLine || hit.GetFrameAtIndex(0).GetCFA() == lineFrame ||
                            registerOf(hit, abi::stackPointer) >= lineStack);
    };
    for (Address body : sites.inlinedBodies)
      if (body != start)
        stopAt(body, counts);
    for (CallSites::Call call : sites.calls) {
      if (call.address == start && areInLine)
        atCall(call, false);
      else
        trap(call.address, [=, this](lldb::SBThread &hit) {
          if (counts(hit))
            atCall(call, true);
          return isRunningToJump && call.isJump && chosen.empty();
        }).SetThreadID(thread.GetThreadID());
    }
  }

  void atCall(CallSites::Call call, bool isStepping) {
    unreached.erase(call.address);
    Session session(target);
    Callee callee = calleeOf(session.debuggee(), thread.GetFrameAtIndex(0));
    if (callee.wrapper && entered.insert(*callee.wrapper).second)
      watchCalls(callsInFunction(session.debuggee(), *callee.wrapper), false);
    if (!callee.body)
      return;
    hasChosen = true;
    chosen = callee.body->describe();
    for (const Copy &copy : callee.body->copies)
      if (!copy.hops.empty())
        stopAfterHop(copy);
      else
        stopAt(copy.stop, [](lldb::SBThread &) { return true; });
    // `next` would take the far side of a jump for the end of the line.
    if (call.isJump && isStepping) {
      dropNext();
      // Its own breakpoint on this jump outlives it, and would ask for a stop.
      if (isOnlyThreadAtTrap())
        target.GetProcess().Continue();
    }
    leavesByJump = call.isJump;
  }

  lldb::SBBreakpoint stopAt(Address address, const Handler &counts) {
    lldb::SBBreakpoint stop = trap(address, [=, this](lldb::SBThread &hit) {
      bool stops = counts(hit);
      if (stops) {
        hasArrived = true;
        stopsFor(hit);
      }
      return stops;
    });
    // LLDB names a one-shot breakpoint as such, and does not remark that it has been deleted.
    stop.SetOneShot(true);
    stop.SetThreadID(thread.GetThreadID());
    return stop;
  }

  /// The call may go on in another thread, where its async context identifies it.
  void stopAfterHop(const Copy &copy) {
    for (Address hop : copy.hops)
      trap(hop, [this](lldb::SBThread &hit) {
        if (!asyncContext)
          asyncContext = registerOf(hit, abi::swiftAsyncContext);
        return false;
      }).SetThreadID(thread.GetThreadID());
    auto isSameCall = [this](lldb::SBThread &hit) {
      return asyncContext == registerOf(hit, abi::swiftAsyncContext);
    };
    if (copy.functionStart == copy.stop) {
      stopAt(copy.stop, isSameCall).SetThreadID(LLDB_INVALID_THREAD_ID);
      return;
    }
    trap(copy.functionStart, [=, this](lldb::SBThread &hit) {
      if (isSameCall(hit))
        stopAt(copy.stop, [](lldb::SBThread &) { return true; }).SetThreadID(hit.GetThreadID());
      return false;
    });
  }

  /// Otherwise a later `continue` would stop where that `next` was going. This fails if it is over.
  void dropNext() {
    attempt([&] { return runCommand(target, "thread plan discard 1", thread.GetFrameAtIndex(0)); });
  }

  std::string finish() {
    bool isNextDone = thread.GetStopReason() == lldb::eStopReasonPlanComplete;
    end();
    isOver = true;
    if (hasArrived) {
      dropNext();
      return "";
    }
    if (!problem.empty())
      return format("The closure that this line calls could not be followed: {0}\n", problem);
    if (!chosen.empty())
      return format("The step ended before it reached {0}.\n", chosen);
    if (isRunningToJump && unreached.empty())
      return "The line itself called no closure.\n";
    return isNextDone ? "The line itself called no closure, so this is where `next` ends.\n" : "";
  }

  lldb::SBFrame frame;
  lldb::SBThread thread;
  Address start = 0;
  Address lineStack = 0;
  Address lineFrame = 0;
  lldb::SBSymbol lineFunction;
  uint32_t lineNumber = 0;
  bool hasStrayed = false;
  /// The calls of the line that are still to come, and whether each is a jump.
  std::map<Address, bool> unreached;
  bool isRunningToJump = false;
  std::set<Address> entered;
  std::optional<Address> asyncContext;
  std::string chosen;
  std::string problem;
  bool hasChosen = false;
  bool leavesByJump = false;
  bool hasArrived = false;
  std::atomic<bool> isOver = false;
  uint32_t hook = 0;
  uint32_t seenStop = 0;
  std::chrono::steady_clock::time_point seenAt;
};

/// Ends the asynchronous steps that no hook will. It polls, because a second listener for a
/// process's events makes an older LLDB run each breakpoint's actions on the wrong thread.
class Reaper {
public:
  Reaper() = default;
  Reaper(const Reaper &) = delete;
  Reaper &operator=(const Reaper &) = delete;

  ~Reaper() {
    isExiting = true;
    if (worker.joinable())
      worker.join();
  }

  void watch(std::shared_ptr<Step> step) {
    std::scoped_lock held(guard);
    steps.push_back(std::move(step));
    if (std::exchange(isWorking, true))
      return;
    if (worker.joinable())
      worker.join();
    worker = std::thread([this] { work(); });
  }

private:
  void work() {
    for (size_t turn = 0; !isExiting; ++turn) {
      std::this_thread::sleep_for(10ms);
      std::unique_lock held(guard);
      isWorking = !steps.empty();
      if (!isWorking)
        return;
      std::shared_ptr<Step> step = steps[turn % steps.size()];
      held.unlock();
      if (isExiting || !step->endsUnannounced())
        continue;
      step->end();
      held.lock();
      std::erase(steps, step);
    }
  }

  std::mutex guard;
  std::vector<std::shared_ptr<Step>> steps;
  bool isWorking = false;
  std::atomic<bool> isExiting = false;
  std::thread worker;
};

} // namespace

Outcome stepIntoClosure(const lldb::SBTarget &target, const lldb::SBFrame &frame) {
  auto step = Errand::start<Step>(target, frame);
  Outcome outcome = step->run();
  static Reaper reaper;
  if (outcome.hasResumed)
    reaper.watch(step);
  return outcome;
}

} // namespace closure::control
