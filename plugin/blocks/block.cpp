#include "blocks/block.h"

#include "blocks/encoding.h"
#include "core/scalars.h"
#include "core/words.h"
#include "cxx/callables.h"

#include "cxx/values.h"

namespace closure::blocks {
namespace {

using cxx::Field;
using cxx::Runtime;

void explainHeader(Sketch &sketch, const Block &block, const std::string &function) {
  Place place = Place::at(block.object.address);
  std::string counts = describeCounts(block.object, false);
  sketch.region("block", block.object.address, *block.object.size);
  sketch.word(place, "isa", block.className.str());
  sketch.word(place + offsetof(BlockHeader, flags), "flags",
              block.header.flags.describe() + (counts.empty() ? "" : ", " + counts));
  sketch.word(place + offsetof(BlockHeader, invoke), "invoke", function);
  sketch.word(place + offsetof(BlockHeader, descriptor), "descriptor",
              format("size {0}{1}{2}", *block.object.size,
                     block.signature.empty() ? "" : ", signature ", block.signature));
}

void explainCell(Sketch &sketch, const Cell &cell) {
  Place place = Place::at(cell.object.address);
  std::string counts = describeCounts(cell.object, false);
  sketch.region("__block cell", cell.object.address, cell.header.size);
  sketch.word(place, "isa", "not used");
  sketch.word(place + offsetof(CellHeader, forwarding), "forwarding", "this cell");
  sketch.part(place + offsetof(CellHeader, flags), sizeof(Flags), "flags",
              cell.header.flags.describe() + (counts.empty() ? "" : ", " + counts));
  sketch.part(place + offsetof(CellHeader, size), sizeof cell.header.size, "size",
              std::to_string(cell.header.size));
  if (!cell.header.flags.hasHelpers())
    return;
  sketch.word(place + sizeof(CellHeader), "keep", "copies the variable to the heap");
  sketch.word(place + (sizeof(CellHeader) + wordSize), "dispose", "destroys the variable");
}

Slot cellSlot(Runtime &runtime, const Field &variable, const Place &pointer) {
  return {.name = variable.name,
          .type = variable.type,
          .place = pointer,
          .mode = Mode::Box,
          .keyword = "__block",
          .open = [=, &runtime](Reader &reader) {
            Address address = pointer.word(runtime.memory);
            std::optional<Cell> cell = readCell(runtime.program, address);
            if (!cell)
              fail("its __block cell at {0} is gone, or is damaged", hex(address));
            Slot value = cxx::slotOf(variable, Place::at(cell->object.address));
            Node node = reader.open(value);
            node.value.address = value.place.address();
            node.value.box = cell->object;
            node.explainFirst([=](Sketch &sketch) { explainCell(sketch, *cell); });
            return node;
          }};
}

void addCaptures(Node &node, Runtime &runtime, Image &image, Die function, const Place &block) {
  std::vector<Slot> slots;
  for (const Field &capture : capturesOf(runtime, image, function)) {
    std::optional<Field> variable = cellVariable(capture);
    slots.push_back(variable ? cellSlot(runtime, *variable, block + capture.offset)
                             : cxx::asCaptures({cxx::slotOf(capture, block)})[0]);
  }
  node.setChildren(Shape::Captures, std::move(slots));
}

std::optional<Signature> blockSignature(Die function) {
  std::optional<Signature> signature = cxx::signatureOf(function);
  return signature ? std::optional(asBlockSignature(*signature)) : std::nullopt;
}

/// GCC's runtime names a method's symbol `_i_Timer__start`, and only DWARF has `-[Timer start]`.
void nameMethod(Function &function, Image &image) {
  llvm::StringRef owner = llvm::StringRef(function.name).split(" in ").second;
  if (!owner.starts_with("_i_") && !owner.starts_with("_c_"))
    return;
  if (std::optional<Symbol> method = image.module().symbols().named(owner))
    function.name = "block in " + cxx::describeFunction(image, *method).name;
}

/// What a block was made from: a Swift closure, or the block that Dispatch put in a work item.
std::optional<Slot> wrappedBy(Runtime &runtime, const Block &block) {
  Address address = block.object.address;
  if (std::optional<uint64_t> offset = dispatchedBlockOffset(runtime, block))
    if (std::optional<Block> inner =
            readBlock(runtime.program, runtime.memory.word(address + *offset)))
      return Slot{
          .open = [&runtime, inner](Reader &reader) { return blockNode(runtime, *inner, reader); }};
  if (!wrapsSwiftClosure(runtime, block))
    return std::nullopt;
  return runtime.languages.ask(
      [&](Language &language) { return language.closureAt(address + sizeof(BlockHeader)); });
}

Node ownNode(Runtime &runtime, const Block &block) {
  const cxx::Code &code = cxx::codeAt(runtime, block.header.invoke);
  Closure closure = cxx::closureOf(code, "block");
  closure.context = block.object;
  nameMethod(closure.function, *code.image);
  bool isDescribed = literalParameter(code.die).isValid();
  if (code.die && !isDescribed && *block.object.size > sizeof(BlockHeader))
    closure.notes.emplace_back(
        "the debug information has no types, so its captures are not known. Build with -g");
  Node node = cxx::closureNode(std::move(closure), isDescribed ? blockSignature(code.die)
                                                               : decodeSignature(block.signature));
  if (isDescribed)
    addCaptures(node, runtime, *code.image, code.die, Place::at(block.object.address));
  else
    node.explain = [=](Sketch &sketch) {
      sketch.part(Place::at(block.object.address + sizeof(BlockHeader)),
                  *block.object.size - sizeof(BlockHeader), "captures",
                  "not described by debug information");
    };
  if (node.value.signature && block.header.flags.isNoEscape())
    node.value.signature->escaping = false;
  node.value.type = node.value.signature ? node.value.signature->text : "block";
  node.identity = {block.object.address, &code};
  return node;
}

} // namespace

std::optional<uint64_t> dispatchedBlockOffset(Runtime &runtime, const Block &block) {
  constexpr uint64_t magic = 0xD159B10C;
  constexpr uint64_t offset = sizeof(BlockHeader) + 40;
  bool isDispatchs = *block.object.size > offset &&
                     runtime.memory.word(block.object.address + sizeof(BlockHeader)) == magic;
  return isDispatchs ? std::optional(offset) : std::nullopt;
}

bool wrapsSwiftClosure(Runtime &runtime, const Block &block) {
  Image &image = *runtime.program.imageAt(block.header.invoke);
  std::vector<Symbol> symbols = image.symbolsAt(block.header.invoke);
  bool isSwifts = symbols.empty() ? image.section("swift5_typeref").size() > 0
                                  : symbols[0].name.starts_with("$s");
  return isSwifts && *block.object.size == sizeof(BlockHeader) + (2 * wordSize);
}

Die literalParameter(Die function) {
  std::vector<Die> parameters = cxx::parametersOf(function);
  return !parameters.empty() && nameOf(parameters[0]) == ".block_descriptor" ? parameters[0]
                                                                             : Die();
}

std::vector<Field> capturesOf(Runtime &runtime, Image &image, Die function) {
  std::vector<Field> fields =
      runtime.type(image, typeOf(literalParameter(function)))->target()->fields();
  std::erase_if(fields, [](const Field &field) { return field.offset < sizeof(BlockHeader); });
  return fields;
}

std::optional<Field> cellVariable(const Field &capture) {
  if (!capture.type || capture.type->kind != cxx::Kind::Pointer)
    return std::nullopt;
  cxx::TypeRef cell = capture.type->target();
  if (cell->kind != cxx::Kind::Class || !nameOf(cell->die).empty() || !cell->definition())
    return std::nullopt;
  const std::vector<Field> &fields = cell->fields();
  return fields.size() > 2 && fields[1].name == "__forwarding" ? std::optional(fields.back())
                                                               : std::nullopt;
}

Node blockNode(Runtime &runtime, const Block &block, Reader &reader) {
  Nested nested(runtime.depth);
  std::optional<Slot> wrapped = wrappedBy(runtime, block);
  Node node = wrapped ? reader.open(*wrapped) : ownNode(runtime, block);
  if (!node.value.closure)
    return node;
  Closure &closure = *node.value.closure;
  closure.entry = block.header.invoke;
  closure.traits = {{"flags", block.header.flags.describe()}};
  if (!block.signature.empty())
    closure.traits.emplace_back("encoding", block.signature);
  if (wrapped) {
    ++closure.thunks;
    node.value.object = block.object;
  }
  node.value.address = block.object.address;
  node.explainFirst([block, function = (wrapped ? "calls " : "") + closure.function.name](
                        Sketch &sketch) { explainHeader(sketch, block, function); });
  return node;
}

Node bodyNode(Runtime &runtime, Image &image, Die function) {
  Closure closure{
      .language = "block", .function = {cxx::functionNameOf(function)}, .contextIsUnknown = true};
  setDeclaration(closure.function, function);
  nameMethod(closure.function, image);
  Node node = cxx::closureNode(std::move(closure), blockSignature(function));
  node.value.type = node.value.signature ? node.value.signature->text : "block";
  addCaptures(node, runtime, image, function, {});
  return node;
}

Node cellNode(const Cell &cell, Memory &memory) {
  uint64_t size = cell.header.size - std::min<uint64_t>(cell.headerSize, cell.header.size);
  Place value = Place::at(cell.object.address + cell.headerSize);
  Node node = bytesNode(memory, value, size);
  node.value.type = "__block cell";
  node.value.object = cell.object;
  node.explain = [=](Sketch &sketch) {
    explainCell(sketch, cell);
    sketch.part(value, size, "variable", "only a block that captures it knows its type");
  };
  return node;
}

} // namespace closure::blocks
