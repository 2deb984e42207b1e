#include "swift/descriptors.h"

#include "core/cached.h"

#include <llvm/ADT/StringExtras.h>

namespace closure::swift {
namespace {

/// A symbolic reference's bytes may be zero, so the first NUL need not be the end.
size_t mangledLength(llvm::ArrayRef<uint8_t> bytes) {
  size_t length = 0;
  while (length < bytes.size() && bytes[length] != 0) {
    uint8_t byte = bytes[length++];
    if (byte <= 0x1f)
      length += byte <= 0x17 ? 4 : 8;
  }
  return std::min(length, bytes.size());
}

} // namespace

std::string Nominal::path() const {
  return llvm::join(llvm::map_range(levels, [](const Level &level) { return level.name; }), ".");
}

Address Descriptors::relative(Address address) const {
  auto offset = program.constant<int32_t>(address);
  return offset == 0 ? 0 : address + offset;
}

Address Descriptors::indirectable(Address address) const {
  auto offset = program.constant<int32_t>(address);
  return offset & 1 ? program.memory.word(address + (offset & ~1)) : relative(address);
}

SymbolicReference Descriptors::resolve(uint8_t marker, Address target) const {
  enum : uint8_t { Context = 1, IndirectContext = 2, UniqueShape = 10, Shape = 11 };
  // A shape that is not unique starts with a pointer to its cache.
  if (marker == UniqueShape || marker == Shape)
    return {"UniqueExtendedExistentialTypeShapeSymbolicReference",
            target + (marker == Shape ? 4 : 0), false};
  if (marker != Context && marker != IndirectContext)
    return {"AccessorFunctionReference", target, true};
  if (marker == IndirectContext)
    target = program.memory.word(target);
  switch (Nominal{.flags = program.constant<uint32_t>(target)}.kind()) {
  case ContextKind::Protocol: return {"ProtocolSymbolicReference", target, true};
  case ContextKind::OpaqueType: return {"OpaqueTypeDescriptorSymbolicReference", target, false};
  default: return {"TypeSymbolicReference", target, true};
  }
}

/// A noncopyable type is hidden from old runtimes: its record leads to a function and not to a
/// name. The record's own symbol still spells the type, after its generic signature.
std::optional<Tree> Descriptors::typeBehindAccessor(Address name, llvm::ArrayRef<uint8_t> bytes) {
  constexpr uint8_t accessorMarker = 9;
  if (bytes.empty() || bytes[0] != accessorMarker)
    return std::nullopt;
  for (const Symbol &symbol : program.imageAt(name)->symbolsAt(name))
    if (llvm::StringRef text = symbol.name; text.consume_front("get_type_metadata "))
      return attempt([&] {
        std::string type = text.substr(0, text.find_first_of(" .")).str();
        return demangler.symbol("$s" + type + "D").last().last();
      });
  return std::nullopt;
}

const Tree &Descriptors::mangledTypeAt(Address address) {
  Address name = relative(address);
  return cached(mangledTypes, name, [&] {
    llvm::ArrayRef<uint8_t> bytes = program.constantsAt(name);
    if (std::optional<Tree> hidden = typeBehindAccessor(name, bytes))
      return std::move(*hidden);
    return demangler.type(llvm::toStringRef(bytes.take_front(mangledLength(bytes))),
                          [&](uint8_t marker, size_t position, int32_t offset) {
                            return resolve(marker, name + position + offset);
                          });
  });
}

const Tree &Descriptors::underlyingType(Address opaque, uint64_t ordinal) {
  constexpr uint64_t requirementSize = 12;
  Address next = opaque + descriptor::opaqueGenerics;
  if (Nominal{.flags = program.constant<uint32_t>(opaque)}.isGeneric()) {
    auto header = program.constant<GenericHeader>(next);
    if (header.flags != 0)
      fail("an opaque type with packs or values is not supported");
    next += sizeof header + alignUp(header.parameters, 4) + (header.requirements * requirementSize);
  }
  return mangledTypeAt(next + (4 * ordinal));
}

void Descriptors::addContext(Address address, Nominal &nominal) {
  Nested nested(nesting);
  Nominal context{.flags = program.constant<uint32_t>(address)};
  ContextKind kind = context.kind();
  if (kind == ContextKind::Module) {
    nominal.module = program.constantString(relative(address + descriptor::name));
    return;
  }
  addContext(indirectable(address + descriptor::parent), nominal);
  if (kind == ContextKind::Anonymous) {
    nominal.isHidden = true;
  } else if (kind == ContextKind::Extension) {
    if (const Nominal *extended = named(mangledTypeAt(address + descriptor::extendedType)))
      nominal.levels = extended->levels;
  } else if (kind == ContextKind::Protocol || kind >= ContextKind::Class) {
    nominal.parameters = {};
    if (context.isGeneric() && kind != ContextKind::Protocol) {
      Address header = address + (kind == ContextKind::Class ? descriptor::classGenerics
                                                             : descriptor::valueGenerics);
      nominal.parameters = program.constantsAt(header + sizeof(GenericHeader))
                               .take_front(program.constant<GenericHeader>(header).parameters);
    }
    size_t added = nominal.parameters.size();
    for (const Nominal::Level &outer : nominal.levels)
      added -= std::min<size_t>(added, outer.parameters);
    nominal.levels.push_back({program.constantString(relative(address + descriptor::name)).str(),
                              static_cast<unsigned>(added)});
  }
}

const Nominal &Descriptors::at(Address address) {
  return cached(nominals, address, [&] {
    Nominal nominal{address, program.constant<uint32_t>(address)};
    if (nominal.kind() != ContextKind::Protocol &&
        (nominal.kind() < ContextKind::Class || nominal.kind() > ContextKind::Enum))
      fail("{0} is not the descriptor of a Swift type", hex(address));
    addContext(address, nominal);
    return nominal;
  });
}

std::vector<Image *> Descriptors::imagesFor(llvm::StringRef module) {
  std::vector<Image *> images;
  for (bool isLikely : {true, false})
    for (Image &image : program.images())
      if (llvm::StringRef(image.name).contains(module == "Swift" ? "swiftCore" : module) ==
          isLikely)
        images.push_back(&image);
  return images;
}

const Descriptors::NameIndex &Descriptors::namesIn(Image &image) {
  return cached(names, &image, [&] {
    NameIndex index;
    for (const char *name :
         {"swift5_type_metadata", "swift5_type_metadata_2", "swift5_protocols"}) {
      AddressRange section = image.section(name);
      for (Address record = section.begin; record + 4 <= section.end; record += 4)
        attempt([&] {
          Address address = indirectable(record);
          index[program.constantString(relative(address + descriptor::name))].push_back(address);
          return true;
        });
    }
    return index;
  });
}

/// True also where the file has no symbol to ask.
bool Descriptors::symbolAgrees(const Nominal &candidate, const Tree &tree) {
  std::vector<Symbol> symbols =
      program.imageAt(candidate.descriptor)->symbolsAt(candidate.descriptor);
  std::erase_if(symbols, [](const Symbol &symbol) { return !Demangler::isMangled(symbol.name); });
  return symbols.empty() || llvm::any_of(symbols, [&](const Symbol &symbol) {
           return demangler.symbol(symbol.name)[0].last() == tree;
         });
}

const Nominal *Descriptors::named(const Tree &bound) {
  Tree tree = unbound(bound);
  if (tree.is("TypeSymbolicReference", "ProtocolSymbolicReference"))
    return &at(tree.index);
  if (!isNominal(tree))
    return nullptr;
  std::vector<std::string> parts = qualifiedName(tree);
  std::string path = llvm::join(llvm::drop_begin(parts), ".");
  bool hidden = tree.find("PrivateDeclName") || tree.find("LocalDeclName");
  for (Image *image : imagesFor(parts[0])) {
    llvm::SmallVector<const Nominal *> matches;
    for (Address address : namesIn(*image).lookup(parts.back())) {
      const Nominal &candidate = at(address);
      if (candidate.module == parts[0] &&
          (hidden ? symbolAgrees(candidate, tree)
                  : candidate.path() == path && !candidate.isHidden))
        matches.push_back(&candidate);
    }
    if (!matches.empty())
      return llvm::all_equal(matches) ? matches[0] : nullptr;
  }
  return nullptr;
}

} // namespace closure::swift
