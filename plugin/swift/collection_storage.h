// The heap storage of arrays, dictionaries and sets.
#pragma once

#include "swift/heap_object.h"

namespace closure::swift {

struct ArrayStorage {
  std::array<uint64_t, 2> header;
  uint64_t count;
  uint64_t capacityAndFlag;

  uint64_t capacity() const { return capacityAndFlag >> 1; }
  static uint64_t elementsOffset(const Layout &element) {
    return alignUp(sizeof(ArrayStorage), element.alignment);
  }
};

/// A set has no `values`: its bitmap of the buckets in use starts there.
struct HashStorage {
  std::array<uint64_t, 2> header;
  uint64_t count;
  uint64_t capacity;
  uint8_t scale;
  uint64_t seed;
  Address keys;
  Address values;

  uint64_t buckets() const { return uint64_t{1} << (scale & 63); }
  bool isValid() const {
    return scale < 48 && count <= capacity && capacity <= buckets() &&
           buckets() <= 2 * capacity + 2;
  }
  static uint64_t bitmapOffset(bool hasValues) {
    return sizeof(HashStorage) - (hasValues ? 0 : wordSize);
  }
};

/// The references that the storage of an array, a dictionary or a set holds.
void listStorageReferences(const SwiftType &collection, References &references);

} // namespace closure::swift
