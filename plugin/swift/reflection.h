// The reflection records that the compiler leaves in every Swift binary, stripped or not: the
// fields of each type, the captures of each closure, and the layouts that cannot be derived.
#pragma once

#include "swift/descriptors.h"

namespace closure::swift {

/// A stored property or an enum's case.
struct FieldRecord {
  std::string name;
  /// Where the relative pointer to its type is. Zero for a case without a payload.
  Address type = 0;
  bool isIndirect = false;
};

/// The layout of a type imported from C, one with a set alignment, or an enum with many payloads.
struct FixedLayout {
  uint32_t size;
  uint16_t alignment;
  uint16_t flags;
  uint32_t stride;
  uint32_t extraInhabitants;
};

struct CaptureDescriptor {
  /// How to find one generic parameter's argument, such as `B0` for the first binding.
  struct Source {
    Address parameter;
    llvm::StringRef path;
  };

  /// Where the relative pointer to each slot's type is.
  std::vector<Address> types;
  std::vector<Source> sources;
  /// The words of metadata and witness tables that come before the slots.
  uint32_t bindings = 0;
};

class Reflection {
public:
  explicit Reflection(Descriptors &descriptors)
      : descriptors(descriptors), program(descriptors.program) {}

  /// Throws if the type was built without reflection metadata.
  std::vector<FieldRecord> fieldsOf(const Nominal &nominal);

  std::optional<FixedLayout> fixedLayoutOf(const Nominal &nominal);
  std::optional<FixedLayout> importedLayoutOf(llvm::StringRef name);

  /// The bits that none of an enum's payloads uses, a mask for each byte from the first.
  std::vector<uint8_t> spareBitsOf(const Nominal &nominal);

  /// The type that `nominal` gives to the associated type `name`, or null.
  const Tree *associatedType(const Nominal &nominal, llvm::StringRef name);

  CaptureDescriptor captureDescriptorAt(Address address);

private:
  /// A section's records by the type that each describes: its descriptor, or a C type's name.
  struct Records {
    llvm::DenseMap<Address, Address> byDescriptor;
    llvm::StringMap<Address> byImportedName;
  };

  struct ImageRecords {
    Records layouts;
    Records spareBits;
  };

  const ImageRecords &recordsOf(Image &image);
  void add(Records &into, Address record);
  std::optional<FixedLayout> layoutAt(Address record) const;

  Descriptors &descriptors;
  Program &program;
  std::unordered_map<Image *, ImageRecords> records;
};

} // namespace closure::swift
