#include "swift/captures.h"

#include "debuginfo/die.h"
#include "swift/alignment.h"
#include "swift/runtime.h"

#include <llvm/ADT/Sequence.h>

namespace closure::swift {

namespace {

using Kind = SwiftType::Kind;

/// Names a slot if only one variable could be in it, and in no other slot.
std::vector<std::optional<Declaration>>
nameByElimination(const std::vector<Declaration> &variables, size_t slots,
                  llvm::function_ref<bool(const Declaration &, size_t)> fits) {
  std::vector<std::optional<Declaration>> named(slots);
  for (size_t slot = 0; slot < slots; ++slot) {
    auto fitsHere = [&](const Declaration &variable) {
      return !variable.takesNoSlot() && fits(variable, slot);
    };
    if (llvm::count_if(variables, fitsHere) != 1)
      continue;
    const Declaration &only = *llvm::find_if(variables, fitsHere);
    if (llvm::count_if(llvm::seq(slots), [&](size_t other) { return fits(only, other); }) == 1)
      named[slot] = only;
  }
  return named;
}

} // namespace

Slot asCapture(Slot slot, const std::optional<Declaration> &declaration) {
  const auto *stored = static_cast<TypeRef>(slot.type);
  bool isBoxed = stored->is(Kind::Box);
  TypeRef content = isBoxed ? stored->id.arguments[0] : stored;
  bool isConstant = declaration ? declaration->isConstant : !isBoxed;
  if (declaration) {
    slot.name = declaration->name;
    slot.keyword = std::string(declaration->isLazy ? "lazy " : "") + (isConstant ? "let" : "var");
  }
  if (content->is(Kind::Weak)) {
    slot.mode = Mode::Weak;
    slot.keyword = "weak";
  } else if (content->is(Kind::Unowned)) {
    slot.mode = Mode::Unowned;
    slot.keyword = "unowned";
  } else if (content->is(Kind::UnownedUnsafe)) {
    slot.mode = Mode::UnownedUnsafe;
    slot.keyword = "unowned(unsafe)";
  } else if (isBoxed && !isConstant) {
    slot.mode = Mode::Box;
  } else if (!slot.mode) {
    const SwiftType &value = content->unwrapped();
    slot.mode =
        value.is(Kind::Class) || value.is(Kind::ClassExistential) ? Mode::Strong : Mode::Value;
  }
  return slot;
}

std::vector<Declaration> declaredCaptures(Runtime &runtime, const Code &code,
                                          const Bindings &bindings) {
  std::vector<Declaration> declared = parametersOf(runtime, code, bindings);
  declared.erase(declared.begin(),
                 declared.begin() + std::min(std::ssize(argumentsOf(runtime, code, bindings)),
                                             std::ssize(declared)));
  std::erase_if(declared, std::mem_fn(&Declaration::takesNoSlot));
  return declared;
}

std::vector<std::optional<Declaration>>
nameSlots(Runtime &runtime, const Code &code, const Bindings &bindings, size_t slots,
          llvm::function_ref<bool(const Declaration &, size_t)> fits) {
  std::vector<std::optional<Declaration>> named(slots);
  if (!code.body || !code.type() || code.hasRewrittenParameters)
    return named;
  if (code.isAutoclosure())
    return nameByElimination(variablesAround(runtime, code, bindings), slots, fits);
  Types arguments;
  std::vector<Declaration> parameters = declaredCaptures(runtime, code, bindings);
  // Once a parameter is missing, the first ones need not be the body's own arguments. At -O any
  // may be, and without it one that is too large for the registers.
  if (code.isOptimised || parameters.size() != slots) {
    arguments = argumentsOf(runtime, code, bindings);
    parameters = parametersOf(runtime, code, bindings);
    std::erase_if(parameters, std::mem_fn(&Declaration::takesNoSlot));
  }

  auto fitsPlace = [&](size_t item, size_t place) {
    const Declaration &parameter = parameters[item];
    if (place >= arguments.size())
      return fits(parameter, place - arguments.size());
    // An argument is never declared above its own function. Its type in the symbol may be a
    // variadic parameter's element.
    return lineOf(parameter.die) >= code.function.line &&
           (parameter.type->id.erased.starts_with("Array<") ||
            parameter.type->mayBe(*arguments[place]));
  };
  std::vector<std::optional<size_t>> certain =
      align(parameters.size(), arguments.size() + slots, fitsPlace);
  for (size_t slot = 0; slot < slots; ++slot)
    if (std::optional<size_t> item = certain[arguments.size() + slot])
      named[slot] = parameters[*item];
  return named;
}

} // namespace closure::swift
