// Swift's variables as DWARF declares them.
#pragma once

#include "debuginfo/debug_info.h"
#include "swift/swift_type.h"

namespace closure::swift {

struct Code;
struct FunctionShape;

struct Declaration {
  Die die;
  std::string name;
  TypeRef type = nullptr;
  /// A `let`, or an entry of a capture list.
  bool isConstant = false;
  /// Its type, as written, has a generic parameter in it.
  bool isGeneric = false;
  bool isLazy = false;

  /// An empty constant takes no slot in a context, unless it is generic.
  bool takesNoSlot() const;
};

Declaration declarationOf(Runtime &runtime, Die die, const Bindings &bindings);

/// A body's own arguments, then its captures in the order of their slots. Optimisation removes
/// some without a trace.
std::vector<Declaration> parametersOf(Runtime &runtime, const Code &code, const Bindings &bindings);

/// Every variable that an autoclosure can have captured, from the function around it. DWARF lists
/// no parameters for an autoclosure itself. Empty unless the list is known to be whole.
std::vector<Declaration> variablesAround(Runtime &runtime, const Code &code,
                                         const Bindings &bindings);

/// The type of a body, or null if its symbol does not give one.
const FunctionShape *bodyShape(Runtime &runtime, const Code &code, const Bindings &bindings);

/// The types of a body's own arguments.
Types argumentsOf(Runtime &runtime, const Code &code, const Bindings &bindings);

/// A variable that holds the metadata of a generic argument.
struct GenericParameter {
  Die die;
  std::string name;
  uint64_t depth;
  uint64_t index;
};

std::vector<GenericParameter> genericParametersAmong(llvm::ArrayRef<Die> variables);
std::vector<GenericParameter> genericParametersOf(const Code &code);

/// The generic arguments that the optimiser built into the code.
Bindings specialisedBindings(Runtime &runtime, const Code &code);

} // namespace closure::swift
