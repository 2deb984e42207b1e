// From the runtime's metadata to a type.
#include "swift/metadata.h"
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

constexpr uint64_t maxParts = 1024;

class MetadataReader {
public:
  MetadataReader(Runtime &runtime, Address address)
      : runtime(runtime), memory(runtime.memory), address(address) {}

  TypeRef read() {
    Nested nested(runtime.nesting);
    // Every type's metadata has a table of functions in front of it. A stray number has not.
    if (address % wordSize != 0 ||
        !runtime.program.isCode(memory.word(memory.word(address - wordSize))))
      refuse();
    TypeRef type = byKind();
    if (type->isFullyKnown())
      type->measure(witnessesOf(memory, address).size);
    return type;
  }

private:
  [[noreturn]] void refuse() const {
    fail("{0} is not the metadata of a Swift type", hex(address));
  }

  uint64_t word(uint64_t index) { return memory.word(address + (index * wordSize)); }
  TypeRef typeAt(uint64_t index) { return typeOfMetadata(runtime, word(index)); }

  const Nominal &descriptorAt(Address descriptor, ContextKind expected) {
    const Nominal &described = runtime.descriptors.at(descriptor);
    if (described.kind() != expected)
      refuse();
    return described;
  }

  TypeRef byKind() {
    switch (memory.read<MetadataKind>(address)) {
    case MetadataKind::Class: {
      const Nominal &described =
          descriptorAt(memory.read<ClassMetadata>(address).descriptor, ContextKind::Class);
      return nominal(described, firstMemberWord(runtime, described));
    }
    case MetadataKind::Struct: return nominal(descriptorAt(word(1), ContextKind::Struct), 2);
    case MetadataKind::Enum:
    case MetadataKind::Optional: return nominal(descriptorAt(word(1), ContextKind::Enum), 2);
    case MetadataKind::Tuple: return tuple();
    case MetadataKind::Function: return functionType(runtime, shapeOfMetadata(runtime, address));
    case MetadataKind::Existential: return existential();
    case MetadataKind::Metatype: return metatypeType(runtime, typeAt(1), false);
    case MetadataKind::ExistentialMetatype: return existentialMetatypeType(runtime, typeAt(1));
    case MetadataKind::ExtendedExistential: return extendedExistential();
    case MetadataKind::Opaque: {
      Witnesses witnesses = witnessesOf(memory, address);
      return opaqueBytesType(runtime, "Builtin", {witnesses.size, witnesses.alignment()});
    }
    default: refuse();
    }
  }

  TypeRef nominal(const Nominal &described, uint64_t next) {
    Types arguments;
    bool arePlain =
        llvm::all_of(described.parameters, [](uint8_t flags) { return field<0, 6>(flags) == 0; });
    for (uint8_t flags : described.parameters) {
      bool isStored = field<7, 1>(flags);
      arguments.push_back(
          arePlain && isStored
              ? typeAt(next++)
              : unknownType(runtime, "_", "its generic argument is not a plain type"));
    }
    return nominalType(runtime, described, std::move(arguments));
  }

  TypeRef tuple() {
    uint64_t count = word(1);
    if (count > maxParts)
      fail("a tuple of more than {0} elements is not supported", maxParts);
    std::string text = word(2) ? memory.cString(word(2), maxParts * 64) : "";
    llvm::StringRef rest = text;
    Types elements;
    std::vector<std::string> labels;
    for (uint64_t index = 0; index < count; ++index) {
      elements.push_back(typeAt(3 + (2 * index)));
      labels.push_back(rest.split(' ').first.str());
      rest = rest.split(' ').second;
    }
    return tupleType(runtime, elements, labels);
  }

  TypeRef existential() {
    uint64_t flags = word(1);
    uint64_t next = 2;
    Constraints constraints;
    if (field<30, 1>(flags))
      constraints.superclass = typeAt(next++);
    for (uint64_t count = std::min(field<32, 32>(flags), maxParts); count > 0; --count)
      constraints.protocols.push_back(&descriptorAt(word(next++), ContextKind::Protocol));
    bool isClassBound = !field<31, 1>(flags);
    constraints.isAnyObject =
        isClassBound && !constraints.superclass &&
        llvm::none_of(constraints.protocols, std::mem_fn(&Nominal::isClassBoundProtocol));
    return existentialType(runtime, constraints);
  }

  TypeRef extendedExistential() {
    constexpr uint64_t generalisationHeader = 16;
    Address shape = word(1);
    Types arguments;
    if (field<8, 1>(runtime.program.constant<uint32_t>(shape)))
      while (arguments.size() <
             runtime.program.constant<GenericHeader>(shape + generalisationHeader).parameters)
        arguments.push_back(typeAt(2 + arguments.size()));
    return extendedExistentialType(runtime, shape, std::move(arguments));
  }

  Runtime &runtime;
  Memory &memory;
  Address address;
};

} // namespace

Witnesses witnessesOf(Memory &memory, Address metadata) {
  constexpr uint64_t functions = 8;
  return memory.read<Witnesses>(memory.word(metadata - wordSize) + (functions * wordSize));
}

TypeRef typeOfMetadata(Runtime &runtime, Address address) {
  return cached(runtime.typesByMetadata, address,
                [&] { return MetadataReader(runtime, address).read(); });
}

} // namespace closure::swift
