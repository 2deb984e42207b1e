// The types that have no parts: numbers, pointers, metatypes, and those we cannot see into.
#include "core/scalars.h"
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

class UnknownType final : public SwiftType {
public:
  UnknownType(Runtime &runtime, std::string spelling, std::string why)
      : SwiftType(runtime, {Kind::Unknown, std::move(spelling), "?", std::move(why)}) {}

  Node open(const Place &, Reader &) const override { throw Error(id.variant); }

private:
  Layout computeLayout() const override { throw Error(id.variant); }
};

enum class Encoding : uint8_t { Signed, Unsigned, Real, Boolean, Pointer, Bytes };

class ScalarType final : public SwiftType {
public:
  /// `valueBits` is set where the type does not use all the bits of its bytes.
  ScalarType(Runtime &runtime, Identity identity, Encoding encoding, Layout given,
             unsigned valueBits = 0)
      : SwiftType(runtime, std::move(identity)), encoding(encoding), fixed(given),
        valueBits(valueBits) {
    if (valueBits > 0 && fixed.size <= wordSize)
      fixed.extraInhabitants =
          std::min<uint64_t>(llvm::maxUIntN(fixed.size * 8) - llvm::maxUIntN(valueBits), INT32_MAX);
    fixed.narrowFloats = encoding == Encoding::Real && fixed.size < wordSize;
  }

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const override {
    if (fixed.extraInhabitants == 0 || valueBits == 0)
      return SwiftType::extraInhabitant(place, source);
    uint64_t number = place.number(source, fixed.size);
    if (number >> valueBits == 0)
      return std::nullopt;
    return number - (uint64_t{1} << valueBits);
  }

  Node open(const Place &place, Reader &) const override {
    switch (encoding) {
    case Encoding::Signed: return integerNode(memory, place, fixed.size, true);
    case Encoding::Unsigned: return integerNode(memory, place, fixed.size, false);
    case Encoding::Real: return realNode(memory, place, fixed.size);
    case Encoding::Boolean: return booleanNode(memory, place);
    case Encoding::Pointer: return pointer(place.word(memory));
    case Encoding::Bytes: break;
    }
    return bytesNode(memory, place, fixed.size);
  }

private:
  Layout computeLayout() const override { return fixed; }

  void listReferences(References &references) const override {
    if (encoding == Encoding::Pointer)
      references.entries.push_back({.kind = References::Kind::Borrowed,
                                    .pointee = id.arguments.empty() ? nullptr : id.arguments[0]});
    references.isPartial = encoding == Encoding::Bytes && fixed.size >= wordSize;
  }

  Node pointer(Address address) const {
    Node node = Node::leaf(hex(address));
    if (!id.arguments.empty())
      node.setChildren(Shape::Fields, {{"pointee", id.arguments[0], Place::at(address)}});
    node.expands = false;
    return node;
  }

  Encoding encoding;
  Layout fixed;
  unsigned valueBits;
};

class MetatypeType final : public SwiftType {
public:
  MetatypeType(Runtime &runtime, TypeRef instance, bool isThin)
      : SwiftType(runtime, {Kind::Metatype,
                            instance->operand() + ".Type",
                            isThin ? "thin" : "thick",
                            "",
                            {instance}}),
        isThin(isThin) {}

  Node open(const Place &place, Reader &) const override {
    TypeRef type = isThin ? id.arguments[0] : typeOfMetadata(runtime, place.word(memory));
    return Node::leaf(type->operand() + ".self");
  }

private:
  Layout computeLayout() const override { return isThin ? Layout() : Layout::pointers(1, true); }

  void listReferences(References &) const override {}

  bool isThin;
};

struct ScalarRow {
  llvm::StringLiteral name;
  Encoding encoding;
  uint8_t size;
};

