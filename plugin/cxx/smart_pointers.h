// unique_ptr, shared_ptr and weak_ptr, and the control block that the last two share.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// The standard library's or Boost's, which counts as libstdc++ does.
bool isSharedPointer(const CxxType &type);
bool isWeakPointer(const CxxType &type);

/// The owners and weak pointers of the control block at `address`. Throws if they make no sense.
RefCounts readCounts(Memory &memory, Address address, Library library);

/// A control block, as told by its vtable alone.
struct ControlBlock {
  Library library = Library::Any;
  RefCounts counts;
  /// These are null or zero without debug information.
  TypeRef type = nullptr;
  TypeRef pointee = nullptr;
  Address object = 0;
  /// Whether the object is in the block's own allocation, as make_shared puts it.
  bool isInPlace = false;
  /// Where the block keeps the object, or the pointer to it.
  uint64_t memberOffset = 0;
  /// Only a deleter of the program's own. It may do anything with the object, or nothing.
  std::optional<Field> deleter;
};

std::optional<ControlBlock> controlBlockAt(Runtime &runtime, Address address);

/// Where a smart pointer keeps the address of its object.
Place pointerPlace(const CxxType &type, const Place &place);

/// The deleter of a unique_ptr, if it takes any room.
std::optional<Field> deleterIn(const CxxType &type);

/// The object that a unique_ptr, shared_ptr or weak_ptr points to, which may be zero.
Address pointerIn(const CxxType &type, const Place &place);

Node uniquePointerNode(const CxxType &type, const Place &place, Reader &reader);
Node sharedPointerNode(const CxxType &type, const Place &place, Reader &reader);

} // namespace closure::cxx
