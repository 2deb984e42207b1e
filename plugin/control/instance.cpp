// A breakpoint has one callback, which `breakpoint command add` would replace. So the user's
// breakpoint has none, and is kept shut, while hidden ones decide when to open it:
//
//   gate   where a call still has the context in a register. It admits the calling thread.
//   door   at the user's location, and asked before it. It lets only an admitted thread stop.
//
// A call of another closure meets only the gate, and so costs one trap.
#include "control/instance.h"

#include "control/lifetime.h"
#include "cxx/calls.h"
#include "host/lldb_frame.h"

#include <lldb/API/SBBreakpointLocation.h>

#include <set>

namespace closure::control {
namespace {

/// A thread that does not exist. Zero would mean any thread.
constexpr lldb::tid_t nobody = INT32_MAX;

class Instance final : public Errand {
public:
  Instance(Session &session, const Body &body, bool mayTrapFree)
      : Errand(session.target), debuggee(session.sharedDebuggee()), memory(debuggee->uncached),
        body(body), context(*body.closure.context), mayTrapFree(mayTrapFree) {}

  void begin() {
    body.copies.resize(1);
    breakpoint = breakIn(target, body);
    location = breakpoint.FindLocationByAddress(body.copies[0].stop);
    location.SetEnabled(false);
    try {
      setTraps();
    } catch (const std::exception &) {
      target.BreakpointDelete(breakpoint.GetID());
      throw;
    }
  }

  lldb::SBBreakpoint breakpoint;
  std::string caveats;

private:
  void setTraps() {
    chooseGate();
    const Copy &copy = body.copies[0];
    if (gate != copy.stop)
      trap(gate, [this](lldb::SBThread &thread) { return atGate(thread); });
    if (!copy.hops.empty())
      followHop(copy);
    else if (copy.functionStart != gate && copy.functionStart != copy.stop && isSwift())
      // Swift can call a body without its forwarder, and so without passing the gate.
      latch = trap(copy.functionStart, [this](lldb::SBThread &) { return shutIfIdle(); });
    door = trap(copy.stop, [this](lldb::SBThread &thread) { return atDoor(thread); });

    Guard kind = guard(*this, *debuggee, {context.address, context, mayTrapFree},
                       [this](const std::string &how) { abandon("its closure " + how); });
    caveats = caveatOf(kind);
    // Such a place can be given another closure without being freed.
    if (context.storage == Storage::Inline || kind == Guard::Frame || kind == Guard::None ||
        (!isSwift() && body.closure.thunks == 0 && !context.refCounts))
      bytes = readCaptures();
    shut();
  }

  bool isSwift() const { return body.closure.language == "swift"; }
  bool isWanted() override { return breakpoint.IsValid(); }

  void abandon(const std::string &why) override {
    if (!end())
      return;
    location.SetThreadID(LLDB_INVALID_THREAD_ID);
    breakpoint.SetEnabled(true);
    location.SetEnabled(true);
    breakpoint.SetEnabled(false);
    say(format("Breakpoint {0} is now disabled: {1}. Enabled again, it stops for every {2}",
               breakpoint.GetID(), why, body.describe()));
  }

  /// A callable that a wrapper owns is only ever called through that wrapper's invoker. One that
  /// lives elsewhere may be called by any route.
  void chooseGate() {
    const Copy &copy = body.copies[0];
    bool isOwned = context.storage == Storage::Inline || context.storage == Storage::Heap;
    if (isSwift() || (body.closure.thunks > 0 && (isOwned || copy.isInlined)))
      gate = body.entry;
    else
      gate = copy.isInlined ? copy.stop : copy.functionStart;
    isGateInlined = !isSwift() && copy.isInlined && body.closure.thunks == 0;
    mayReturnInMemory = isSwift() || cxx::mayReturnInMemory(debuggee->cxx, gate);
  }

