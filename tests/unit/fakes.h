// Made-up memory and registers.
#pragma once

#include "core/error.h"
#include "core/frame.h"
#include "core/scalars.h"
#include "support/catch.h"

#include <cstring>
#include <map>
#include <random>

namespace closure::test {

/// One readable range, zero until it is written.
class FakeMemory : public Memory {
public:
  static constexpr Address base = 0x5555'0000'0000;

  explicit FakeMemory(size_t size = 1 << 16) : bytes(size) {}

  size_t readSome(Address address, std::span<uint8_t> buffer) override {
    ++reads;
    if (address - base >= bytes.size())
      return 0;
    size_t count = std::min(buffer.size(), bytes.size() - (address - base));
    std::copy_n(&bytes[address - base], count, buffer.begin());
    return count;
  }

  bool isOnStack(Address) override { return false; }

  void put(Address address, std::initializer_list<uint64_t> words) {
    std::memcpy(&bytes.at(address - base), words.begin(), words.size() * wordSize);
  }

  std::vector<uint8_t> bytes;
  unsigned reads = 0;
};

class FakeFrame : public Frame {
public:
  bool readRegister(Register reg, std::span<uint8_t> buffer) override {
    if (!registers.contains(reg))
      return false;
    std::memcpy(buffer.data(), &registers[reg], std::min(buffer.size(), wordSize));
    return true;
  }

  Address canonicalFrameAddress() override { return FakeMemory::base + 0x100; }
  bool isInnermost() override { return true; }
  unsigned inlineDepth() override { return 0; }

  std::map<Register, uint64_t> registers;
};

class IntType : public Type {
public:
  std::string name() const override { return "Int"; }
  Extent extent() const override { return {wordSize, wordSize}; }
  Node open(const Place &place, Reader &reader) const override {
    return integerNode(reader.memory, place, wordSize, true);
  }
};

/// A reference to a number and to the next one of these.
class ListType : public Type {
public:
  std::string name() const override { return "List"; }
  Extent extent() const override { return {wordSize, wordSize}; }

  Node open(const Place &place, Reader &reader) const override {
    Address address = place.word(reader.memory);
    if (address == 0)
      return Node::leaf("nil");
    Node node = Node::leaf(hex(address));
    node.setChildren(Shape::Fields, {{"number", &number, Place::at(address)},
                                     {"next", this, Place::at(address + wordSize)}});
    node.identity = {address, nullptr};
    return node;
  }

private:
  IntType number;
};

/// Property tests are seeded, so a failure repeats.
inline std::mt19937_64 seeded(uint64_t seed) { return std::mt19937_64(seed); }

} // namespace closure::test
