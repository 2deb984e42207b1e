#include "debuginfo/scope.h"

#include "debuginfo/call_frame.h"
#include "debuginfo/die.h"
#include "debuginfo/line_table.h"

namespace closure {
namespace {

using namespace llvm::dwarf;

Die blockWithin(Die parent, FileAddress position) {
  for (Die child : parent.children())
    if ((child.getTag() == DW_TAG_lexical_block || child.getTag() == DW_TAG_inlined_subroutine) &&
        covers(rangesOf(child), position))
      return child;
  return {};
}

void addVariables(Die block, std::vector<Die> &variables) {
  for (Die child : block.children()) {
    if (child.getTag() == DW_TAG_GNU_formal_parameter_pack)
      llvm::append_range(variables, childrenOf(child, DW_TAG_formal_parameter));
    else if ((child.getTag() == DW_TAG_variable || child.getTag() == DW_TAG_formal_parameter) &&
             !hasAttribute(child, DW_AT_declaration))
      variables.push_back(child);
  }
}

Place constantPlace(const llvm::DWARFFormValue &value) {
  if (auto block = value.getAsBlock())
    return Place::holding({block->begin(), block->end()});
  if (!value.isFormClass(llvm::DWARFFormValue::FC_Constant))
    fail("it is a constant of a form that is not supported");
  return Place::ofWords({value.getRawUValue()});
}

} // namespace

Scope::Scope(Program &program, Frame &frame) : program(program), frame(&frame) {
  // A caller's pc is past its call, perhaps in another block. But a frame that Swift's LLDB makes
  // for a suspended async function, off the stack, is at the place where it will resume.
  bool isAtCall = !frame.isInnermost() && program.memory.isOnStack(frame.canonicalFrameAddress());
  position = frame.pc() - (isAtCall ? 1 : 0);
  image = program.imageAt(position);
  if (!image)
    return;
  machineFunction = function = image->functionAt(position);
  if (!function)
    return;
  unsigned depth = frame.inlineDepth();
  blocks = {function};
  while (Die block = blockWithin(blocks.back(), image->toFile(position))) {
    if (block.getTag() == DW_TAG_inlined_subroutine) {
      if (depth-- == 0)
        break;
      function = block;
      blocks.clear();
    }
    blocks.push_back(block);
  }
  if (function == machineFunction && blocks.size() == 1 && languageOf(function) == DW_LANG_Swift)
    findResumedVariables();
}

void Scope::findResumedVariables() {
  FirstLine first = firstLineOf(function);
  if (image->toFile(position) >= first.end)
    return;
  FileAddress last{static_cast<uint64_t>(first.end) - 1};
  for (Die block = blockWithin(function, last); block && block.getTag() == DW_TAG_lexical_block;
       block = blockWithin(block, last))
    addVariables(block, resumed);
  std::erase_if(resumed, [&](Die variable) { return lineOf(variable) >= first.line; });
}

std::vector<Die> Scope::variables() const {
  std::vector<Die> found;
  for (Die block : blocks) {
    std::vector<Die> concrete;
    addVariables(block, concrete);
    // A variable that was optimised away remains in the abstract function only. It must still be
    // found, or a global of the same name would answer for it.
    std::vector<Die> abstract;
    if (originOf(block) != block)
      addVariables(originOf(block), abstract);
    for (Die variable : abstract)
      if (llvm::none_of(concrete, [&](Die kept) { return originOf(kept) == variable; }))
        found.push_back(variable);
    llvm::append_range(found, concrete);
  }
  llvm::append_range(found, resumed);
  return found;
}

Die Scope::variableNamed(llvm::StringRef name) const {
  std::vector<Die> all = variables();
  for (Die variable : llvm::reverse(all))
    if (nameOf(variable) == name)
      return variable;
  return {};
}

bool Scope::isInPrologue() const {
  if (!machineFunction || !frame->isInnermost())
    return false;
  std::optional<FileAddress> end = prologueEnd(machineFunction);
  FileAddress here = image->toFile(position);
  return end && here < *end && here >= *entryOf(machineFunction);
}

LocationContext Scope::locationContext(Die variable) const {
  LocationContext context{program.memory, frame};
  context.address = [this](uint64_t address) { return image->toProcess(FileAddress{address}); };
  context.indexedAddress = [this, variable](uint64_t index) {
    auto item = variable.getDwarfUnit()->getAddrOffsetSectionItem(index);
    if (!item)
      fail("the debug information gives an address that is not valid");
    return image->toProcess(FileAddress{item->Address});
  };
  if (!machineFunction)
    return context;
  context.frameBase = [this] {
    if (toBlock(machineFunction.find(DW_AT_frame_base)) ==
            llvm::ArrayRef<uint8_t>(DW_OP_call_frame_cfa) &&
        rangesOf(machineFunction).size() > 1)
      return frameAddressAt(*image, position, *frame);
    Place base = evaluate(machineFunction, DW_AT_frame_base, {program.memory, frame});
    return base.address() ? *base.address() : base.word(program.memory);
  };
  return context;
}

Place Scope::evaluate(Die die, Attribute attribute, const LocationContext &context) const {
  for (const llvm::DWARFLocationExpression &entry : orEmpty(die.getLocations(attribute)))
    if (!entry.Range || covers({*entry.Range}, image->toFile(position))) {
      bool isInFrame = !entry.Range && !entry.Expr.empty() && entry.Expr[0] == DW_OP_fbreg;
      if (isInFrame && isInPrologue())
        fail("it is not initialised yet: the function has only just been entered. Step once");
      return evaluateLocation(entry.Expr, context);
    }
  fail("optimised out: the program does not keep it at this point");
}

Place Scope::locate(Die variable, const LocationContext &context) const {
  if (std::optional<llvm::DWARFFormValue> value = variable.findRecursively(DW_AT_const_value))
    return constantPlace(*value);
  // A static local of an inlined function has its one location on the abstract entry.
  return evaluate(hasAttribute(variable, DW_AT_location) ? variable : originOf(variable),
                  DW_AT_location, context);
}

} // namespace closure
