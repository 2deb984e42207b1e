// Function types, from each of the three places that spell them.
#pragma once

#include "swift/swift_type.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace closure::swift {

struct Tree;

struct FunctionShape {
  Signature signature;
  /// The parameters, then the result.
  Types parts;
  /// From DWARF or a capture descriptor. Tuples are then flattened, and labels, variadics and
  /// global actors are lost.
  bool isLowered = false;

  /// Writes `signature.text` from the rest.
  void spell();
};

bool isFunctionTree(const Tree &tree);

FunctionShape shapeOfTree(const Tree &tree, llvm::function_ref<TypeRef(const Tree &)> resolve);
FunctionShape shapeOfMetadata(Runtime &runtime, Address metadata);

/// Restores what lowering lost from the type of the closure's body, if the two agree.
Signature refine(const FunctionShape &declared, const FunctionShape &body);

} // namespace closure::swift
