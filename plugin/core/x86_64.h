// Everything that depends on the processor: registers, calling conventions, instructions.
#pragma once

#include "core/memory.h"

#include <llvm/ADT/ArrayRef.h>

namespace closure {

class Frame;

/// Numbered as in DWARF.
enum class Register : uint8_t {
  // clang-format off
  Rax, Rdx, Rcx, Rbx, Rsi, Rdi, Rbp, Rsp, R8, R9, R10, R11, R12, R13, R14, R15, Rip, Xmm0, Xmm1,
  // clang-format on
  Xmm15 = Xmm0 + 15,
};

namespace abi {

constexpr const char *architecture = "x86_64";
/// The register that points to a thread's control block, as LLDB names it.
constexpr const char *threadPointer = "fs_base";
constexpr Register stackPointer = Register::Rsp;
constexpr Register programCounter = Register::Rip;
constexpr Register firstArgument = Register::Rdi;
constexpr Register secondArgument = Register::Rsi;
constexpr Register firstResult = Register::Rax;
constexpr Register secondResult = Register::Rdx;
constexpr Register firstRealResult = Register::Xmm0;
constexpr Register secondRealResult = Register::Xmm1;
constexpr Register swiftContext = Register::R13;
constexpr Register swiftError = Register::R12;
constexpr Register swiftAsyncContext = Register::R14;

/// A leaf function may keep variables this far below the stack pointer.
constexpr uint64_t redZone = 128;

/// Swift passes a value by address when it needs more registers than this.
constexpr unsigned swiftMaxRegisters = 4;

std::string nameOf(Register reg);

/// Where the indirect call or jump at the start of `code` goes, if that is what it is. The frame
/// must be stopped on it.
std::optional<Address> indirectTarget(llvm::ArrayRef<uint8_t> code, Frame &frame, Memory &memory);

/// The length of a call to a fixed address.
constexpr uint64_t directCallSize = 5;

/// The target of the direct call at `address`, whose bytes start `code`, if that is what it is.
std::optional<Address> directCallTarget(llvm::ArrayRef<uint8_t> code, Address address);

/// The same for an unconditional jump, short or far.
std::optional<Address> directJumpTarget(llvm::ArrayRef<uint8_t> code, Address address);

struct Calls {
  std::vector<Address> targets;
  /// Of far jumps, which may be tail calls.
  std::vector<Address> jumps;
  /// The offsets at which it loads from, or calls through, something other than the stack.
  std::vector<uint64_t> tableOffsets;
};

/// Whatever in `code`, which is at `address`, looks like a call. It does not know where
/// instructions begin, so the caller must confirm each.
Calls possibleCalls(llvm::ArrayRef<uint8_t> code, Address address);

/// The first instruction in `code`, which is at `address`, that takes the address `target`.
std::optional<Address> instructionTaking(llvm::ArrayRef<uint8_t> code, Address address,
                                         Address target);

/// The greatest offset at which `code` seems to use Swift's context register.
uint64_t lastContextOffset(llvm::ArrayRef<uint8_t> code);

/// The slot that a stub in the procedure linkage table jumps through.
std::optional<Address> stubSlot(llvm::ArrayRef<uint8_t> code, Address address);

/// Whether no other pointer can have been put in the first two argument registers by the time that
/// the function `code` has run to `offset`. It errs towards no.
bool keepsFirstArgument(llvm::ArrayRef<uint8_t> code, uint64_t offset);

/// The async context that a Swift async function was entered with. `executed` is its code from
/// the entry up to the frame's position.
std::optional<Address> asyncContextAtEntry(llvm::ArrayRef<uint8_t> executed, Frame &frame,
                                           Memory &memory);

/// Whether a function leaves the register as it found it.
bool isPreserved(Register reg);

/// Whether this is the code that `makecontext` has a fiber return to. Its symbol is often stripped.
bool endsFiber(llvm::ArrayRef<uint8_t> code);

} // namespace abi
} // namespace closure
