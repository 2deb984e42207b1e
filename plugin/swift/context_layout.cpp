#include "swift/context_layout.h"

#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

class LayoutBuilder {
public:
  LayoutBuilder(Runtime &runtime, Address context, CaptureDescriptor descriptor)
      : runtime(runtime), context(context), descriptor(std::move(descriptor)) {}

  ContextLayout build() {
    layout.bindingWords = descriptor.bindings;
    layout.isGeneric = !descriptor.sources.empty();
    // An argument may come from a slot, whose offset may need another argument.
    std::vector<CaptureDescriptor::Source> waiting = descriptor.sources;
    do
      placeSlots();
    while (std::erase_if(waiting, [&](const auto &source) { return bindFrom(source); }) > 0);
    layout.endsWithSelf =
        !descriptor.types.empty() &&
        attempt([&] {
          return runtime.descriptors.mangledTypeAt(descriptor.types.back()).child("DynamicSelf") !=
                 nullptr;
        }) == true;
    return std::move(layout);
  }

private:
  void placeSlots() {
    layout.slots.clear();
    for (Address type : descriptor.types)
      layout.slots.push_back({"#" + std::to_string(layout.slots.size()),
                              recordedType(runtime, type, layout.bindings)});
    Layout whole{headerSize + (layout.bindingWords * wordSize), wordSize};
    layout.size = placeFields(layout.slots, whole) ? std::optional(whole.size) : std::nullopt;
  }

  bool bindFrom(const CaptureDescriptor::Source &source) {
    try {
      const Tree &parameter = runtime.descriptors.mangledTypeAt(source.parameter);
      llvm::StringRef path = source.path;
      if (parameter.is("DependentGenericParamType"))
        bind(layout.bindings, parameter[0].index, parameter[1].index, follow(path));
      return true;
    } catch (const Error &) {
      return false;
    }
  }

  /// `B` is a binding, `R` the class of a captured object, `M` a captured metatype, and `G` a
  /// generic argument of the source that follows. Each takes a number.
  TypeRef follow(llvm::StringRef &path) {
    Nested nested(runtime.nesting);
    char kind = path.empty() ? '\0' : path.front();
    path = path.substr(1);
    uint64_t index = 0;
    if (path.consumeInteger(10, index))
      kind = '\0';
    TypeRef type = nullptr;
    if (kind == 'B' && index < layout.bindingWords)
      type =
          typeOfMetadata(runtime, runtime.memory.word(context + headerSize + (index * wordSize)));
    else if (kind == 'G')
      type = boundTo({follow(path)->id.arguments}, 0, index);
    else if ((kind == 'R' || kind == 'M') && index < layout.slots.size() &&
             layout.slots[index].offset)
      type = typeInSlot(layout.slots[index]);
    if (!type)
      fail("a generic argument cannot be found");
    return type;
  }

  /// As the class that the slot declares, of which the object's may be a subclass.
  TypeRef typeInSlot(const Field &slot) {
    bool isMetatype = slot.type->is(SwiftType::Kind::Metatype);
    Address word = runtime.memory.word(context + *slot.offset);
    Address metadata = isMetatype ? word : runtime.memory.word(word);
    TypeRef declared = isMetatype ? slot.type->id.arguments[0] : slot.type;
    if (!declared->is(SwiftType::Kind::Class))
      return typeOfMetadata(runtime, metadata);
    return classLayoutOf(runtime, metadata).ancestor(declared->id.nominal);
  }

  Runtime &runtime;
  Address context;
  CaptureDescriptor descriptor;
  ContextLayout layout;
};

} // namespace

bool ContextLayout::isTypeCertain() const {
  const Layout *only = mayBeBox() ? slots[0].type->knownLayout() : nullptr;
  return !only || (!only->isTrivial && !only->isSingleReference);
}

ContextLayout contextLayoutOf(Runtime &runtime, const HeapObject &context) {
  Address metadata = *context.object.metadata;
  if (auto found = runtime.contextLayouts.find(metadata); found != runtime.contextLayouts.end())
    return found->second;
  if (context.metadata->captureDescriptor == 0)
    fail("the program does not describe this context: it was built without reflection metadata, "
         "or captures an opened existential or a parameter pack");
  ContextLayout layout =
      LayoutBuilder(runtime, context.object.address,
                    runtime.reflection.captureDescriptorAt(context.metadata->captureDescriptor))
          .build();
  if (!layout.isGeneric)
    runtime.contextLayouts.emplace(metadata, layout);
  return layout;
}

} // namespace closure::swift
