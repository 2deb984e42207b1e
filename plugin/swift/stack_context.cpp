#include "swift/stack_context.h"

#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

bool isWitnessTable(Runtime &runtime, Address address) {
  // A table starts with its conformance's descriptor, and that with the protocol's.
  Descriptors &descriptors = runtime.descriptors;
  return attempt([&] {
           return descriptors.at(descriptors.indirectable(runtime.memory.word(address))).kind();
         }) == ContextKind::Protocol;
}

/// The metadata of every generic parameter comes first, then their witness tables.
void readBindings(Runtime &runtime, const Code &code, Address context, Captures &captures) {
  auto next = [&] {
    return runtime.memory.word(context + headerSize + (captures.bindingWords * wordSize));
  };
  std::vector<GenericParameter> parameters = genericParametersOf(code);
  for (const GenericParameter &parameter : parameters) {
    bind(captures.bindings, parameter.depth, parameter.index, typeOfMetadata(runtime, next()));
    ++captures.bindingWords;
  }
  constexpr uint64_t maxBindings = 256;
  while (!parameters.empty() && captures.bindingWords < maxBindings &&
         isWitnessTable(runtime, next()))
    ++captures.bindingWords;
}

/// Whether the slot holds the address of the value, and not a copy. Throws if it may be either.
bool isByAddress(Runtime &runtime, const Declaration &capture, const Code &code, bool mayBeOnHeap) {
  constexpr const char *either = "the compiler may have copied it or kept its address";
  if (!capture.isConstant) {
    if (code.hasCopiedVariable)
      fail(either);
    return true;
  }
  // What counts is the type as the generic code sees it, without its arguments.
  const Layout *layout = capture.isGeneric
                             ? declarationOf(runtime, capture.die, {}).type->knownLayout()
                             : &capture.type->layout();
  uint64_t words = layout ? llvm::divideCeil(layout->size, wordSize) : 0;
  bool byAddress = !layout || layout->isAddressOnly || words > abi::swiftMaxRegisters;
  if (byAddress ? mayBeOnHeap : words + layout->narrowFloats > abi::swiftMaxRegisters + 1)
    fail(either);
  return byAddress;
}

void readSlots(Runtime &runtime, const Code &code, Captures &captures) {
  Address context = captures.context->address;
  bool mayBeOnHeap =
      !runtime.memory.isOnStack(context) &&
      attempt([&] { return readObject(runtime, context).object.state; }) == State::Live;
  Layout whole{headerSize + (captures.bindingWords * wordSize), wordSize};
  std::string lost;
  for (const Declaration &capture : declaredCaptures(runtime, code, captures.bindings)) {
    Slot slot =
        asCapture({.type = capture.type,
                   .mode = capture.isConstant ? std::nullopt : std::optional(Mode::Reference),
                   .unavailable = lost},
                  capture);
    try {
      if (lost.empty()) {
        TypeRef stored = isByAddress(runtime, capture, code, mayBeOnHeap)
                             ? addressType(runtime, capture.type)
                             : capture.type;
        slot.type = stored;
        slot.place = Place::at(context + whole.append(stored->layout()));
      }
    } catch (const Error &error) {
      slot.unavailable = error.what();
      lost = "it follows a value whose size is not known";
    }
    captures.slots.push_back(std::move(slot));
  }
  if (!lost.empty())
    return;
  // DWARF leaves out some large captures, and each slot after one would then be misplaced.
  if (abi::lastContextOffset(runtime.program.codeOf(code.entry)) >= whole.size)
    fail("it holds more than the debug information lists");
  captures.context->size = whole.size;
}

} // namespace

std::optional<Captures> readStackContext(Runtime &runtime, const Code &code, Address context) {
  bool isDeclared = code.body && code.type() && !code.isAutoclosure() && !code.isOptimised &&
                    !code.hasRewrittenParameters;
  bool isOnStack = runtime.memory.isOnStack(context);
  if (isDeclared) {
    std::vector<Declaration> declared = declaredCaptures(runtime, code, {});
    if (declared.size() == 1 && declared[0].isConstant && declared[0].type->isSingleReference() &&
        (!isOnStack || abi::lastContextOffset(runtime.program.codeOf(code.entry)) < headerSize))
      return std::nullopt;
  } else if (!isOnStack &&
             attempt([&] { return readObject(runtime, context).metadata->isClass(); }) == true) {
    return std::nullopt;
  }

  Captures captures{Object{.address = context, .kind = "context", .storage = Storage::Stack}};
  try {
    if (!isDeclared)
      fail(code.isAutoclosure()
               ? "the compiler describes the captures of an autoclosure only if it escapes"
               : "only the debug information of an unoptimised build describes it");
    readBindings(runtime, code, context, captures);
    readSlots(runtime, code, captures);
  } catch (const Error &error) {
    captures.bindingWords = 0;
    captures.slots.clear();
    captures.notes.push_back(
        format("the context of this non-escaping closure cannot be read: {0}", error.what()));
  }
  captures.explain = [context, size = captures.context->size](Sketch &sketch) {
    sketch.region("context on the stack", context, size.value_or(headerSize));
    sketch.part(Place::at(context), headerSize, "header", "never initialised");
  };
  return captures;
}

} // namespace closure::swift