constexpr std::array<ScalarRow, 22> scalars{{
    {"Int", Encoding::Signed, 8},
    {"Int8", Encoding::Signed, 1},
    {"Int16", Encoding::Signed, 2},
    {"Int32", Encoding::Signed, 4},
    {"Int64", Encoding::Signed, 8},
    {"Int128", Encoding::Signed, 16},
    {"UInt", Encoding::Unsigned, 8},
    {"UInt8", Encoding::Unsigned, 1},
    {"UInt16", Encoding::Unsigned, 2},
    {"UInt32", Encoding::Unsigned, 4},
    {"UInt64", Encoding::Unsigned, 8},
    {"UInt128", Encoding::Unsigned, 16},
    {"Float16", Encoding::Real, 2},
    {"Float", Encoding::Real, 4},
    {"Double", Encoding::Real, 8},
    {"Float80", Encoding::Real, 16},
    {"Bool", Encoding::Boolean, 1},
    {"UnsafePointer", Encoding::Pointer, 8},
    {"UnsafeMutablePointer", Encoding::Pointer, 8},
    {"UnsafeRawPointer", Encoding::Pointer, 8},
    {"UnsafeMutableRawPointer", Encoding::Pointer, 8},
    {"OpaquePointer", Encoding::Pointer, 8},
}};

uint64_t bytesFor(unsigned bits) { return llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)); }

} // namespace

TypeRef unknownType(Runtime &runtime, std::string spelling, std::string why) {
  return runtime.make<UnknownType>(std::move(spelling), std::move(why));
}

TypeRef opaqueBytesType(Runtime &runtime, std::string spelling, const Layout &layout) {
  std::string erased = format("{0}/{1}", spelling, layout.size);
  return runtime.make<ScalarType>(
      SwiftType::Identity{.spelling = std::move(spelling), .erased = std::move(erased)},
      Encoding::Bytes, layout);
}

TypeRef scalarType(Runtime &runtime, llvm::StringRef name, const Types &arguments) {
  const auto *row =
      llvm::find_if(scalars, [&](const ScalarRow &each) { return each.name == name; });
  if (row == scalars.end())
    return nullptr;
  return runtime.make<ScalarType>(standardIdentity(name, arguments), row->encoding,
                                  Layout::trivial(row->size, row->encoding == Encoding::Pointer),
                                  row->encoding == Encoding::Boolean ? 1 : 0);
}

TypeRef builtinType(Runtime &runtime, llvm::StringRef name) {
  constexpr uint64_t defaultActorSize = 12 * wordSize;
  constexpr unsigned maxBits = 512;
  std::string spelling = "Builtin." + name.str();
  auto scalar = [&](Encoding encoding, Layout layout, unsigned bits = 0) {
    return runtime.make<ScalarType>(standardIdentity(spelling, {}), encoding, layout, bits);
  };
  unsigned count = 0;
  unsigned bits = 0;
  if (llvm::is_contained({"NativeObject", "BridgeObject", "UnknownObject", "AnyObject"}, name))
    return objectType(runtime, spelling);
  if (name == "RawPointer")
    return scalar(Encoding::Pointer, Layout::trivial(wordSize, 1));
  if (name == "RawUnsafeContinuation" || name == "Job")
    return scalar(Encoding::Pointer, Layout::pointers(1, true));
  if (name == "Word")
    return scalar(Encoding::Unsigned, Layout::trivial(wordSize));
  if (name == "Executor" || name == "ImplicitActor")
    return scalar(Encoding::Bytes, Layout::pointers(2, true));
  if (name == "DefaultActorStorage" || name == "NonDefaultDistributedActorStorage")
    return scalar(Encoding::Bytes, Layout::trivial(defaultActorSize));
  if (name.consume_front("Vec") && !name.consumeInteger(10, count) && name.consume_front("x") &&
      count <= maxBits)
    return scalar(Encoding::Bytes,
                  Layout::trivial(count * builtinType(runtime, name)->layout().size));
  if (name.consume_front("Int") && !name.getAsInteger(10, bits) && bits <= maxBits)
    return scalar(Encoding::Unsigned, Layout::trivial(bytesFor(bits)), bits);
  if (name.consume_front("FPIEEE") && !name.getAsInteger(10, bits) && bits <= maxBits)
    return scalar(Encoding::Real, Layout::trivial(bytesFor(bits)));
  return unknownType(runtime, spelling, "the layout of " + spelling + " is not known");
}

TypeRef metatypeType(Runtime &runtime, TypeRef instance, bool isThin) {
  return runtime.make<MetatypeType>(instance, isThin);
}

} // namespace closure::swift
