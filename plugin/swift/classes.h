// Class instances. Their fields' offsets are read from the metadata, as the program reads them.
#pragma once

#include "swift/heap_object.h"

namespace closure::swift {

struct ClassLayout {
  /// Inherited ones first.
  std::vector<Field> fields;
  /// An actor's queue and the like, which belong to the runtime.
  std::vector<Field> internals;
  /// The class and its superclasses.
  Types lineage;
  /// Why some fields are not listed.
  std::string missing;

  /// The member of the lineage that has this descriptor, or null.
  TypeRef ancestor(const Nominal *nominal) const;
};

const ClassLayout &classLayoutOf(Runtime &runtime, Address metadata);

/// The word of a class's metadata at which its generic arguments start, then its field offsets.
uint64_t firstMemberWord(Runtime &runtime, const Nominal &nominal);

/// Any heap object, as its metadata explains it.
Node openObject(Runtime &runtime, const HeapObject &heapObject);

} // namespace closure::swift
