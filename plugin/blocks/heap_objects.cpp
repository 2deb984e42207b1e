#include "blocks/heap_objects.h"

#include "blocks/block.h"
#include "blocks/objc.h"
#include "core/cached.h"

namespace closure::blocks {
namespace {

auto countAt(uint64_t flagsOffset, bool isApples) {
  return [=](Address object, ScannedMemory &words) -> std::optional<uint64_t> {
    Flags flags{static_cast<uint32_t>(words.word(object + flagsOffset))};
    return flags.isOnHeap() ? std::optional(countsOf(flags, isApples).strong) : std::nullopt;
  };
}

Address invokeOf(Address block, ScannedMemory &scanned) {
  return scanned.word(block + offsetof(BlockHeader, invoke));
}

} // namespace

void HeapObjects::addCell(const cxx::Field &capture, const cxx::Field &variable, bool isApples,
                          ObjectKind &kind) {
  ObjectKind &cell =
      kinds.emplace_back(ObjectKind{.size = variable.offset + variable.type->extent().size,
                                    .strongCount = countAt(offsetof(CellHeader, flags), isApples),
                                    .belongsToClosure = true});
  cell.references.include(variable.type->references(), variable.offset, variable.name);
  kind.references.entries.push_back(
      {capture.offset, References::Kind::Custom, variable.name, nullptr,
       [&cell](Address slot, Tracer &tracer) { tracer.strong(slot, tracer.word(slot), &cell); }});
}

void HeapObjects::describeBlock(const Block &block, ObjectKind &kind) {
  bool isApples = block.className == "_NSConcreteMallocBlock";
  kind = {.type = "block",
          .size = *block.object.size,
          .strongCount = countAt(offsetof(BlockHeader, flags), isApples),
          .variety = invokeOf};
  if (std::optional<uint64_t> inner = dispatchedBlockOffset(runtime, block))
    return kind.references.add(References::Kind::Strong, *inner);
  if (wrapsSwiftClosure(runtime, block))
    return kind.references.addCustom(
        [](Address slot, Tracer &tracer) { tracer.foreignClosure(slot); }, sizeof(BlockHeader));

  const cxx::Code &code = cxx::codeAt(runtime, block.header.invoke);
  std::vector<std::string> variables;
  kind.references.isPartial = !literalParameter(code.die);
  for (const cxx::Field &capture : kind.references.isPartial
                                       ? std::vector<cxx::Field>()
                                       : capturesOf(runtime, *code.image, code.die)) {
    if (std::optional<cxx::Field> variable = cellVariable(capture)) {
      addCell(capture, *variable, isApples, kind);
      variables.push_back(variable->name);
    } else if (capture.type) {
      kind.references.include(capture.type->references(), capture.offset, capture.name);
    }
  }
  Reader reader(runtime.memory, {});
  kind.site = &sites.emplace_back(
      Site{blockNode(runtime, block, reader).value.closure->function,
           [variables](const std::string &capture, std::optional<Mode>) {
             if (llvm::is_contained(variables, capture))
               return format(
                   "release `{0}` and set it to NULL when it is done with, which frees the block",
                   capture);
             return format("capture `{0}` without owning it, or have its object release the block",
                           capture);
           }});
}

const ObjectKind *HeapObjects::readKind(Address address) {
  if (std::optional<Block> block = readBlock(runtime.program, address)) {
    ObjectKind &kind = kinds.emplace_back();
    describeBlock(*block, kind);
    return &kind;
  }
  std::optional<Instance> instance = readInstance(runtime, address);
  if (!instance)
    return nullptr;
  return &kinds.emplace_back(
      ObjectKind{instance->className,
                 instance->type ? instance->type->references() : References{.isPartial = true},
                 *instance->object.size});
}

const ObjectKind *HeapObjects::kindOf(Address address, ScannedMemory &scanned) {
  // What is no block must be told apart from a damaged one, since only a "no" is remembered.
  static const ObjectKind damaged{
      .strongCount = [](Address, ScannedMemory &) { return std::nullopt; }, .variety = invokeOf};
  Address first = scanned.word(address);
  if (!runtime.program.imageAt(first))
    return nullptr;
  auto [entry, isNew] = blockClasses.try_emplace(first);
  if (isNew)
    entry->second = !blockClassAt(runtime.program, first).empty();
  bool isBlock = entry->second;
  const ObjectKind *kind = cached(known, {first, isBlock ? invokeOf(address, scanned) : 0},
                                  [&] { return readKind(address); });
  return kind || !isBlock ? kind : &damaged;
}

} // namespace closure::blocks
