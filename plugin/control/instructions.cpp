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
  constexpr uint8_t call = 0xe8;
  constexpr uint8_t jump = 0xe9;
  constexpr uint8_t shortJump = 0xeb;
  llvm::ArrayRef<uint8_t> code = program.constantsAt(address);
  if (code.size() < abi::directCallSize)
    return std::nullopt;
  if (code[0] == shortJump)
    return address + 2 + static_cast<int8_t>(code[1]);
  if (code[0] != call && code[0] != jump)
    return std::nullopt;
  return program.throughStub(address + abi::directCallSize +
                             program.constant<int32_t>(address + 1));
}

} // namespace closure::control
