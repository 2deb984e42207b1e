// Addresses, and the arithmetic that every layout needs.
#pragma once

#include <cstdint>
#include <string>

namespace closure {

/// An address in the debuggee.
using Address = uint64_t;

constexpr uint64_t wordSize = 8;

/// Nothing is mapped below this address, so a smaller word is never a pointer.
constexpr Address leastValidPointer = 4096;

struct AddressRange {
  Address begin = 0;
  Address end = 0;

  bool contains(Address address) const { return begin <= address && address < end; }
  uint64_t size() const { return end - begin; }
};

/// `Width` bits of `bits`, from bit `First` up.
template <unsigned First, unsigned Width> constexpr uint64_t field(uint64_t bits) {
  return (bits >> First) & ((uint64_t{1} << Width) - 1);
}

constexpr uint64_t alignUp(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// `0x` and lower-case digits, padded with zeros to `digits`.
std::string hex(uint64_t number, unsigned digits = 0);

} // namespace closure
