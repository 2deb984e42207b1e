#include "host/dead_captures.h"

#include "cxx/dies.h"
#include "debuginfo/die.h"
#include "heap/glibc.h"
#include "host/lldb_frame.h"
#include "host/roots.h"
#include "host/unowned_objects.h"

#include <lldb/API/SBThread.h>
#include <llvm/ADT/Sequence.h>

namespace closure {
namespace {

using heap::Fate;

/// The function that a lambda was written in, if what it captures by this name is a local of that.
Die homeOf(const Closure &closure, llvm::StringRef capture) {
  const auto *lambda = dynamic_cast<cxx::TypeRef>(closure.type);
  Die home = lambda && lambda->kind == cxx::Kind::Lambda ? cxx::enclosingFunction(*lambda) : Die();
  // A local of the class that is returned may have been built in a caller's frame.
  auto mayBeResult = [&](Die variable) {
    Die type = cxx::unqualified(typeOf(variable));
    return cxx::isClass(type) && type == cxx::unqualified(typeOf(home));
  };
  size_t locals = 0;
  size_t references = 0;
  if (home)
    cxx::forEachVariable(home, [&](Die variable) {
      if (nameOf(variable) == capture)
        ++(cxx::isAlias(variable) || mayBeResult(variable) ? references : locals);
    });
  return locals > 0 && references == 0 && capture != "this" ? home : Die();
}

bool hasInlined(Die code, Die function, unsigned depth = 0) {
  constexpr unsigned maxDepth = 256;
  return depth == maxDepth || llvm::any_of(code.children(), [&](Die child) {
           bool isCall = child.getTag() == llvm::dwarf::DW_TAG_inlined_subroutine;
           return (isCall && nameOf(child) == nameOf(function)) ||
                  ((isCall || child.getTag() == llvm::dwarf::DW_TAG_lexical_block) &&
                   hasInlined(child, function, depth + 1));
         });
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
  /// `mustBeHost` is for one that may hold another function's local: an object that starts there,
  /// or anything with room for a fiber's stack.
  std::optional<bool> hasVariableAt(size_t index, Address address, bool mustBeHost) {
    constexpr uint64_t smallestStack = 2048;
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
        if (start && slot.type && address >= *start &&
            address - *start < slot.type->extent().size &&
            (!mustBeHost || slot.type->extent().size >= smallestStack ||
             (address == *start && type && type->kind == cxx::Kind::Class)))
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

  /// Whether this is the stack that the thread began on, and all of its mapping is that. Nothing
  /// tells where a fiber's ends, and the heap or a suspended one's may lie on either side.
  bool isThreadsOwn(Address stackPointer) {
    AddressRange mapping = debuggee.uncached.mappingOfStack(stackPointer);
    auto first = debuggee.memory.tryRead<std::array<uint64_t, 2>>(mapping.begin);
    if (frames.empty() || !mapping.contains(frames.back().GetSP()) || isFiber() ||
        (first &&
         heap::startsAllocatorMemory(mapping.begin, (*first)[0], (*first)[1], mapping.size())))
      return false;
    llvm::StringRef outermost = frames.back().GetFunctionName();
    return frames.size() == Roots::maxFrames || isInSystemLibrary(frames.size() - 1) ||
           outermost == "_start" || outermost == "main" || outermost.contains("clone");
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

  /// Optimised code mixes an inlined function's instructions with its caller's, so a backtrace
  /// without it does not show that it has returned.
  bool mayRunInlined(size_t index, Die function) {
    LldbFrame frame(frames[index]);
    Die code = isInSystemLibrary(index) ? Die() : Scope(debuggee.program, frame).machineFunction;
    return code && hasInlined(code, function);
  }

private:
  /// By return addresses, since LLDB may drop a fiber's last frame or go on into its creator's.
  bool isFiber() {
    return llvm::any_of(frames, [&](lldb::SBFrame &frame) {
      return attempt([&] {
               Address caller = debuggee.memory.word(frame.GetCFA() - wordSize);
               return abi::endsFiber(debuggee.program.constantsAt(caller));
             }) == true;
    });
  }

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
  Die home = homeOf(closure, capture);
  return home && !stack.mayBeRunning(home) && !stack.mayRunInlined(frame, home) &&
         stack.hasVariableAt(frame, address, true) != true;
}

} // namespace

Fate Fates::operator()(Address address, const Closure &closure, llvm::StringRef capture) {
  if (std::optional<Address> stackPointer = debuggee.uncached.stackPointerFor(address);
      stackPointer && cached(ownStacks, *stackPointer, [&] {
        return Stack(debuggee, *stackPointer).isThreadsOwn(*stackPointer);
      }))
    return attempt([&] {
             return hasReturned(debuggee, address, *stackPointer, closure, capture);
           }) == true
               ? Fate::FrameReturned
               : Fate::Alive;
  if (debuggee.program.imageAt(address))
    return Fate::Alive;
  if (heap::looksFreed(debuggee.memory, address))
    return Fate::Freed;
  if (attempt([&] { return isInUnownedObject(debuggee, address); }) == true) {
    if (!isReleasing)
      isReleasing = mayBeReleasing(debuggee.process);
    return *isReleasing ? Fate::Dying : Fate::Freed;
  }
  return llvm::any_of(debuggee.endedStacks(),
                      [&](AddressRange stack) { return stack.contains(address); })
             ? Fate::ThreadEnded
             : Fate::Alive;
}

void Fates::mark(Value &value) {
  for (Value &child : value.children)
    mark(child);
  if (value.closure)
    heap::markDeadCaptures(value, *this);
}

} // namespace closure
