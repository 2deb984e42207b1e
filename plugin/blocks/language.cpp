#include "blocks/language.h"

#include "blocks/block.h"
#include "blocks/heap_objects.h"
#include "blocks/objc.h"
#include "core/words.h"
#include "cxx/calls.h"
#include "cxx/language.h"

namespace closure::blocks {
namespace {

Slot slotFor(Node node, Address address) {
  return {.place = Place::at(address), .open = [node = std::move(node)](Reader &) { return node; }};
}

bool hasJustBegun(const Scope &scope, Address entry) {
  uint64_t size = rangesOf(scope.function)[0].HighPC - rangesOf(scope.function)[0].LowPC;
  return scope.frame->isInnermost() &&
         abi::keepsFirstArgument(scope.program.constantsAt(entry).take_front(size),
                                 scope.frame->pc() - entry);
}

class BlockLanguage final : public cxx::CFamily {
public:
  using CFamily::CFamily;

  bool reads(Die die) const override { return literalParameter(die).isValid(); }

  Slot variable(const Scope &scope, Die die) override {
    std::optional<Slot> block =
        die == scope.variableNamed(".block_descriptor") ? current(scope) : std::nullopt;
    if (!block)
      return CFamily::variable(scope, die);
    block->name = "current";
    return *block;
  }

  std::optional<Slot> current(const Scope &scope) override {
    std::optional<Address> entry;
    if (std::optional<FileAddress> start = entryOf(scope.function);
        start && scope.function == scope.machineFunction)
      entry = scope.image->toProcess(*start);
    // Optimised code has no location for the block, but starts with it in a register.
    std::optional<Slot> slot =
        entry && hasJustBegun(scope, *entry) ? called(*scope.frame, *entry) : std::nullopt;
    std::optional<Address> address = attempt([&] {
      return scope.locate(scope.variableNamed(".block_descriptor")).word(runtime.memory);
    });
    if (!slot && address)
      slot = blockAt(*address);
    if (slot)
      return slot;
    Node node = bodyNode(runtime, *scope.image, scope.function);
    node.value.closure->function.address = entry;
    cxx::recoverCaptures(node, runtime, scope);
    return Slot{.open = [node](Reader &) { return node; }};
  }

  std::optional<Slot> objectAt(Address address) override {
    if (std::optional<Slot> block = blockAt(address))
      return block;
    if (std::optional<Instance> instance = readInstance(runtime, address))
      return slotFor(instanceNode(*instance), address);
    if (std::optional<Cell> cell = readCell(runtime.program, address);
        cell && cell->object.address == address)
      return slotFor(cellNode(*cell, runtime.memory), address);
    return std::nullopt;
  }

  std::optional<Slot> closureAt(Address address) override {
    std::optional<Slot> block = blockAt(runtime.memory.tryRead<Address>(address).value_or(0));
    if (!block)
      return std::nullopt;
    return Slot{.place = Place::at(address), .open = [=](Reader &reader) {
                  Node node = reader.open(*block);
                  node.value.address = address;
                  node.explainFirst([=](Sketch &sketch) {
                    sketch.region("block pointer", address, wordSize);
                    sketch.word(Place::at(address), "block", hex(*block->place.address()));
                  });
                  return node;
                }};
  }

  std::optional<Slot> returned(Frame &frame) override {
    // Where the callee's type is known, it says whether the register is a result at all.
    if (cxx::calleeOf(runtime, frame))
      return std::nullopt;
    return blockAt(frame.word(abi::firstResult));
  }

  std::optional<Slot> called(Frame &frame, Address target) override {
    for (Register reg : cxx::firstArgumentRegisters)
      if (std::optional<Block> block = readBlock(runtime.program, frame.word(reg));
          block && block->header.invoke == target &&
          block->header.flags.returnsInMemory() == (reg != abi::firstArgument))
        return blockAt(block->object.address);
    return std::nullopt;
  }

  const ObjectKind *kindOf(Address address, ScannedMemory &scanned) override {
    return heapObjects.kindOf(address, scanned);
  }

private:
  HeapObjects heapObjects{runtime};

  std::optional<Slot> blockAt(Address address) {
    std::optional<Block> block = readBlock(runtime.program, address);
    if (!block)
      return std::nullopt;
    return Slot{.place = Place::at(address), .open = [this, block](Reader &reader) {
                  return blockNode(runtime, *block, reader);
                }};
  }
};

} // namespace

std::unique_ptr<SourceLanguage> makeLanguage(cxx::Runtime &runtime) {
  return std::make_unique<BlockLanguage>(runtime);
}

} // namespace closure::blocks
