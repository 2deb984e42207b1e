// A made-up process with one glibc arena, and a made-up language of counted objects.
#pragma once

#include "fakes.h"
#include "heap/address_space.h"

namespace closure::test {

/// An object is its class word, its count, and three closures that each capture one object.
class FakeHeap final : public heap::AddressSpace, public Language {
public:
  static constexpr Address classWord = 0x40'1000;
  static constexpr uint64_t slots = 3;
  static constexpr uint64_t chunkSize = 48;

  explicit FakeHeap(uint64_t objects) : arena(alignUp((objects * chunkSize) + 64, 4096)) {
    for (uint64_t index = 0; index < objects; ++index)
      arena.put(object(index) - wordSize, {chunkSize | 1, classWord, 0});
    arena.put(object(objects) - wordSize, {(arena.bytes.size() - (objects * chunkSize)) | 1});
    kind = {.type = "Object",
            .size = chunkSize - wordSize,
            .strongCount = [](Address address, ScannedMemory &words) {
              return words.word(address + wordSize);
            }};
    for (uint64_t slot = 0; slot < slots; ++slot)
      kind.references.entries.push_back({(2 + slot) * wordSize, References::Kind::Custom,
                                         "handler" + std::to_string(slot), nullptr,
                                         [this](Address at, Tracer &tracer) {
                                           tracer.sharedClosure(&site, at, tracer.word(at));
                                         }});
  }

  static Address object(uint64_t index) { return FakeMemory::base + 16 + (index * chunkSize); }
  void retain(uint64_t index) {
    arena.put(object(index) + wordSize, {arena.word(object(index) + wordSize) + 1});
  }
  void link(uint64_t from, uint64_t slot, uint64_t to) {
    arena.put(object(from) + ((2 + slot) * wordSize), {object(to)});
    retain(to);
  }

  /// The variable lies in the last word of the arena, which is free.
  void holdInVariable(uint64_t index) {
    Address address = FakeMemory::base + arena.bytes.size() - wordSize;
    arena.put(address, {object(index)});
    retain(index);
    variables.push_back({{"stack", "first"}, {"first", &reference, Place::at(address)}});
  }

  std::vector<heap::Mapping> mappings() override {
    return {{{FakeMemory::base, FakeMemory::base + arena.bytes.size()}}};
  }
  std::vector<AddressRange> images() override { return {{0x40'0000, 0x40'2000}}; }
  std::vector<heap::ThreadState> threads() override { return {}; }
  Memory &memory() override { return arena; }
  size_t readBulk(Address address, std::span<uint8_t> buffer) override {
    std::copy_n(&arena.bytes[address - FakeMemory::base], buffer.size(), buffer.begin());
    return buffer.size();
  }
  bool allowsThreads() override { return true; }
  std::vector<Language *> languages() override { return {this}; }
  std::vector<heap::RootVariable> frameVariables() override { return variables; }
  std::optional<heap::RootVariable> globalAt(Address, bool) override { return std::nullopt; }
  std::vector<heap::RootRegister> registers() override {
    return {{{"register", "rax"}, object(0)}};
  }
  heap::Root rootAt(Address address) override { return {"memory", hex(address)}; }
  std::vector<std::string> gaps() override { return {}; }
  void progress(const char *, uint64_t, uint64_t) override {
    if (isInterrupted)
      throw Interrupted();
  }

  std::optional<Slot> objectAt(Address) override { return std::nullopt; }
  std::optional<Slot> closureAt(Address) override { return std::nullopt; }
  std::optional<Slot> returned(Frame &) override { return std::nullopt; }
  std::optional<Slot> called(Frame &, Address) override { return std::nullopt; }
  const ObjectKind *kindOf(Address address, ScannedMemory &scanned) override {
    return scanned.word(address) == classWord ? &kind : nullptr;
  }

  FakeMemory arena;
  bool isInterrupted = false;

private:
  struct Reference final : Type {
    std::string name() const override { return "Object"; }
    Extent extent() const override { return {wordSize, wordSize}; }
    Node open(const Place &, Reader &) const override { return {}; }
    void listReferences(References &references) const override {
      references.add(References::Kind::Strong);
    }
  } reference;

  std::vector<heap::RootVariable> variables;
  Site site{{"closure", "fake.swift", 1}};
  ObjectKind kind;
};

} // namespace closure::test
