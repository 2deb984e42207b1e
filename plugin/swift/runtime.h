// Everything that is known about the Swift code of one process. Descriptors, metadata and code do
// not change once loaded, so what is learnt from them is kept until the set of images changes.
#pragma once

#include "core/cached.h"
#include "debuginfo/source_language.h"
#include "swift/classes.h"
#include "swift/code.h"
#include "swift/context_layout.h"
#include "swift/heap_object.h"
#include "swift/reflection.h"

namespace closure::swift {

class Runtime {
public:
  Runtime(Program &program, Languages &languages, const std::string &demanglerPath)
      : program(program), memory(program.memory), languages(languages), demangler(demanglerPath),
        descriptors(program, demangler), reflection(descriptors) {}

  /// The one object for the type that these arguments construct.
  template <class Concrete, class... Arguments> TypeRef make(Arguments &&...arguments) {
    auto type = std::make_unique<Concrete>(*this, std::forward<Arguments>(arguments)...);
    const SwiftType::Identity &id = type->id;
    auto &kept = types[{id.erased + '\0' + id.spelling + '\0' + id.variant, id.arguments}];
    if (!kept)
      kept = std::move(type);
    return kept.get();
  }

  Program &program;
  Memory &memory;
  Languages &languages;
  Demangler demangler;
  Descriptors descriptors;
  Reflection reflection;
  unsigned nesting = 0;
  std::optional<uint64_t> taskSize;

  std::unordered_map<Address, TypeRef> typesByMetadata;
  std::unordered_map<Address, HeapMetadata> heapMetadata;
  std::unordered_map<Address, ClassLayout> classLayouts;
  std::unordered_map<Address, ContextLayout> contextLayouts;
  std::unordered_map<Address, Code> codes;
  std::map<std::pair<const Tree *, Bindings>, TypeRef> typesByName;

  /// For the heap commands. A kind is found by its metadata, then by its generic arguments.
  using KindKey = llvm::SmallVector<Address, 4>;
  std::map<KindKey, ObjectKind> objectKinds;
  std::unordered_map<Address, CaptureDescriptor> captureDescriptors;
  WordMap<std::unique_ptr<Site>> sites;
  std::map<std::pair<Address, const ObjectKind *>, bool> plausibleClosures;

private:
  std::map<std::pair<std::string, Types>, std::unique_ptr<SwiftType>> types;
};

} // namespace closure::swift
