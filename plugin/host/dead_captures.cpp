#include "host/dead_captures.h"

#include "cxx/dies.h"
#include "debuginfo/die.h"
#include "heap/glibc.h"
#include "host/lldb_frame.h"
#include "host/roots.h"

#include <lldb/API/SBThread.h>
#include <llvm/ADT/Sequence.h>

namespace closure {
namespace {

using heap::Fate;

/// The function that a lambda was written in, if what it captures by this name is a local of that.
Die homeOf(Debuggee &debuggee, const Closure &closure, llvm::StringRef capture) {
  Image *image =
      closure.function.address ? debuggee.program.imageAt(*closure.function.address) : nullptr;
  Die lambda = image ? cxx::parentOf(image->functionAt(*closure.function.address)) : Die();
  if (!lambda || !cxx::isLambda(lambda))
    return {};
  Die home = cxx::enclosingFunction(*debuggee.cxx.type(*image, lambda));
  size_t locals = 0;
  size_t references = 0;
  if (home)
    cxx::forEachVariable(home, [&](Die variable) {
      if (nameOf(variable) == capture)
        ++(cxx::isAlias(variable) ? references : locals);
    });
  return locals > 0 && references == 0 && capture != "this" ? home : Die();
}

/// The frames of the thread whose stack an address lies in.
class Stack {
public:
  Stack(Debuggee &debuggee, Address stackPointer) : debuggee(debuggee) {
    for (uint32_t index = 0; index < debuggee.process.GetNumThreads() && frames.empty(); ++index)
      if (lldb::SBThread thread = debuggee.process.GetThreadAtIndex(index);
          thread.GetFrameAtIndex(0).GetSP() == stackPointer)
        frames = framesOf(thread);
  }

  /// The innermost frame that could hold it.
  size_t frameAt(Address address) {
    return llvm::find_if(frames, [&](lldb::SBFrame &frame) { return frame.GetCFA() > address; }) -
           frames.begin();
  }

  /// LLDB may give up unwinding within a library, and then knows nothing of the frames beyond.
  bool hasFrame(size_t index) const { return index < frames.size(); }

  /// Whether a variable of that frame lies at the address. Nothing if its variables are not known.
  std::optional<bool> hasVariableAt(size_t index, Address address, bool mustBeObject) {
    for (size_t each = index;
         each < frames.size() && frames[each].GetCFA() == frames[index].GetCFA(); ++each) {
      LldbFrame frame(frames[each]);
      if (isInSystemLibrary(each))
        return std::nullopt;
      Scope scope(debuggee.program, frame);
      if (!scope.function)
        return std::nullopt;
      for (const Slot &slot : debuggee.languages.variables(scope)) {
        const auto *type = dynamic_cast<cxx::TypeRef>(slot.type);
        std::optional<Address> start = slot.place.address();
        if (start && slot.type &&
            (mustBeObject ? address == *start && type && type->kind == cxx::Kind::Class
                          : address - *start < slot.type->extent().size))
          return true;
      }
    }
    return false;
  }

  /// The C library's frames hold no variable of the program's.
  bool isCalledLibrary(size_t index) {
    return index < frames.size() && isInSystemLibrary(index) &&
           llvm::any_of(
               llvm::seq(index, frames.size() - 1),
               [&](size_t outer) { return !isInSystemLibrary(outer); });
  }

  /// False only if the whole stack is known, and the function is nowhere in it.
  bool mayBeRunning(Die function) {
    if (frames.empty() || frames.size() == Roots::maxFrames)
      return true;
    return llvm::any_of(llvm::seq(frames.size()), [&](size_t index) {
      LldbFrame frame(frames[index]);
      Die running = isInSystemLibrary(index) ? Die() : Scope(debuggee.program, frame).function;
      return running && nameOf(running) == nameOf(function);
    });
  }

private:
  bool isInSystemLibrary(size_t index) {
    Image *image = debuggee.program.imageAt(frames[index].GetPC());
    return image && isSystemLibrary(*image);
  }

  Debuggee &debuggee;
  std::vector<lldb::SBFrame> frames;
};

bool hasReturned(Debuggee &debuggee, Address address, Address stackPointer, const Closure &closure,
                 llvm::StringRef capture) {
  if (address < stackPointer - abi::redZone)
    return true;
  // Later calls have reused the memory, unless the variable is still in its own frame.
  Stack stack(debuggee, stackPointer);
  size_t frame = stack.frameAt(address);
  if (!stack.hasFrame(frame))
    return false;
  if (stack.isCalledLibrary(frame) ||
      (address < stackPointer && stack.hasVariableAt(0, address, false) == false))
    return true;
  // A local that was returned by value was in the caller's frame all along.
  Die home = homeOf(debuggee, closure, capture);
  return home && !stack.mayBeRunning(home) && stack.hasVariableAt(frame, address, true) != true;
}

} // namespace

Fate fateOf(Debuggee &debuggee, Address address, const Closure &closure, llvm::StringRef capture) {
  if (std::optional<Address> stackPointer = debuggee.uncached.stackPointerFor(address))
    return attempt([&] {
             return hasReturned(debuggee, address, *stackPointer, closure, capture);
           }) == true
               ? Fate::FrameReturned
               : Fate::Alive;
  if (debuggee.program.imageAt(address))
    return Fate::Alive;
  return heap::looksFreed(debuggee.memory, address) ? Fate::Freed : Fate::Alive;
}

void markDeadCaptures(Debuggee &debuggee, Value &value) {
  for (Value &child : value.children)
    markDeadCaptures(debuggee, child);
  if (value.closure)
    heap::markDeadCaptures(value,
                           [&](Address address, const Closure &closure, llvm::StringRef capture) {
                             return fateOf(debuggee, address, closure, capture);
                           });
}

} // namespace closure
