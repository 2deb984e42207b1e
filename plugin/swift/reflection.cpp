#include "swift/reflection.h"

#include "core/cached.h"
#include "core/path.h"

namespace closure::swift {
namespace {

/// No real record has more entries. It bounds what a damaged one can cost.
constexpr uint32_t maxEntries = 65536;

struct FieldDescriptor {
  int32_t type;
  int32_t superclass;
  uint16_t kind;
  uint16_t recordSize;
  uint32_t count;
};

struct RawField {
  uint32_t flags;
  int32_t type;
  int32_t name;
};

struct AssociatedTypes {
  int32_t conformingType;
  int32_t protocol;
  uint32_t count;
  uint32_t recordSize;
};

struct RawCaptures {
  uint32_t types;
  uint32_t sources;
  uint32_t bindings;
};

struct SpareBitsHeader {
  int32_t type;
  uint16_t flags;
  /// Of the record after `type`, in 32-bit words.
  uint16_t length;
};

struct SpareBitsSpan {
  uint16_t count;
  uint16_t offset;
};

} // namespace

std::vector<FieldRecord> Reflection::fieldsOf(const Nominal &nominal) {
  Address address = descriptors.relative(nominal.descriptor + descriptor::fields);
  if (address == 0)
    fail("{0} was built without reflection metadata, so its layout is not known", nominal.path());
  auto header = program.constant<FieldDescriptor>(address);
  std::vector<FieldRecord> fields;
  for (uint32_t index = 0; index < std::min(header.count, maxEntries); ++index) {
    Address record = address + sizeof header + (uint64_t{index} * header.recordSize);
    auto raw = program.constant<RawField>(record);
    llvm::StringRef name =
        program.constantString(descriptors.relative(record + offsetof(RawField, name)));
    name.consume_front(lazyStoragePrefix);
    fields.push_back({name.empty() ? "#" + std::to_string(index) : name.str(),
                      raw.type == 0 ? 0 : record + offsetof(RawField, type),
                      field<0, 1>(raw.flags) != 0});
  }
  return fields;
}

void Reflection::add(Records &into, Address record) {
  attempt([&] {
    Tree type = unbound(descriptors.mangledTypeAt(record));
    if (isNominal(type) && type[0].text == "__C")
      into.byImportedName[qualifiedName(type).back()] = record;
    else if (const Nominal *nominal = descriptors.named(type))
      (nominal->module == "__C" ? into.byImportedName[nominal->path()]
                                : into.byDescriptor[nominal->descriptor]) = record;
    return true;
  });
}

const Reflection::ImageRecords &Reflection::recordsOf(Image &image) {
  return cached(records, &image, [&] {
    constexpr uint64_t layoutRecordSize = 4 + sizeof(FixedLayout);
    ImageRecords found;
    AddressRange section = image.section("swift5_builtin");
    for (Address next = section.begin; next + layoutRecordSize <= section.end;
         next += layoutRecordSize)
      add(found.layouts, next);
    section = image.section("swift5_mpenum");
    for (Address next = section.begin; next + sizeof(SpareBitsHeader) <= section.end;
         next += 4 + (4 * uint64_t{program.constant<SpareBitsHeader>(next).length}))
      add(found.spareBits, next);
    return found;
  });
}

std::optional<FixedLayout> Reflection::layoutAt(Address record) const {
  return record ? std::optional(program.constant<FixedLayout>(record + 4)) : std::nullopt;
}

std::optional<FixedLayout> Reflection::fixedLayoutOf(const Nominal &nominal) {
  return layoutAt(recordsOf(*program.imageAt(nominal.descriptor))
                      .layouts.byDescriptor.lookup(nominal.descriptor));
}

std::optional<FixedLayout> Reflection::importedLayoutOf(llvm::StringRef name) {
  for (Image &image : program.images())
    if (Address record = recordsOf(image).layouts.byImportedName.lookup(name))
      return layoutAt(record);
  return std::nullopt;
}

std::vector<uint8_t> Reflection::spareBitsOf(const Nominal &nominal) {
  Address record = recordsOf(*program.imageAt(nominal.descriptor))
                       .spareBits.byDescriptor.lookup(nominal.descriptor);
  if (record == 0)
    fail("the program does not record which bits tell the cases of {0} apart", nominal.path());
  bool usesSpareBits = field<0, 1>(program.constant<SpareBitsHeader>(record).flags);
  if (!usesSpareBits)
    return {};
  Address address = record + sizeof(SpareBitsHeader);
  auto span = program.constant<SpareBitsSpan>(address);
  std::vector<uint8_t> mask(span.offset);
  llvm::append_range(mask, program.constantsAt(address + sizeof span).take_front(span.count));
  return mask;
}

const Tree *Reflection::associatedType(const Nominal &nominal, llvm::StringRef name) {
  for (Image *image : descriptors.imagesFor(nominal.module)) {
    AddressRange section = image->section("swift5_assocty");
    for (Address next = section.begin; next + sizeof(AssociatedTypes) <= section.end;) {
      Address conformance = next;
      auto header = program.constant<AssociatedTypes>(conformance);
      next += sizeof header;
      for (uint32_t index = 0; index < std::min(header.count, maxEntries);
           ++index, next += header.recordSize)
        if (program.constantString(descriptors.relative(next)) == name &&
            attempt([&] { return descriptors.named(descriptors.mangledTypeAt(conformance)); }) ==
                &nominal)
          return &descriptors.mangledTypeAt(next + 4);
    }
  }
  return nullptr;
}

CaptureDescriptor Reflection::captureDescriptorAt(Address address) {
  Image *image = program.imageAt(address);
  if (!image || !image->section("swift5_capture").contains(address))
    fail("{0} is not a capture descriptor", hex(address));
  auto header = program.constant<RawCaptures>(address);
  if (std::max({header.types, header.sources, header.bindings}) > maxEntries)
    fail("the capture descriptor at {0} is damaged", hex(address));
  CaptureDescriptor result{.bindings = header.bindings};
  Address next = address + sizeof header;
  for (uint32_t index = 0; index < header.types; ++index, next += 4)
    result.types.push_back(next);
  for (uint32_t index = 0; index < header.sources; ++index, next += 8)
    result.sources.push_back({next, program.constantString(descriptors.relative(next + 4))});
  return result;
}

} // namespace closure::swift
