#include "cxx/references.h"

#include "core/cached.h"
#include "cxx/any.h"
#include "cxx/callables.h"
#include "cxx/containers.h"
#include "cxx/deleters.h"
#include "cxx/heap_objects.h"
#include "cxx/library.h"
#include "cxx/operations.h"
#include "cxx/runtime.h"
#include "cxx/smart_pointers.h"
#include "cxx/spent.h"
#include "cxx/vtables.h"

namespace closure::cxx {
namespace {

/// Slots at this place have their offsets for addresses.
Place origin() { return Place::at(0); }

void include(References &references, const Slot &member) {
  references.include(member.type->references(), *member.place.address(), member.name);
}

/// Bytes that are aligned for something else, which the program may construct in them.
bool isRawStorage(const Field &field, const CxxType &owner) {
  if (!field.type || field.type->kind != Kind::Array || !field.type->isSized())
    return false;
  Extent extent = field.type->extent();
  return extent.size >= wordSize && extent.alignment == 1 && owner.extent().alignment > 1 &&
         (field.isAligned || owner.fields().size() == 1 ||
          owner.die.getTag() == llvm::dwarf::DW_TAG_union_type);
}

void listFields(const CxxType &type, References &references) {
  References members;
  for (const Field &field : type.fields()) {
    // A virtual base would be met once for each class that derives from it.
    if (!field.type || !field.unavailable.empty() || !field.expression.empty() ||
        isRawStorage(field, type))
      members.isPartial = true;
    else if (field.bitSize == 0 && !field.name.starts_with("_vptr"))
      members.include(field.type->references(), field.offset, field.name);
  }
  // Even a union's only member may have been destroyed.
  if (type.die.getTag() == llvm::dwarf::DW_TAG_union_type)
    references.isPartial = !members.empty();
  else
    references = std::move(members);
}

void listArray(const CxxType &element, uint64_t count, References &references) {
  if (element.references().empty())
    return;
  references.addCustom(
      [&each = element.references(), stride = element.extent().size,
       count](Address first, Tracer &tracer) { tracer.visitElements(each, first, stride, count); });
}

/// An allocator of the program's own may have its pool outside the heap, or within an object.
bool ownsStorage(bool mayBePooled, AddressRange storage, Tracer &tracer) {
  constexpr uint64_t mostRounding = 48;
  if (tracer.owns(storage.begin, storage.size()))
    return true;
  return mayBePooled &&
         tracer.allocationAt(storage.begin).size() - storage.size() >= mostRounding &&
         tracer.ownsWithinPool(storage.begin, storage.size());
}

void listVector(const ContainerLayout &layout, const CxxType &element, bool mayBePooled,
                References &references) {
  references.addCustom([&layout, &element, mayBePooled,
                        stride = element.extent().stride()](Address vector, Tracer &tracer) {
    AddressRange used{tracer.word(vector + layout.first), tracer.word(vector + layout.count)};
    Address limit = tracer.word(vector + layout.next);
    if (used.begin == 0 || used.end < used.begin || limit < used.end ||
        !ownsStorage(mayBePooled, {used.begin, limit}, tracer))
      return;
    tracer.visitElements(tracer.referencesOf(element), used.begin, stride, used.size() / stride);
  });
}

using VisitElement = llvm::function_ref<void(Address, uint64_t index)>;

/// `owned` is the room that the container has for elements within itself.
void traceBuffers(const Elements &elements, AddressRange owned, bool mayBePooled, Tracer &tracer,
                  VisitElement visit) {
  // An empty container may still have a buffer, with what is left of its old elements.
  if (elements.buffer.size() > 0 && ownsStorage(mayBePooled, elements.buffer, tracer))
    owned = elements.buffer;
  for (uint64_t index = 0; index < elements.count; ++index) {
    Address address = elements.at(index);
    if (!owned.contains(address)) {
      owned = elements.blockOf ? elements.blockOf(index) : AddressRange();
      if (!ownsStorage(mayBePooled, owned, tracer))
        return;
    }
    visit(address, index);
  }
}

void traceNodes(const ContainerLayout &layout, Address container, Extent element, bool mayBePooled,
                Tracer &tracer, VisitElement visit) {
  uint64_t offset = alignUp(layout.nodeHeader, element.alignment);
  NodeCursor cursor(layout, tracer.word(container + layout.first));
  for (uint64_t index = 0;; ++index) {
    Address node = cursor.next([&](Address link) { return tracer.word(link); });
    if (node == 0 || node == headerOf(layout, container) ||
        !ownsStorage(mayBePooled, {node, node + offset + element.size}, tracer))
      return;
    visit(node + offset, index);
  }
}

void listContainer(const ContainerLayout &layout, const CxxType &type, References &references) {
  if (layout.structure == Structure::Bits)
    return;
  ElementLayout element = elementLayoutOf(type);
  bool mayBePooled = ownAllocatorOf(type) != nullptr;
  if (layout.structure == Structure::Vector)
    return listVector(layout, *element.value, mayBePooled, references);
  if (element.value->references().empty() && (!element.key || element.key->references().empty()))
    return;
  // The element's type may be the one that is being compiled, so it is looked into only when
  // tracing.
  uint64_t room = layout.structure == Structure::Inlined ? type.extent().size : 0;
  references.addCustom([&layout, &values = element.value->references(), element, room,
                        mayBePooled](Address container, Tracer &tracer) {
    auto nameKeys = [&] {
      return &cached(element.key->runtime.heap.keys, element.key, [&] {
        References named;
        named.include(element.key->references(), 0, "key");
        return named;
      });
    };
    const References &first = element.key ? *tracer.recall(nameKeys, element.key) : values;
    auto visit = [&](Address address, uint64_t index) {
      tracer.visitElement(first, address, index);
      if (element.key)
        tracer.visitMapped(values, address + element.valueOffset, *element.key, address);
    };
    if (layout.structure != Structure::Chain && layout.structure != Structure::Tree)
      traceBuffers(elementsOf(layout, element.extent, Place::at(container), tracer.memory()),
                   {container, container + room}, mayBePooled, tracer, visit);
    else
      traceNodes(layout, container, element.extent, mayBePooled, tracer, visit);
  });
}

void listOptional(const CxxType &type, References &references) {
  Slot value = requireField(type, origin(), {"_M_value", "__val_"});
  Slot engaged = requireField(type, origin(), {"_M_engaged", "__engaged_"});
  if (value.type->references().empty())
    return;
  references.addCustom([&held = value.type->references(), offset = *value.place.address(),
                        flag = *engaged.place.address()](Address optional, Tracer &tracer) {
    if (tracer.memory().read<uint8_t>(optional + flag) == 1)
      tracer.visit(held, optional + offset);
  });
}

void listVariant(const CxxType &type, References &references) {
  Slot tag = variantTag(type, origin());
  references.addCustom([&type, tagOffset = *tag.place.address(),
                        tagSize = tag.type->extent().size](Address variant, Tracer &tracer) {
    uint64_t index = Place::at(variant + tagOffset).number(tracer.memory(), tagSize);
    auto alternative = [&]() -> std::pair<const References *, uint64_t> {
      if (std::optional<Slot> held = variantAlternative(type, origin(), index))
        return {&held->type->references(), *held->place.address()};
      return {};
    };
    if (auto [held, offset] = tracer.recall(alternative, &type, index); held)
      tracer.visit(*held, variant + offset);
  });
}

void listAny(Runtime &runtime, References &references) {
  references.addCustom([&runtime](Address any, Tracer &tracer) {
    Address manager = tracer.word(any);
    if (manager == 0)
      return;
    AnyContent content = tracer.recall([&] { return contentOfAny(runtime, manager); }, manager);
    Address storage = any + AnyContent::storageOffset;
    if (!content.type)
      tracer.partlyTyped(any);
    else if (content.isInline)
      tracer.visit(tracer.referencesOf(*content.type), storage);
    else
      traceOwned(*content.type, tracer.word(storage), tracer);
  });
}

/// A deleter of the program's own may only give the object back to a pool that still owns it. Its
/// freeing memory would prove nothing, since that pool's list may grow.
bool isOwning(const CxxType &pointer) {
  TypeRef deleter = pointer.argument(1);
  if (!deleter || (deleter->templateName().starts_with("std::") && !deleter->isCallable()))
    return true;
  std::optional<Address> code =
      attempt([&] { return bodyOf(*deleter, {}).function.address; }).value_or(std::nullopt);
  return code && deletesItsObject(*code, requireArgument(pointer), false);
}

void listUniquePointer(const CxxType &type, References &references) {
  const CxxType &pointee = requireArgument(type);
  uint64_t offset = *pointerPlace(type, origin()).address();
  if (std::optional<Field> deleter = deleterIn(type)) {
    references.include(deleter->type->references(), deleter->offset, deleter->name);
    spareIf([offset](Address owner, Tracer &tracer) { return tracer.word(owner + offset) == 0; },
            references);
  }
  if (pointee.kind != Kind::Void && isOwning(type))
    references.addCustom(
        [&pointee](Address slot, Tracer &tracer) {
          traceOwned(pointee, tracer.word(slot), tracer);
        },
        offset);
  else
    references.entries.push_back(
        {offset, References::Kind::Borrowed, "", pointee.kind == Kind::Class ? &pointee : nullptr});
}

/// False if the class is no more than its fields.
bool listLibraryClass(const CxxType &type, References &references) {
  const std::string &name = type.templateName();
  if (!hasReader(type))
    return false;
  if (const ContainerLayout *layout = containerLayoutOf(type)) {
    listContainer(*layout, type, references);
  } else if (isSharedPointer(type) ||
             (name == "std::atomic" && type.argument(0) && isSharedPointer(*type.argument(0))) ||
             (name == "std::packaged_task" && type.library() == Library::Gnu)) {
    references.add(References::Kind::Strong, wordSize);
  } else if (std::vector<const Wrapper *> rows = wrappersOf(type); !rows.empty()) {
    references.addCustom([&type, rows](Address wrapper, Tracer &tracer) {
      llvm::any_of(rows, [&](const Wrapper *row) {
        return traceWrapper(type.runtime, *row, wrapper, tracer, true);
      });
    });
  } else if (name == "std::unique_ptr") {
    listUniquePointer(type, references);
  } else if (name == "std::any") {
    listAny(type.runtime, references);
  } else if (name == "std::optional") {
    listOptional(type, references);
  } else if (name == "std::variant") {
    listVariant(type, references);
  } else if (name == "std::tuple") {
    for (const Slot &element : tupleElements(type, origin()))
      include(references, element);
  } else if (name == "std::array") {
    references.include(requireField(type, origin(), {"_M_elems", "__elems_"}).type->references(), 0,
                       "");
  } else {
    return isWeakPointer(type) || name == "std::basic_string" || name == "std::basic_string_view";
  }
  return true;
}

void listPointer(const CxxType &type, References &references) {
  // An Objective-C object tells its own class. This stands for one that does not.
  static const ObjectKind unknownInstance{.type = "id", .references = {.isPartial = true}};
  TypeRef target = type.target();
  if (target->isObjectiveC())
    references.addCustom([](Address slot, Tracer &tracer) {
      tracer.strong(slot, tracer.word(slot), &unknownInstance);
    });
  else if (target->kind != Kind::Function)
    references.entries.push_back(
        {.kind = References::Kind::Borrowed,
         .pointee =
             target->kind == Kind::Class || target->kind == Kind::Lambda ? target : nullptr});
}

/// What an owning pointer leads to.
struct Owned {
  /// Null if it has no size.
  const References *references = nullptr;
  /// Of the object, or of each element.
  Extent extent;
  /// From the pointer to the whole object.
  uint64_t offset = 0;
};

/// What the type that a pointer is declared with tells about that.
struct Declared {
  Owned owned;
  bool isArray = false;
  bool isPolymorphic = false;
  bool isOperation = false;
};

Declared describePointee(const CxxType &type) {
  if (!type.isSized())
    return {};
  const CxxType &unit = type.kind == Kind::Array ? *type.target() : type;
  return {{&unit.references(), unit.extent()},
          &unit != &type,
          &unit == &type && type.isPolymorphic(),
          isOperationBase(type)};
}

/// `new[]` puts the count just in front of elements that have a destructor, and only those can own
/// anything.
void traceOwnedArray(const Owned &each, Address first, Tracer &tracer) {
  AddressRange room = tracer.allocationAt(first);
  uint64_t count = tracer.word(first - wordSize);
  if (first - room.begin == std::max(wordSize, each.extent.alignment) &&
      count <= (room.end - first) / each.extent.stride() && tracer.owns(first))
    tracer.visitElements(*each.references, first, each.extent.stride(), count);
}

void listBlock(References &references) {
  references.addCustom([](Address slot, Tracer &tracer) {
    Address block = tracer.word(slot);
    tracer.strong(slot, block);
    if (block != 0 && tracer.isChecking() && !tracer.kindAt(block) &&
        tracer.memory().isOnStack(block))
      tracer.suspectClosure(slot);
  });
}

} // namespace

void traceOwned(const CxxType &type, Address address, Tracer &tracer) {
  if (address == 0)
    return;
  const Declared &declared = tracer.recall([&] { return describePointee(type); }, &type);
  if (!declared.owned.references)
    return;
  if (declared.isArray)
    return traceOwnedArray(declared.owned, address, tracer);
  auto dynamic = [&] {
    auto [actual, start] = dynamicObject(type, address);
    return Owned{&actual->references(), actual->extent(), start - address};
  };
  Owned owned = declared.owned;
  if (declared.isOperation)
    owned = tracer.ask(dynamic);
  else if (declared.isPolymorphic)
    owned = tracer.recall(dynamic, &type, tracer.word(address));
  if (tracer.owns(address + owned.offset, owned.extent.size))
    tracer.visit(*owned.references, address + owned.offset);
}

void listReferences(const CxxType &type, References &references) {
  Nested nested(type.runtime.depth);
  switch (type.kind) {
  case Kind::Pointer:
  case Kind::Reference: listPointer(type, references); break;
  case Kind::Block: listBlock(references); break;
  case Kind::Array: listArray(*type.target(), type.count().value_or(0), references); break;
  case Kind::Lambda:
  case Kind::Class:
    if (type.kind == Kind::Lambda || isAdapter(type))
      references.addCustom(
          [&type](Address lambda, Tracer &tracer) { traceLambda(type, lambda, tracer); });
    else if (!listLibraryClass(type, references))
      listFields(type, references);
    spareIf(spentTestOf(type), references);
    break;
  default: break;
  }
}

} // namespace closure::cxx
