// DWARF locations and x86-64 instructions, on made-up registers.
#include "debuginfo/location.h"
#include "fakes.h"

#include <llvm/BinaryFormat/Dwarf.h>

using namespace closure;
using namespace closure::test;
using namespace llvm::dwarf;

namespace {

constexpr Address base = FakeMemory::base;

struct Machine {
  Machine() {
    frame.registers = {{Register::Rax, 7},
                       {Register::Rbx, base + 64},
                       {Register::R13, base},
                       {Register::Rip, base}};
    memory.put(base + 56, {base + 128, 11, 12});
  }

  Place locate(const std::vector<uint8_t> &expression) {
    return evaluateLocation(
        expression, {.memory = memory, .frame = &frame, .frameBase = [] { return base + 64; }});
  }

  std::optional<Address> target(std::vector<uint8_t> code) {
    code.resize(16);
    return abi::indirectTarget(code, frame, memory);
  }

  FakeMemory memory;
  FakeFrame frame;
};

} // namespace

TEST_CASE_METHOD(Machine, "a variable in a frame, behind a pointer, and in a register") {
  CHECK(locate({DW_OP_fbreg, 0x78}).address() == base + 56);
  CHECK(locate({DW_OP_fbreg, 0x78, DW_OP_deref, DW_OP_plus_uconst, 16}).address() == base + 144);
  CHECK(locate({DW_OP_reg0}).word(memory) == 7);
  CHECK(locate({DW_OP_breg0, 3, DW_OP_stack_value}).word(memory) == 10);
}

TEST_CASE_METHOD(Machine, "a lost piece does not hide the other") {
  Place place = locate({DW_OP_reg1, DW_OP_piece, 8, DW_OP_breg3, 8, DW_OP_piece, 8});
  CHECK_THROWS_AS(place.word(memory), Error);
  CHECK((place + 8).word(memory) == 12);
  CHECK_THROWS_AS(locate({DW_OP_reg1}), Error);
  CHECK_THROWS_AS(locate({DW_OP_entry_value, 1, DW_OP_reg0, DW_OP_stack_value}), Error);
}

TEST_CASE_METHOD(Machine, "any bytes are a location or are refused") {
  auto random = seeded(3);
  unsigned located = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::vector<uint8_t> expression(1 + (random() % 8));
    std::ranges::generate(expression, [&] { return random() % 0xa4; });
    located += attempt([&] { return locate(expression); }).has_value();
  }
  CHECK(located > 0);
}

TEST_CASE_METHOD(Machine, "the target of each form of indirect call") {
  CHECK(target({0xff, 0xd0}) == 7);                          // call *%rax
  CHECK(target({0x41, 0xff, 0xd5}) == base);                 // call *%r13
  CHECK(target({0xff, 0x53, 0x08}) == 12);                   // call *8(%rbx)
  CHECK(target({0x41, 0xff, 0x64, 0xc5, 0x08}) == 11);       // jmp *8(%r13,%rax,8)
  CHECK(target({0xff, 0x15, 0x3a, 0x00, 0x00, 0x00}) == 11); // call *0x3a(%rip)
  CHECK(target({0xff, 0xc0}) == std::nullopt);               // inc %eax
}
