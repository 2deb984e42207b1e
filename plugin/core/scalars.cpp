#include "core/scalars.h"

#include "core/error.h"
#include "core/text.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>

namespace closure {
namespace {

/// The number is read back from its shortest form, so that the Float 0.1 is 0.1 in JSON too.
template <class Real> Node realLeaf(Real number) {
  std::string text = decimal(number);
  double nearest = 0;
  bool fits = std::from_chars(text.data(), text.data() + text.size(), nearest).ec == std::errc();
  return Node::leaf(std::move(text), fits ? Scalar(nearest) : Scalar());
}

} // namespace

Node integerNode(Memory &memory, const Place &place, uint64_t size, bool isSigned) {
  std::array<uint64_t, 2> words{};
  if (size == 0 || size > sizeof words)
    fail("an integer of {0} bytes is not supported", size);
  place.read(memory, bytesOf(words).first(size));
  llvm::APInt number(size * 8, words);
  Scalar scalar;
  if (isSigned && number.isSignedIntN(64))
    scalar = number.getSExtValue();
  else if (!isSigned && number.isIntN(64))
    scalar = number.getZExtValue();
  return Node::leaf(llvm::toString(number, 10, isSigned), std::move(scalar));
}

Node realNode(Memory &memory, const Place &place, uint64_t size) {
  switch (size) {
  case 2: {
    llvm::APInt bits(16, place.read<uint16_t>(memory));
    return realLeaf(llvm::APFloat(llvm::APFloat::IEEEhalf(), bits).convertToFloat());
  }
  case 4: return realLeaf(place.read<float>(memory));
  case 8: return realLeaf(place.read<double>(memory));
  case 10:
  case 16: {
    long double number = 0;
    place.read(memory, bytesOf(number).first(10));
    return realLeaf(number);
  }
  default: fail("a floating-point number of {0} bytes is not supported", size);
  }
}

Node booleanNode(Memory &memory, const Place &place) {
  auto byte = place.read<uint8_t>(memory);
  if (byte > 1)
    fail("{0} is neither true nor false: the value is not initialised, or damaged", hex(byte));
  return Node::leaf(byte ? "true" : "false", byte != 0);
}

Node bytesNode(Memory &memory, const Place &place, uint64_t size) {
  constexpr uint64_t maxShown = 32;
  std::vector<uint8_t> bytes(std::min(size, maxShown));
  place.read(memory, bytes);
  std::string text;
  for (uint8_t byte : bytes)
    text += " " + hex(byte, 2).substr(2);
  Node node = Node::leaf(
      format("<{0}:{1}{2}>", counted(size, "byte"), text, size > maxShown ? " ..." : ""));
  node.value.truncated = size > maxShown;
  return node;
}

} // namespace closure
