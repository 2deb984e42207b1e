#include "cxx/smart_pointers.h"

#include "core/words.h"
#include "cxx/library.h"
#include "cxx/runtime.h"
#include "cxx/values.h"
#include "cxx/vtables.h"

namespace closure::cxx {
namespace {

struct ControlClass {
  /// How its vtable's symbol begins.
  llvm::StringLiteral vtable;
  Library library;
  /// The member that holds the object, or a pointer to it.
  const char *member;
  bool isInPlace;
  /// Whether its first template argument is a pointer to the object, and not the object's type.
  bool namesPointer = !isInPlace;
  /// What else the symbol has in it.
  llvm::StringLiteral mentions = "";
};

constexpr std::array<ControlClass, 8> controlClasses{{
    {"_ZTVSt23_Sp_counted_ptr_inplaceI", Library::Gnu, "_M_storage", true},
    {"_ZTVSt15_Sp_counted_ptrI", Library::Gnu, "_M_ptr", false},
    {"_ZTVSt19_Sp_counted_deleterI", Library::Gnu, "_M_ptr", false},
    {"_ZTVNSt3__120__shared_ptr_emplaceI", Library::Llvm, "__storage_", true},
    {"_ZTVNSt3__120__shared_ptr_pointerI", Library::Llvm, "__data_", false},
    {"_ZTVN5boost6detail17sp_counted_impl_pI", Library::Gnu, "px_", false, false},
    {"_ZTVN5boost6detail18sp_counted_impl_pdI", Library::Gnu, "storage_", true, true,
     "13sp_ms_deleterI"},
    {"_ZTVN5boost6detail18sp_counted_impl_pdI", Library::Gnu, "ptr", false},
}};

uint64_t countsSize(Library library) { return library == Library::Gnu ? wordSize : 2 * wordSize; }

Field deleterAfter(const CxxType &deleter, uint64_t offset) {
  return {"deleter", &deleter, alignUp(offset, deleter.isSized() ? deleter.extent().alignment : 1)};
}

std::optional<Field> ownDeleterOf(const ControlBlock &block) {
  TypeRef deleter = block.type->argument(1);
  if (!deleter || deleter->kind == Kind::Enum ||
      llvm::StringRef(deleter->name()).contains("default_delete<") ||
      llvm::StringRef(deleter->name()).contains("__sp_array_delete"))
    return std::nullopt;
  // libstdc++ puts it before the pointer, and the others after.
  std::optional<Field> before =
      block.type->library() == Library::Gnu ? block.type->findField("_M_impl") : std::nullopt;
  return deleterAfter(*deleter, before ? before->offset : block.memberOffset + wordSize);
}

/// Shows what is pointed to, or only the address where its type tells no more.
Node ownedNode(const CxxType &type, const Place &place, Address address, Reader &reader) {
  const CxxType &pointee = requireArgument(type);
  bool isOpenArray = pointee.kind == Kind::Array && !pointee.count();
  if (isOpenArray || !pointee.isSized())
    return leadingTo(Node::leaf(hex(address)), isOpenArray ? *pointee.target() : pointee,
                     Place::at(address));
  if (!reader.memory.isReadable(address))
    fail("it points to {0}, which is not mapped: it is not initialised, or is damaged",
         hex(address));
  Node node = pointeeNode(pointee, address, reader);
  node.explainFirst(
      [=, &pointee, head = node.value.head, isLeaf = !node.value.count](Sketch &sketch) {
        auto [actual, start] = dynamicObject(pointee, address);
        sketch.word(place, "pointer", actual->name());
        sketch.region(actual->name(), start, actual->extent().size);
        if (isLeaf)
          sketch.part(Place::at(start), actual->extent().size, "value", head);
        else if (actual->isPolymorphic())
          sketch.word(Place::at(start), "vtable", actual->name());
      });
  return node;
}

} // namespace

bool isSharedPointer(const CxxType &type) {
  return type.templateName() == "std::shared_ptr" || type.templateName() == "boost::shared_ptr";
}

bool isWeakPointer(const CxxType &type) {
  return type.templateName() == "std::weak_ptr" || type.templateName() == "boost::weak_ptr";
}

RefCounts readCounts(Memory &memory, Address address, Library library) {
  std::array<int64_t, 2> counts{};
  if (library == Library::Gnu) {
    std::ranges::copy(memory.read<std::array<int32_t, 2>>(address + wordSize), counts.begin());
  } else {
    // libc++ stores one less.
    auto stored = memory.read<std::array<uint64_t, 2>>(address + wordSize);
    counts = {static_cast<int64_t>(stored[0] + 1), static_cast<int64_t>(stored[1] + 1)};
  }
  auto [strong, weak] = counts;
  if (strong < 0 || weak < 1 || strong > INT32_MAX || weak > INT32_MAX)
    fail("the control block at {0} has been freed, or is damaged", hex(address));
  // The owners hold one weak count between them.
  return {.strong = static_cast<uint64_t>(strong),
          .weak = static_cast<uint64_t>(weak - (strong > 0))};
}

std::optional<ControlBlock> controlBlockAt(Runtime &runtime, Address address) {
  Address pointer = runtime.memory.tryRead<Address>(address).value_or(0);
  std::optional<Symbol> vtable = vtableAt(runtime.program, pointer);
  const auto *known = llvm::find_if(controlClasses, [&](const ControlClass &each) {
    return vtable && vtable->name.starts_with(each.vtable) && vtable->name.contains(each.mentions);
  });
  if (known == controlClasses.end())
    return std::nullopt;
  ControlBlock block{.library = known->library,
                     .counts = readCounts(runtime.memory, address, known->library),
                     .type = classOfVtable(runtime, pointer),
                     .isInPlace = known->isInPlace};
  TypeRef argument = block.type ? block.type->argument(0) : nullptr;
  std::optional<Field> member = argument ? block.type->findField(known->member) : std::nullopt;
  block.memberOffset = member ? member->offset : 0;
  if (member && !known->isInPlace)
    block.deleter = ownDeleterOf(block);
  if (!member || (known->namesPointer && argument->kind != Kind::Pointer))
    return block;
  block.pointee = known->namesPointer ? argument->target() : argument;
  block.object =
      known->isInPlace ? address + member->offset : runtime.memory.word(address + member->offset);
  return block;
}

Place pointerPlace(const CxxType &type, const Place &place) {
  // libstdc++ puts a deleter that takes room first.
  bool isLast = type.library() == Library::Gnu && type.templateName() == "std::unique_ptr";
  std::optional<Field> deleter = isLast ? deleterIn(type) : std::nullopt;
  if (!deleter)
    return place;
  return place + (deleter->type->isSized() ? alignUp(deleter->type->extent().size, wordSize)
                                           : type.extent().size - wordSize);
}

std::optional<Field> deleterIn(const CxxType &type) {
  TypeRef deleter = type.argument(1);
  if (!deleter || !type.definition() || type.extent().size <= wordSize)
    return std::nullopt;
  return deleterAfter(*deleter, type.library() == Library::Gnu ? 0 : wordSize);
}

Address pointerIn(const CxxType &type, const Place &place) {
  return pointerPlace(type, place).word(type.runtime.memory);
}

Node uniquePointerNode(const CxxType &type, const Place &place, Reader &reader) {
  // A deleter may name a handle of any type to stand for the pointer.
  if (TypeRef deleter = type.argument(1);
      deleter && deleter->templateName() != "std::default_delete" && deleter->definition())
    for (Die alias : childrenOf(deleter->definition()->die, llvm::dwarf::DW_TAG_typedef))
      if (nameOf(alias) == "pointer") {
        Node node;
        node.setChildren(Shape::Fields, membersOf(type, place));
        return node;
      }
  Address address = pointerIn(type, place);
  return address ? ownedNode(type, pointerPlace(type, place), address, reader)
                 : Node::leaf("nullptr");
}

Node sharedPointerNode(const CxxType &type, const Place &place, Reader &reader) {
  Address address = pointerIn(type, place);
  Address control = (place + wordSize).word(reader.memory);
  if (control == 0)
    return address ? ownedNode(type, place, address, reader) : Node::leaf("nullptr");
  Library library = type.library() == Library::Llvm ? Library::Llvm : Library::Gnu;
  // Freeing a block overwrites its vtable pointer, but may leave counts that look right.
  if (!type.runtime.program.imageAt(reader.memory.word(control)))
    fail("the control block at {0} has been freed, or is damaged", hex(control));
  Object object{.address = address,
                .kind = "shared",
                .refCounts = readCounts(reader.memory, control, library)};
  Node node = Node::leaf("nullptr");
  if (object.refCounts->strong == 0) {
    object.state = State::Freed;
    node = Node::leaf("expired");
  } else if (address) {
    node = ownedNode(type, place, address, reader);
    if (const CxxType &pointee = requireArgument(type); pointee.isSized())
      object.size = dynamicObject(pointee, address).type->extent().size;
  }
  node.value.object = object;
  node.explainFirst([=](Sketch &sketch) {
    sketch.word(place + wordSize, "control", "the control block");
    sketch.region("control block", control, wordSize + countsSize(library));
    sketch.word(Place::at(control), "vtable", "");
    sketch.part(Place::at(control + wordSize), countsSize(library), "refcounts",
                describeCounts(object, false));
  });
  return node;
}

} // namespace closure::cxx
