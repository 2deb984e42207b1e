#include "control/instructions.h"

#include "core/x86_64.h"

#include <lldb/API/SBAddress.h>
#include <lldb/API/SBInstruction.h>
#include <lldb/API/SBInstructionList.h>

namespace closure::control {
namespace {

Instruction::Kind kindOf(lldb::SBTarget &target, lldb::SBInstruction instruction) {
  using Kind = Instruction::Kind;
  if (instruction.DoesBranch()) {
    llvm::StringRef mnemonic = instruction.GetMnemonic(target);
    if (mnemonic.contains("call"))
      return Kind::Call;
    return mnemonic.starts_with("jmp") ? Kind::Jump : Kind::Branch;
  }
  // In AT&T's syntax the destination is last.
  llvm::StringRef operands = instruction.GetOperands(target);
  bool isInFrame = operands.ends_with("(%rbp)") || operands.ends_with("(%rsp)");
  return operands.ends_with(")") && !isInFrame ? Kind::Store : Kind::Local;
}

} // namespace

std::vector<AddressRange> inProcess(const Image &image,
                                    const llvm::DWARFAddressRangesVector &code) {
  std::vector<AddressRange> ranges;
  for (const llvm::DWARFAddressRange &range : code)
    ranges.push_back(
        {image.toProcess(FileAddress{range.LowPC}), image.toProcess(FileAddress{range.HighPC})});
  return ranges;
}

std::vector<Instruction> instructionsIn(lldb::SBTarget &target, Program &program,
                                        AddressRange range) {
  llvm::ArrayRef<uint8_t> code = program.constantsAt(range.begin).take_front(range.size());
  lldb::SBInstructionList list = target.GetInstructionsWithFlavor(
      target.ResolveLoadAddress(range.begin), "att", code.data(), code.size());
  std::vector<Instruction> instructions;
  Address address = range.begin;
  for (uint32_t index = 0; index < list.GetSize(); ++index) {
    lldb::SBInstruction instruction = list.GetInstructionAtIndex(index);
    instructions.push_back({address, kindOf(target, instruction)});
    address += instruction.GetByteSize();
  }
  return instructions;
}

std::optional<Address> directTarget(Program &program, Address address) {
  llvm::ArrayRef<uint8_t> code = program.constantsAt(address);
  std::optional<Address> target = abi::directCallTarget(code, address);
  if (!target)
    target = abi::directJumpTarget(code, address);
  return target ? std::optional(program.throughStub(*target)) : std::nullopt;
}

} // namespace closure::control
