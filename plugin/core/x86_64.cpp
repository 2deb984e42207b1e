#include "core/x86_64.h"

#include "core/frame.h"

#include <llvm/Support/Endian.h>

namespace closure::abi {
namespace {

using Code = llvm::ArrayRef<uint8_t>;

/// In the order in which instructions number them.
constexpr std::array encoded{Register::Rax, Register::Rcx, Register::Rdx, Register::Rbx,
                             Register::Rsp, Register::Rbp, Register::Rsi, Register::Rdi,
                             Register::R8,  Register::R9,  Register::R10, Register::R11,
                             Register::R12, Register::R13, Register::R14, Register::R15};

struct Rex {
  uint8_t bits = 0;

  static bool is(uint8_t byte) { return (byte & 0xf0) == 0x40; }
  unsigned reg(unsigned low) const { return low | field<2, 1>(bits) << 3; }
  unsigned index(unsigned low) const { return low | field<1, 1>(bits) << 3; }
  unsigned base(unsigned low) const { return low | field<0, 1>(bits) << 3; }
};

struct ModRm {
  uint8_t bits;

  unsigned mode() const { return field<6, 2>(bits); }
  unsigned reg() const { return field<3, 3>(bits); }
  unsigned rm() const { return field<0, 3>(bits); }
  bool isRegister() const { return mode() == 3; }
};

bool consume(Code &code, Code bytes) {
  if (code.take_front(bytes.size()) != bytes)
    return false;
  code = code.drop_front(bytes.size());
  return true;
}

int64_t displacement32(Code code) {
  return static_cast<int32_t>(llvm::support::endian::read32le(code.data()));
}

/// The address that a memory operand names. `operand` starts at its ModRM byte, which is at
/// `address`.
std::optional<Address> effectiveAddress(Code operand, Address address, Rex rex, Frame &frame) {
  ModRm modRm{operand[0]};
  bool hasSib = modRm.rm() == 4;
  size_t length = hasSib ? 2 : 1;
  if (operand.size() < length + 4)
    return std::nullopt;
  Code rest = operand.drop_front(length);
  ModRm sib{operand[1]};
  unsigned base = hasSib ? sib.rm() : modRm.rm();
  Address result = 0;
  if (hasSib && rex.index(sib.reg()) != 4)
    result = frame.word(encoded[rex.index(sib.reg())]) << sib.mode();
  if (modRm.mode() == 0 && base == 5)
    return result + displacement32(rest) + (hasSib ? 0 : address + length + 4);
  result += frame.word(encoded[rex.base(base)]);
  if (modRm.mode() == 1)
    return result + static_cast<int8_t>(rest[0]);
  return result + (modRm.mode() == 2 ? displacement32(rest) : 0);
}

/// The target of the instruction with this opcode and a 32-bit displacement.
std::optional<Address> farTarget(uint8_t opcode, Code code, Address address) {
  if (code.size() < directCallSize || !consume(code, {opcode}))
    return std::nullopt;
  return address + directCallSize + displacement32(code);
}

std::optional<Address> farJumpTarget(Code code, Address address) {
  return farTarget(0xe9, code, address);
}

/// Errs towards yes, since it does not know where instructions begin.
bool mayWriteR14(Code code) {
  constexpr unsigned r14 = 14;
  constexpr uint8_t storeRegister = 0x89;
  constexpr uint8_t loadRegister = 0x8b;
  for (; code.size() >= 2; code = code.drop_front()) {
    if (!Rex::is(code[0]))
      continue;
    Rex rex{code[0]};
    uint8_t opcode = code[1];
    bool popsOrSets = (opcode & 0xf8) == 0x58 || (opcode & 0xf0) == 0xb0;
    if (popsOrSets && rex.base(opcode & 7) == r14)
      return true;
    size_t operand = opcode == 0x0f ? 3 : 2;
    if (operand >= code.size())
      continue;
    ModRm modRm{code[operand]};
    if ((rex.reg(modRm.reg()) == r14 && opcode != storeRegister) ||
        (modRm.isRegister() && rex.base(modRm.rm()) == r14 && opcode != loadRegister))
      return true;
  }
  return false;
}

} // namespace

std::string nameOf(Register reg) {
  constexpr std::array names{"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                             "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip"};
  auto number = static_cast<size_t>(reg);
  return number < names.size() ? names[number] : "xmm" + std::to_string(number - names.size());
}

std::optional<Address> indirectTarget(Code code, Frame &frame, Memory &memory) {
  constexpr uint8_t noTrack = 0x3e;
  const uint8_t *start = code.data();
  consume(code, {noTrack});
  Rex rex;
  if (!code.empty() && Rex::is(code[0])) {
    rex.bits = code[0];
    code = code.drop_front();
  }
  if (!consume(code, {0xff}) || code.empty())
    return std::nullopt;
  ModRm modRm{code[0]};
  bool isCallOrJump = modRm.reg() == 2 || modRm.reg() == 4;
  if (!isCallOrJump)
    return std::nullopt;
  if (modRm.isRegister())
    return frame.word(encoded[rex.base(modRm.rm())]);
  std::optional<Address> slot =
      effectiveAddress(code, frame.pc() + (code.data() - start), rex, frame);
  return slot ? std::optional(memory.word(*slot)) : std::nullopt;
}

std::optional<Address> directCallTarget(Code code, Address address) {
  return farTarget(0xe8, code, address);
}

std::optional<Address> directJumpTarget(Code code, Address address) {
  if (code.size() >= 2 && code[0] == 0xeb)
    return address + 2 + static_cast<int8_t>(code[1]);
  return farJumpTarget(code, address);
}

Calls possibleCalls(Code code, Address address) {
  Calls calls;
  for (; code.size() >= 3; code = code.drop_front(), ++address) {
    if (std::optional<Address> target = directCallTarget(code, address))
      calls.targets.push_back(*target);
    if (std::optional<Address> target = farJumpTarget(code, address))
      calls.jumps.push_back(*target);
    ModRm modRm{code[1]};
    bool loadsOrCalls = code[0] == 0x8b || (code[0] == 0xff && modRm.reg() == 2);
    if (!loadsOrCalls || modRm.rm() == 4)
      continue;
    if (modRm.mode() == 1)
      calls.tableOffsets.push_back(static_cast<int8_t>(code[2]));
    else if (modRm.mode() == 2 && code.size() >= 6)
      calls.tableOffsets.push_back(displacement32(code.drop_front(2)));
  }
  std::erase_if(calls.tableOffsets,
                [](uint64_t offset) { return static_cast<int64_t>(offset) < 0; });
  return calls;
}

std::optional<Address> instructionTaking(Code code, Address address, Address target) {
  // lea target(%rip), reg
  constexpr size_t size = 7;
  for (; code.size() >= size; code = code.drop_front(), ++address)
    if (Rex::is(code[0]) && code[1] == 0x8d && ModRm{code[2]}.mode() == 0 &&
        ModRm{code[2]}.rm() == 5 && address + size + displacement32(code.drop_front(3)) == target)
      return address;
  return std::nullopt;
}

uint64_t lastContextOffset(Code code) {
  int64_t last = 0;
  for (; code.size() >= 4; code = code.drop_front()) {
    Code operand = code.drop_front(code[1] == 0x0f ? 3 : 2);
    ModRm modRm{operand[0]};
    if (!Rex::is(code[0]) || encoded[Rex{code[0]}.base(modRm.rm())] != swiftContext)
      continue;
    if (modRm.mode() == 1 && operand.size() >= 2)
      last = std::max<int64_t>(last, static_cast<int8_t>(operand[1]));
    else if (modRm.mode() == 2 && operand.size() >= 5)
      last = std::max(last, displacement32(operand.drop_front()));
  }
  return last;
}

std::optional<Address> stubSlot(Code code, Address address) {
  const uint8_t *start = code.data();
  consume(code, {0xf3, 0x0f, 0x1e, 0xfa}); // endbr64
  consume(code, {0xf2});                   // bnd
  if (!consume(code, {0xff, 0x25}) || code.size() < 4)
    return std::nullopt;
  return address + (code.data() - start) + 4 + displacement32(code);
}

bool keepsFirstArgument(Code code, uint64_t offset) {
  auto isArgument = [](unsigned number) {
    return encoded[number] == firstArgument || encoded[number] == secondArgument;
  };
  for (size_t at = 0; offset > 0 && at + 1 < code.size(); ++at) {
    Code rest = code.drop_front(at);
    if (at < offset) {
      bool calls = rest[0] == 0xe8 || (rest[0] == 0xff && ModRm{rest[1]}.reg() == 2);
      bool isWide = rest.size() > 2 && Rex::is(rest[0]) && field<3, 1>(rest[0]);
      Rex rex{rest[0]};
      ModRm modRm{isWide ? rest[2] : uint8_t{}};
      bool writes =
          isWide && (rest[1] == 0x89 ? modRm.isRegister() && isArgument(rex.base(modRm.rm()))
                                     : rest[1] == 0x0f || isArgument(rex.reg(modRm.reg())));
      if (calls || writes)
        return false;
      continue;
    }
    // A loop may have come back from any of the code below.
    uint64_t target = directJumpTarget(rest, at).value_or(UINT64_MAX);
    if ((rest[0] & 0xf0) == 0x70)
      target = at + 2 + static_cast<int8_t>(rest[1]);
    else if (rest.size() >= 5 && (rest[0] & 0xf0) == 0x80 && code[at - 1] == 0x0f)
      target = at + 5 + displacement32(rest.drop_front());
    if (target <= offset)
      return false;
  }
  return offset <= code.size();
}

std::optional<Address> asyncContextAtEntry(Code executed, Frame &frame, Memory &memory) {
  Code rest = executed;
  consume(rest, {0x48, 0x0f, 0xba, 0xed, 0x3c}); // bts $60, %rbp
  // A function with a frame pointer saves the context under it: push %rbp; push %r14.
  if (consume(rest, {0x55, 0x41, 0x56}))
    return memory.word(frame.canonicalFrameAddress() - (3 * wordSize));
  if (mayWriteR14(executed))
    return std::nullopt;
  return frame.word(swiftAsyncContext);
}

bool isPreserved(Register reg) {
  return llvm::is_contained({"rbx", "rbp", "r12", "r13", "r14", "r15"}, std::string(nameOf(reg)));
}

bool endsFiber(Code code) {
  consume(code, {0xf3, 0x0f, 0x1e, 0xfa}); // endbr64
  // mov %rbx, %rsp; mov (%rsp), %rdi
  return consume(code, {0x48, 0x89, 0xdc, 0x48, 0x8b, 0x3c, 0x24});
}

} // namespace closure::abi
