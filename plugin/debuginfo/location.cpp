#include "debuginfo/location.h"

#include "core/error.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/DataExtractor.h>

namespace closure {
namespace {

using namespace llvm::dwarf;

constexpr uint64_t maxHeldBytes = 4096;
constexpr uint8_t gnuImplicitPointer = 0xf2;

[[noreturn]] void damaged() { fail("the debug information gives a location that is not valid"); }
[[noreturn]] void optimisedOut() { fail("optimised out: the program does not keep it here"); }

Register registerNumbered(uint64_t number) {
  if (number > static_cast<uint64_t>(Register::Xmm15))
    fail("the value is in a register that is not supported");
  return static_cast<Register>(number);
}

/// A word that is not known stays on the stack as such, so that one lost piece of a value does
/// not hide the others.
using Operand = std::optional<uint64_t>;

class Evaluator {
public:
  Evaluator(llvm::ArrayRef<uint8_t> expression, const LocationContext &context)
      : data(expression, /*IsLittleEndian=*/true, wordSize), context(context) {}
  Evaluator(const Evaluator &) = delete;
  Evaluator &operator=(const Evaluator &) = delete;
  ~Evaluator() { llvm::consumeError(cursor.takeError()); }

  Place run() {
    while (!data.eof(cursor)) {
      execute(data.getU8(cursor));
      if (!cursor)
        damaged();
    }
    if (pieces.empty())
      return finishPiece().value_or(Place());
    return Place::holding(std::move(pieces));
  }

  std::string firstFailure;
  bool foundAny = false;

private:
  template <class Read> Operand known(Read read) {
    try {
      return read();
    } catch (const Error &error) {
      if (firstFailure.empty())
        firstFailure = error.what();
      return std::nullopt;
    }
  }

  template <class Hook, class... Arguments> Operand ask(const Hook &hook, Arguments... arguments) {
    return hook ? known([&] { return hook(arguments...); }) : std::nullopt;
  }

  Operand registerWord(uint64_t number) {
    return context.frame ? known([&] { return context.frame->word(registerNumbered(number)); })
                         : std::nullopt;
  }

  void pushOffset(Operand base, uint64_t offset) {
    stack.push_back(base ? Operand(*base + offset) : std::nullopt);
  }

  Operand pop() {
    if (stack.empty())
      damaged();
    return stack.pop_back_val();
  }

  void pick(uint64_t index) {
    if (index >= stack.size())
      damaged();
    stack.push_back(Operand(stack[stack.size() - 1 - index]));
  }

  template <class Operation> void unary(Operation operation) {
    Operand operand = pop();
    stack.push_back(operand ? known([&] { return operation(*operand); }) : std::nullopt);
  }

  template <class Operation> void binary(Operation operation) {
    Operand right = pop();
    Operand left = pop();
    stack.push_back(left && right ? Operand(operation(*left, *right)) : std::nullopt);
  }

  void load(uint64_t size) {
    if (!std::exchange(skipsLoad, false))
      unary([&](Address address) { return Place::at(address).number(context.memory, size); });
  }

  void inRegister(uint64_t number) {
    Register reg = registerNumbered(number);
    std::vector<uint8_t> bytes(reg >= Register::Xmm0 ? 2 * wordSize : wordSize);
    if (context.frame && context.frame->readRegister(reg, bytes))
      result = Place::holding({bytes.begin(), bytes.end()});
  }

  void entryValue() {
    llvm::StringRef block = data.getBytes(cursor, data.getULEB128(cursor));
    auto operation = block.size() == 1 ? static_cast<uint8_t>(block[0]) : 0;
    bool namesRegister = operation >= DW_OP_reg0 && operation <= DW_OP_reg31;
    stack.push_back(namesRegister
                        ? ask(context.entryValue, registerNumbered(operation - DW_OP_reg0))
                        : std::nullopt);
    skipsLoad = context.entryValueIsLoaded;
  }

  std::optional<Place> finishPiece() {
    std::optional<Place> place = std::exchange(result, std::nullopt);
    if (!place && !stack.empty() && stack.back())
      place = Place::at(*stack.back());
    stack.clear();
    foundAny |= place.has_value();
    return place;
  }

  void piece(uint64_t size) {
    if (size > maxHeldBytes - pieces.size())
      fail("the value is in more pieces than are supported");
    Place place = finishPiece().value_or(Place());
    for (uint64_t offset = 0; offset < size; ++offset) {
      uint8_t byte = 0;
      bool isKnown = (place + offset).tryRead(context.memory, bytesOf(byte));
      pieces.push_back(isKnown ? std::optional(byte) : std::nullopt);
    }
  }

  /// Swift gives a Bool's one bit as a piece. No whole byte of what follows it can be trusted.
  void bitPiece() {
    uint64_t bits = data.getULEB128(cursor);
    if (data.getULEB128(cursor) != 0 || bits % 8 != 0)
      fail("the value is kept in parts of bytes, which is not supported");
    piece(bits / 8);
  }