  /// The same async context identifies the call on both sides of the hop.
  void followHop(const Copy &copy) {
    for (Address hop : copy.hops)
      trap(hop, [this](lldb::SBThread &thread) {
        if (admitted.erase(thread.GetThreadID()))
          hopping.insert(registerOf(thread, abi::swiftAsyncContext));
        return shutIfIdle();
      });
    trap(copy.functionStart, [this](lldb::SBThread &thread) {
      if (!hopping.erase(registerOf(thread, abi::swiftAsyncContext)))
        return shutIfIdle();
      admit(thread);
      return false;
    });
  }

  /// Rules out nearly every other closure without decoding it. An invoker's argument is the
  /// callable, a little in front of it, or a pointer to it.
  bool mayBeCalled(lldb::SBThread &thread) {
    constexpr uint64_t largestHeader = 64;
    LldbFrame frame(thread.GetFrameAtIndex(0));
    for (Register reg : {abi::firstArgument, abi::secondArgument}) {
      // The second has the callable only if the first is taken by the address for a large result.
      if (reg == abi::secondArgument && !mayReturnInMemory)
        break;
      Address argument = frame.word(reg);
      if (context.address - argument <= largestHeader)
        return true;
      if (body.closure.thunks > 0 && context.storage != Storage::Inline &&
          argument >= leastValidPointer && memory.tryRead<Address>(argument) == context.address)
        return true;
    }
    return false;
  }

  /// Empty if it cannot be told.
  std::optional<Address> contextCalled(lldb::SBThread &thread) {
    if (isSwift())
      return registerOf(thread, abi::swiftContext);
    if (!isGateInlined && body.closure.thunks <= 1 && !mayBeCalled(thread))
      return 0;
    Session session(target, Session::User::Formatter);
    Debuggee &now = session.debuggee();
    LldbFrame frame(thread.GetFrameAtIndex(0));
    std::optional<Slot> slot = attempt([&] {
                                 if (!isGateInlined)
                                   return now.languages.ask([&](Language &language) {
                                     return language.called(frame, gate);
                                   });
                                 Scope scope(now.program, frame);
                                 SourceLanguage *language = now.languages.readerOf(scope.function);
                                 return language ? language->current(scope) : std::nullopt;
                               }).value_or(std::nullopt);
    Reader reader(now.memory, {});
    std::optional<Closure> called = slot ? reader.open(*slot).value.closure : std::nullopt;
    if (!called || called->contextIsUnknown)
      return std::nullopt;
    return called->context ? called->context->address : 0;
  }

  /// A header's counts and flags change by themselves.
  std::string readCaptures() {
    uint64_t header = isSwift() || body.closure.language == "block" ? 2 * wordSize : 0;
    constexpr uint64_t most = 4096;
    uint64_t size = std::clamp(context.size.value_or(0), header, most) - header;
    return memory.bytes(context.address + header, size);
  }

  bool isCalled(lldb::SBThread &thread) {
    std::optional<Address> called = contextCalled(thread);
    if (!called)
      say(format("Breakpoint {0}: the optimiser has left no way to tell which closure this call is "
                 "of, so it may be another.",
                 breakpoint.GetID()));
    if (called != context.address || !bytes)
      return called.value_or(context.address) == context.address;
    bool mayHaveChangedItself = std::exchange(hasRun, true) && body.closure.language == "c++";
    if (std::string now = readCaptures(); std::exchange(*bytes, now) != now) {
      if (!mayHaveChangedItself) {
        abandon("another closure has taken its place at " + hex(context.address));
        return false;
      }
      say(format(
          "Breakpoint {0}: the captures at {1} have changed. Either this closure is mutable, "
          "or another has taken its place.",
          breakpoint.GetID(), hex(context.address)));
    }
    return true;
  }

  /// The location's thread, which the door sets, hides the one that the user gave the breakpoint.
  bool isOnChosenThread(lldb::SBThread &thread) {
    const char *name = breakpoint.GetThreadName();
    return llvm::is_contained({lldb::tid_t{LLDB_INVALID_THREAD_ID}, thread.GetThreadID()},
                              breakpoint.GetThreadID()) &&
           llvm::is_contained({UINT32_MAX, thread.GetIndexID()}, breakpoint.GetThreadIndex()) &&
           (!name || llvm::StringRef(name) == thread.GetName());
  }

