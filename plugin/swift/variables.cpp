#include "swift/variables.h"

#include "debuginfo/die.h"
#include "swift/functions.h"
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

/// The variables of an async function are in its async context, which was in a register at entry.
void addAsyncContext(Runtime &runtime, const Scope &scope, LocationContext &context) {
  Address cfa = scope.frame->canonicalFrameAddress();
  // Swift's LLDB gives an async function's context in place of its frame address.
  bool isFrameAddress = !runtime.memory.isOnStack(cfa);
  llvm::StringRef symbol = linkageNameOf(scope.machineFunction).split('.').first;
  context.entryValueIsLoaded =
      isFrameAddress && Demangler::isMangled(symbol) &&
      runtime.demangler.symbol(symbol).child("AsyncAwaitResumePartialFunction");
  context.entryValue = [&scope, &runtime, cfa, isFrameAddress](Register reg) {
    std::optional<Address> value;
    std::optional<FileAddress> entry = entryOf(scope.machineFunction);
    if (reg == abi::swiftAsyncContext && isFrameAddress) {
      value = cfa;
    } else if (reg == abi::swiftAsyncContext && entry) {
      Address start = scope.image->toProcess(*entry);
      value = abi::asyncContextAtEntry(
          runtime.program.constantsAt(start).take_front(scope.frame->pc() - start), *scope.frame,
          runtime.memory);
    }
    if (!value)
      fail("optimised out: what {0} held at the function's entry is lost", abi::nameOf(reg));
    return *value;
  };
}

Place locate(Runtime &runtime, const Scope &scope, Die die) {
  LocationContext context = scope.locationContext(die);
  if (scope.frame)
    addAsyncContext(runtime, scope, context);
  Place place = scope.locate(die, context);
  // Unoptimised code clears the pointer to a variable's storage until the variable exists.
  if (place.address() && *place.address() < leastValidPointer)
    fail("it is not initialised yet. Step past its declaration");
  return place;
}

Bindings bindingsIn(Runtime &runtime, const Scope &scope) {
  Bindings bindings;
  for (const GenericParameter &parameter : genericParametersAmong(scope.variables()))
    if (auto type = attempt([&] {
          return typeOfMetadata(runtime,
                                locate(runtime, scope, parameter.die).word(runtime.memory));
        }))
      bind(bindings, parameter.depth, parameter.index, *type);
  return bindings;
}

/// A global is set up at its first use, and a token beside it records when that is done.
void checkInitialised(Runtime &runtime, Image &image, llvm::StringRef symbol) {
  std::optional<Symbol> best;
  image.module().symbols().forEach([&](const Symbol &token) {
    llvm::StringRef stem = token.name;
    if (stem.consume_back("_Wz") && symbol.starts_with(stem) &&
        (!best || token.name.size() > best->name.size()))
      best = token;
  });
  if (best && runtime.memory.read<int32_t>(image.toProcess(best->address)) != -1)
    fail("it is not initialised yet: a global or static is set up when the program first uses it");
}

Slot slotOf(Runtime &runtime, const Scope &scope, const Declaration &declaration) {
  Slot slot{declaration.name, declaration.type};
  try {
    slot.place = locate(runtime, scope, declaration.die);
    // Outside memory a Bool is one bit, and the bits above it may be anything.
    if (!slot.place.address() && declaration.type->id.erased == "Bool")
      slot.place = Place::ofWords({slot.place.number(runtime.memory, 1) & 1});
  } catch (const Error &error) {
    // A value of no size needs no place.
    if (!declaration.type->isEmpty())
      slot.unavailable = error.what();
  }
  return slot;
}

/// A body gets the address of a captured `var`, whether that is in a box or on a stack.
void findBox(Runtime &runtime, Slot &slot, const Declaration &declaration, const Code &code) {
  std::optional<Address> address = slot.place.address();
  if (declaration.isConstant || !address || !declaration.type->knownLayout())
    return;
  Address box = *address - alignUp(headerSize, declaration.type->layout().alignment);
  if (!runtime.memory.isOnStack(box) &&
      attempt([&] { return openBox(runtime, box, *declaration.type); })) {
    slot.type = boxType(runtime, declaration.type);
    slot.place = Place::ofWords({box});
  } else if (!code.hasCopiedVariable) {
    slot.mode = Mode::Reference;
  }
}

Captures capturesInFrame(Runtime &runtime, const Scope &scope, const Code &code) {
  Captures captures{.bindings = bindingsIn(runtime, scope)};
  size_t arguments = argumentsOf(runtime, code, captures.bindings).size();
  std::vector<Die> visible = scope.variables();
  for (auto [index, declared] : llvm::enumerate(parametersOf(runtime, code, captures.bindings))) {
    // At -O an argument may be missing, which moves a capture up into its place.
    if ((index < arguments && lineOf(declared.die) >= code.function.line) || declared.takesNoSlot())
      continue;
    // Each part of an async body lists the parameters again, with its own locations.
    Declaration here = declared;
    auto found = llvm::find_if(visible, [&](Die die) {
      return nameOf(die) == nameOf(here.die) && lineOf(die) == lineOf(here.die);
    });
    Slot slot{.type = here.type,
              .unavailable = "optimised out: the program does not keep it at this point"};
    if (found != visible.end()) {
      here.die = *found;
      slot = slotOf(runtime, scope, here);
      findBox(runtime, slot, here, code);
    }
    captures.slots.push_back(asCapture(std::move(slot), here));
  }
  if (code.isAutoclosure())
    captures.notes.emplace_back(
        "the compiler does not describe the captures of an autoclosure within its body");
  else if (code.isOptimised)
    captures.notes.emplace_back(
        "this body is optimised, and may have captures that its debug information leaves out");
  return captures;
}

} // namespace

Slot variableSlot(Runtime &runtime, const Scope &scope, Die die) {
  Declaration declaration = declarationOf(runtime, die, {});
  if (declaration.isGeneric && scope.frame)
    declaration = declarationOf(runtime, die, bindingsIn(runtime, scope));
  Slot slot = slotOf(runtime, scope, declaration);
  llvm::StringRef symbol = linkageNameOf(die);
  if (scope.frame || !Demangler::isMangled(symbol))
    return slot;
  try {
    // A global's symbol has its type as it was written, where DWARF's is lowered.
    const Tree *variable = runtime.demangler.symbol(symbol).find("Variable");
    TypeRef written = variable ? typeNamed(runtime, variable->last(), {}) : nullptr;
    if (written && written->id.erased == declaration.type->id.erased)
      slot.type = written;
    checkInitialised(runtime, *scope.image, symbol);
  } catch (const Error &error) {
    slot.unavailable = error.what();
  }
  return slot;
}

std::optional<Slot> runningClosure(Runtime &runtime, const Scope &scope) {
  llvm::StringRef symbol = linkageNameOf(scope.function);
  if (!Demangler::isMangled(symbol))
    return std::nullopt;
  Code code = codeNamed(runtime, *scope.image, scope.function.getDwarfUnit(), symbol);
  if (!code.isLocal() || !code.body)
    return std::nullopt;
  Node node = closureNode(runtime, code, capturesInFrame(runtime, scope, code), nullptr);
  node.value.closure->contextIsUnknown = node.value.count > 0;
  return Slot{.open = [node](Reader &) { return node; }};
}

} // namespace closure::swift