  void execute(uint8_t operation) {
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
      stack.emplace_back(operation - DW_OP_lit0);
    else if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31)
      inRegister(operation - DW_OP_reg0);
    else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
      pushOffset(registerWord(operation - DW_OP_breg0), data.getSLEB128(cursor));
    else if (!constant(operation) && !arithmetic(operation))
      locate(operation);
  }

  bool constant(uint8_t operation) {
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
      unsigned form = operation - DW_OP_const1u;
      unsigned size = 1U << (form / 2);
      uint64_t bits = data.getUnsigned(cursor, size);
      stack.emplace_back(form % 2 ? llvm::SignExtend64(bits, size * 8) : bits);
    } else if (operation == DW_OP_constu) {
      stack.emplace_back(data.getULEB128(cursor));
    } else if (operation == DW_OP_consts) {
      stack.emplace_back(data.getSLEB128(cursor));
    } else {
      return false;
    }
    return true;
  }

  bool arithmetic(uint8_t operation) {
    switch (operation) {
    case DW_OP_dup: pick(0); break;
    case DW_OP_over: pick(1); break;
    case DW_OP_pick: pick(data.getU8(cursor)); break;
    case DW_OP_drop: pop(); break;
    case DW_OP_swap: {
      Operand top = pop();
      Operand under = pop();
      stack.append({top, under});
      break;
    }
    case DW_OP_plus_uconst: pushOffset(pop(), data.getULEB128(cursor)); break;
    case DW_OP_plus: binary(std::plus()); break;
    case DW_OP_minus: binary(std::minus()); break;
    case DW_OP_mul: binary(std::multiplies()); break;
    case DW_OP_and: binary(std::bit_and()); break;
    case DW_OP_or: binary(std::bit_or()); break;
    case DW_OP_xor: binary(std::bit_xor()); break;
    case DW_OP_shl: binary([](uint64_t a, uint64_t b) { return b < 64 ? a << b : 0; }); break;
    case DW_OP_shr: binary([](uint64_t a, uint64_t b) { return b < 64 ? a >> b : 0; }); break;
    case DW_OP_neg: unary(std::negate()); break;
    case DW_OP_not: unary(std::bit_not()); break;
    default: return false;
    }
    return true;
  }

  void locate(uint8_t operation) {
    switch (operation) {
    case DW_OP_nop: break;
    case DW_OP_addr: stack.push_back(ask(context.address, data.getU64(cursor))); break;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
      stack.push_back(ask(context.indexedAddress, data.getULEB128(cursor)));
      break;
    case DW_OP_fbreg: pushOffset(ask(context.frameBase), data.getSLEB128(cursor)); break;
    case DW_OP_call_frame_cfa:
      stack.push_back(context.frame ? Operand(context.frame->canonicalFrameAddress())
                                    : std::nullopt);
      break;
    case DW_OP_regx: inRegister(data.getULEB128(cursor)); break;
    case DW_OP_bregx: {
      Operand base = registerWord(data.getULEB128(cursor));
      pushOffset(base, data.getSLEB128(cursor));
      break;
    }
    case DW_OP_deref: load(wordSize); break;
    case DW_OP_deref_size: load(data.getU8(cursor)); break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value: entryValue(); break;
    case DW_OP_stack_value:
      if (Operand value = pop())
        result = Place::ofWords({*value});
      stack.clear();
      break;
    case DW_OP_implicit_value: {
      llvm::StringRef bytes = data.getBytes(cursor, data.getULEB128(cursor));
      result = Place::holding({bytes.bytes_begin(), bytes.bytes_end()});
      break;
    }
    case DW_OP_implicit_pointer:
    case gnuImplicitPointer:
      // A pointer to something that is not in memory has no value, but the other pieces may.
      data.getU32(cursor);
      data.getSLEB128(cursor);
      break;
    case DW_OP_piece: piece(data.getULEB128(cursor)); break;
    case DW_OP_bit_piece: bitPiece(); break;
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
      fail("it is thread-local. Find its address with `v &name` and use --address");
    default: fail("optimised out: its location uses DWARF operation {0}", hex(operation));
    }
  }

  llvm::DataExtractor data;
  llvm::DataExtractor::Cursor cursor{0};
  const LocationContext &context;
  llvm::SmallVector<Operand> stack;
  /// Set when the current piece is not in memory.
  std::optional<Place> result;
  Place::Bytes pieces;
  bool skipsLoad = false;
};

} // namespace

Place evaluateLocation(llvm::ArrayRef<uint8_t> expression, const LocationContext &context) {
  Evaluator evaluator(expression, context);
  Place place = evaluator.run();
  if (evaluator.foundAny)
    return place;
  if (evaluator.firstFailure.empty())
    optimisedOut();
  throw Error(evaluator.firstFailure);
}

} // namespace closure
