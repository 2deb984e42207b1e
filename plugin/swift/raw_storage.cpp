// The structs of Synchronization that have no fields, but room for a value of another type.
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

class RawStorageType final : public SwiftType {
public:
  RawStorageType(Runtime &runtime, Identity identity, TypeRef content)
      : SwiftType(runtime, std::move(identity)), content(*content) {}

  bool isCallable() const override { return content.isCallable(); }
  Node open(const Place &place, Reader &reader) const override {
    return openAs(content, place, reader);
  }

private:
  Layout computeLayout() const override {
    const Layout &inner = content.layout();
    return {.size = inner.size,
            .alignment = inner.alignment,
            .isTrivial = false,
            .isAddressOnly = true};
  }
  void listReferences(References &references) const override {
    references.include(content.references(), 0, "");
  }

  const SwiftType &content;
};

} // namespace

TypeRef rawStorageType(Runtime &runtime, SwiftType::Identity identity) {
  std::string name = identity.nominal->path();
  if (identity.arguments.size() != 1 || (name != "_Cell" && name != "Atomic"))
    return nullptr;
  TypeRef content = identity.arguments[0];
  bool isScalar = content->is(SwiftType::Kind::Value) && !content->id.nominal &&
                  content->knownLayout() && content->layout().isTrivial;
  if (name == "Atomic" && !isScalar)
    content = unknownType(runtime, content->name(),
                          "only the program's own code can decode this atomic value");
  if (name == "_Cell")
    identity.spelling = content->name();
  return runtime.make<RawStorageType>(std::move(identity), content);
}

} // namespace closure::swift
