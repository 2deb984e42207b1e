#include "blocks/literal.h"

#include <llvm/ADT/StringExtras.h>

namespace closure::blocks {
namespace {

/// No compiler puts more than this on a stack.
constexpr uint64_t maxSize = uint64_t{1} << 28;

/// The first runtime that was loaded is the one that everybody calls.
bool usesApplesRuntime(Program &program) {
  for (Image &image : program.images())
    if (image.isUsable() && image.module().symbols().mentions("_Block_object_assign") &&
        image.module().symbols().named("_Block_object_assign"))
      return image.module().symbols().named("_Block_tryRetain").has_value();
  return false;
}

} // namespace

RefCounts countsOf(Flags flags, bool isApples) {
  return {.strong = isApples ? field<1, 15>(flags.bits) : field<0, 16>(flags.bits)};
}

llvm::StringRef blockClassAt(Program &program, Address isa) {
  Image *image = program.imageAt(isa);
  if (image && image->isUsable())
    for (const Symbol &symbol : image->symbolsAt(isa))
      if (symbol.name.starts_with("_NSConcrete"))
        return symbol.name.split('@').first;
  return "";
}

std::string Flags::describe() const {
  constexpr std::array<std::pair<unsigned, const char *>, 7> names{{{23, "noescape"},
                                                                    {24, "heap"},
                                                                    {25, "copy and dispose"},
                                                                    {26, "C++ objects"},
                                                                    {28, "global"},
                                                                    {29, "struct result"},
                                                                    {30, "signature"}}};
  std::vector<llvm::StringRef> set;
  for (auto [bit, name] : names)
    if ((bits >> bit) & 1)
      set.emplace_back(name);
  return hex(bits, 8) + (set.empty() ? "" : " (" + llvm::join(set, ", ") + ")");
}

std::optional<Block> readBlock(Program &program, Address address) {
  Memory &memory = program.memory;
  std::optional<BlockHeader> header = memory.tryRead<BlockHeader>(address);
  if (!header || !program.imageAt(header->isa) || !program.imageAt(header->descriptor) ||
      !attempt([&] { return program.isCode(header->invoke); }).value_or(false))
    return std::nullopt;
  Block block{*header, {.address = address, .kind = "block"}, blockClassAt(program, header->isa)};
  uint64_t size = memory.tryRead<uint64_t>(header->descriptor + wordSize).value_or(0);
  if (block.className.empty() || size < sizeof(BlockHeader) || size > maxSize)
    return std::nullopt;
  Flags flags = header->flags;
  block.object.size = size;
  block.object.metadata = header->isa;
  if (flags.isOnHeap())
    block.object.refCounts = countsOf(flags, block.className == "_NSConcreteMallocBlock");
  else
    block.object.storage =
        flags.isGlobal() && !flags.isNoEscape() ? Storage::Static : Storage::Stack;
  if (flags.hasSignature()) {
    Address slot = header->descriptor + ((flags.hasHelpers() ? 4 : 2) * wordSize);
    block.signature =
        attempt([&] { return program.constantString(memory.word(slot)).str(); }).value_or("");
  }
  return block;
}

std::optional<Cell> readCell(Program &program, Address address) {
  std::optional<CellHeader> header = program.memory.tryRead<CellHeader>(address);
  if (header && header->forwarding != address) {
    address = header->forwarding;
    header = program.memory.tryRead<CellHeader>(address);
  }
  // Debian's runtime leaves the isa of a copy as malloc gave it.
  if (!header || (header->isa != 0 && !header->flags.isHeapCell()) ||
      header->forwarding != address || header->size < sizeof(CellHeader) || header->size > maxSize)
    return std::nullopt;
  Cell cell{*header,
            {.address = address, .kind = "box", .size = header->size},
            sizeof(CellHeader) + (header->flags.hasHelpers() ? 2 * wordSize : 0)};
  if (header->flags.isOnHeap())
    cell.object.refCounts = countsOf(header->flags, usesApplesRuntime(program));
  else
    cell.object.storage = Storage::Stack;
  return cell;
}

} // namespace closure::blocks
