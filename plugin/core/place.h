// Where a value's bytes are: in the debuggee's memory, or held by us because they came from
// registers, were gathered from pieces, or had an enum's tag bits cleared.
#pragma once

#include "core/memory.h"

#include <vector>

namespace closure {

class Place {
public:
  /// A byte that the optimiser did not keep is empty.
  using Bytes = std::vector<std::optional<uint8_t>>;

  /// Nowhere. Any read but an empty one fails.
  Place() = default;

  static Place at(Address address);

  /// `origin` is the address that the bytes stand for, if they have one.
  static Place holding(Bytes bytes, std::optional<Address> origin = std::nullopt);
  static Place ofWords(std::initializer_list<uint64_t> words);

  std::optional<Address> address() const { return origin; }
  Place operator+(uint64_t distance) const;

  /// How far this lies after `base`, if the two are parts of the same storage.
  std::optional<uint64_t> offsetFrom(const Place &base) const;

  bool tryRead(Memory &memory, std::span<uint8_t> buffer) const;
  void read(Memory &memory, std::span<uint8_t> buffer) const;

  template <class T> T read(Memory &memory) const {
    T value{};
    read(memory, bytesOf(value));
    return value;
  }

  uint64_t word(Memory &memory) const { return read<uint64_t>(memory); }

  /// A little-endian number of `size` bytes, of which at most eight are read.
  uint64_t number(Memory &memory, uint64_t size) const;

private:
  std::optional<Address> origin;
  std::shared_ptr<const Bytes> held;
  uint64_t offset = 0;
};

} // namespace closure
