// What a std::any holds, as told by the function that manages it.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

struct AnyContent {
  /// Null if it is not known.
  TypeRef type = nullptr;
  /// Otherwise the storage points to it.
  bool isInline = false;

  /// In both libraries, the manager comes first and the storage after it.
  static constexpr uint64_t storageOffset = wordSize;
};

AnyContent contentOfAny(Runtime &runtime, Address manager);

Node anyNode(const CxxType &type, const Place &place, Reader &reader);

} // namespace closure::cxx
