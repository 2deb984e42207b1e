// The slots of a heap context, from its capture descriptor.
#pragma once

#include "swift/swift_type.h"

namespace closure::swift {

struct HeapObject;

struct ContextLayout {
  /// Named `#0`, `#1` and so on.
  std::vector<Field> slots;
  uint64_t bindingWords = 0;
  Bindings bindings;
  /// It reads generic arguments from the object, so another with this metadata may differ.
  bool isGeneric = false;
  /// The last slot holds the dynamic `Self`.
  bool endsWithSelf = false;
  std::optional<uint64_t> size;

  /// Boxes have descriptors too, of one slot, and boxes of one layout share theirs whatever they
  /// hold. So the slot's type is right only in its size, unless something else confirms it.
  bool mayBeBox() const {
    return slots.size() == 1 && bindingWords == 0 && !isGeneric && !endsWithSelf;
  }
  /// Only plain bytes and single references share their boxes' descriptors.
  bool isTypeCertain() const;
};

/// Throws if the context has no descriptor.
ContextLayout contextLayoutOf(Runtime &runtime, const HeapObject &context);

} // namespace closure::swift
