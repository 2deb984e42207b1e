// What is common to captures wherever they are stored: their names, and how each is held.
#pragma once

#include "swift/declarations.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace closure::swift {

/// A closure's context, as far as it can be read.
struct Captures {
  std::optional<Object> context;
  std::vector<Slot> slots;
  Bindings bindings;
  uint64_t bindingWords = 0;
  /// The dynamic `Self`, if it is captured.
  TypeRef self = nullptr;
  std::vector<std::string> notes;
  /// Explains the context's own words, where it is not an ordinary one.
  std::function<void(Sketch &)> explain;
};

/// Gives the slot its mode and its keyword, and the declaration's name if there is one.
Slot asCapture(Slot slot, const std::optional<Declaration> &declaration);

/// For each of `slots` slots, the parameter of the body that must be its capture. `fits` says
/// whether a parameter could be in a slot.
std::vector<std::optional<Declaration>>
nameSlots(Runtime &runtime, const Code &code, const Bindings &bindings, size_t slots,
          llvm::function_ref<bool(const Declaration &, size_t slot)> fits);

/// The captures that take a slot, for a body whose DWARF lists every parameter.
std::vector<Declaration> declaredCaptures(Runtime &runtime, const Code &code,
                                          const Bindings &bindings);

} // namespace closure::swift
