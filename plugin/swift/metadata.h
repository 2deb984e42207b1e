// The layout of the runtime's metadata records, on Linux, where there is no Objective-C.
#pragma once

#include "core/address.h"

namespace closure::swift {

enum class MetadataKind : uint64_t {
  Class = 0,
  Struct = 0x200,
  Enum = 0x201,
  Optional = 0x202,
  Opaque = 0x300,
  Tuple = 0x301,
  Function = 0x302,
  Existential = 0x303,
  Metatype = 0x304,
  ExistentialMetatype = 0x306,
  ExtendedExistential = 0x307,
  /// A closure's context, or a box whose content has a fixed size.
  Local = 0x400,
  GenericBox = 0x500,
  ErrorBox = 0x501,
  Task = 0x502,
  Job = 0x503,
};

struct ClassMetadata {
  MetadataKind kind;
  Address superclass;
  uint32_t flags;
  uint32_t addressPoint;
  uint32_t instanceSize;
  uint16_t alignmentMask;
  uint16_t reserved;
  uint32_t classSize;
  uint32_t classAddressPoint;
  Address descriptor;
};

struct LocalMetadata {
  MetadataKind kind;
  uint32_t firstOffset;
  /// The capture descriptor of a context or a fixed box; the content's metadata of a generic box.
  Address description;
};

} // namespace closure::swift