  bool atGate(lldb::SBThread &thread) {
    if (isCalled(thread) && breakpoint.IsEnabled()) {
      admit(thread);
      return false;
    }
    admitted.erase(thread.GetThreadID());
    return shutIfIdle();
  }

  void admit(lldb::SBThread &thread) {
    admitted.insert(thread.GetThreadID());
    isOpen = true;
    latch.SetEnabled(true);
    // Of two breakpoints at one address, LLDB asks first the one that was enabled first.
    if (!door.IsEnabled()) {
      door.SetEnabled(true);
      location.SetEnabled(false);
    }
    // Enabling a location of a disabled breakpoint would plant a trap that nothing removes.
    location.SetEnabled(breakpoint.IsEnabled());
  }

  bool atDoor(lldb::SBThread &thread) {
    bool isGate = gate == body.copies[0].stop;
    bool stops = isGate ? isCalled(thread) : admitted.erase(thread.GetThreadID()) > 0;
    if (hasEnded())
      return false;
    stops = stops && isOnChosenThread(thread);
    if (std::exchange(chosen, stops ? thread.GetThreadID() : nobody) != chosen)
      location.SetThreadID(chosen);
    if (stops)
      stopsFor(thread);
    // Out of the way, so that the stop names only the user's breakpoint.
    if (stops && admitted.empty() && !isDoorFixed() && isOnlyThreadAtTrap())
      door.SetEnabled(false);
    return false;
  }

  /// With nothing in front of it to open it, the door must stay.
  bool isDoorFixed() const {
    const Copy &copy = body.copies[0];
    return gate == copy.stop || (isSwift() && copy.functionStart == copy.stop);
  }

  bool shutIfIdle() {
    if (isOpen && admitted.empty() && !hasEnded() && isOnlyThreadAtTrap())
      shut();
    return false;
  }

  void shut() {
    isOpen = false;
    const Copy &copy = body.copies[0];
    location.SetThreadID(chosen = nobody);
    // What is enabled during a stop at its own address takes no part in that stop.
    bool staysEnabled =
        gate == copy.stop || (!copy.hops.empty() && copy.functionStart == copy.stop);
    door.SetEnabled(staysEnabled);
    if (!staysEnabled || breakpoint.IsEnabled())
      location.SetEnabled(staysEnabled);
    latch.SetEnabled(false);
  }

  std::shared_ptr<Debuggee> debuggee;
  /// A copy, since a trap is handled outside any session.
  ProcessMemory memory;
  Body body;
  Object context;
  bool mayTrapFree;
  Address gate = 0;
  bool isGateInlined = false;
  bool mayReturnInMemory = true;
  lldb::SBBreakpoint door;
  lldb::SBBreakpoint latch;
  lldb::SBBreakpointLocation location;
  bool isOpen = false;
  lldb::tid_t chosen = nobody;
  std::set<lldb::tid_t> admitted;
  std::set<Address> hopping;
  std::optional<std::string> bytes;
  bool hasRun = false;
};

} // namespace

InstanceBreakpoint breakInInstance(Session &session, const Body &body, bool mayTrapFree) {
  const Closure &closure = body.closure;
  if (closure.contextIsUnknown)
    fail("its context is not known here, so it cannot be told from others. Name a variable that "
         "holds the closure, or leave out --instance");
  if (!closure.context)
    fail("it captures nothing, so every closure with this body is the same. Leave out --instance");
  if (closure.context->state == State::Freed)
    fail("its context has been freed, so this closure is dangling. Leave out --instance");
  auto instance = Errand::start<Instance>(session, body, mayTrapFree);
  return {instance->breakpoint, instance->caveats};
}

} // namespace closure::control
