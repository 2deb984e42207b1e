#include "swift/context.h"

#include "swift/runtime.h"
#include "swift/stack_context.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

using Kind = SwiftType::Kind;
using Declared = std::optional<Declaration>;

class HeapContext {
public:
  HeapContext(Runtime &runtime, const Code &code, const HeapObject &context)
      : runtime(runtime), code(code), context(context), start(Place::at(context.object.address)),
        pointer(Place::ofWords({context.object.address})) {
    captures.context = context.object;
    captures.bindings = specialisedBindings(runtime, code);
  }

  Captures read() {
    const HeapMetadata &metadata = *context.metadata;
    if (!metadata.isContextOrBox()) {
      readReference();
    } else if (context.object.state == State::Deiniting) {
      captures.context->state = State::Freed;
      captures.notes.emplace_back("the context has been freed, so this closure is dangling");
    } else if (metadata.kind == MetadataKind::GenericBox) {
      addBox(metadata.type, onlyCapture([&](const Declaration &each) {
               return each.type->mayBe(*metadata.type);
             }));
    } else if (metadata.captureDescriptor != 0 || !readEmptyBox()) {
      ContextLayout layout = contextLayoutOf(runtime, context);
      captures.context->size = layout.size;
      layout.mayBeBox() ? readSingle(layout) : readSlots(layout);
    }
    return std::move(captures);
  }

private:
  bool isBoxed(const Declaration &capture) const {
    return capture.type->is(Kind::Weak) || (!capture.isConstant && !code.hasCopiedVariable);
  }

  /// As the only capture, it would serve as the context itself.
  bool isContextItself(const Declaration &capture) const {
    return !isBoxed(capture) && capture.type->isSingleReference();
  }

  Declared onlyCapture(llvm::function_ref<bool(const Declaration &)> fits) {
    return nameSlots(runtime, code, captures.bindings, 1,
                     [&](const Declaration &parameter, size_t) { return fits(parameter); })[0];
  }

  void add(TypeRef type, const Place &place, const Declared &declared) {
    captures.slots.push_back(asCapture({"#0", type, place}, declared));
  }

  void addBox(TypeRef content, const Declared &declared) {
    captures.context = openBox(runtime, context.object.address, *content).value.object;
    add(boxType(runtime, content), pointer, declared);
  }

  void readReference() {
    Declared only = onlyCapture([&](const Declaration &each) {
      const Nominal *declared = each.type->is(Kind::Class) ? each.type->id.nominal : nullptr;
      return isContextItself(each) &&
             (!declared || (context.metadata->isClass() &&
                            classLayoutOf(runtime, *context.object.metadata).ancestor(declared)));
    });
    TypeRef type = context.metadata->type;
    if (only)
      type = only->type;
    else if (context.metadata->kind == MetadataKind::ErrorBox)
      type = anyErrorType(runtime);
    else if (!type)
      type = objectType(runtime, "AnyObject");
    else if (TypeRef collection = collectionStoredIn(runtime, *type))
      type = collection;
    add(type, pointer, only);
    captures.explain = [type, place = pointer](Sketch &sketch) {
      sketch.inside.push_back({"", type, place});
    };
  }

  /// The box of an empty `var` has no descriptor.
  bool readEmptyBox() {
    Declared only =
        onlyCapture([&](const Declaration &each) { return isBoxed(each) && each.type->isEmpty(); });
    if (only)
      addBox(only->type, only);
    return only.has_value();
  }

  /// For an autoclosure: no `var` that it can see could be in a box that passes for this type.
  bool isNoBoxOfAnotherType(const SwiftType &recorded) {
    return code.enclosing &&
           llvm::none_of(variablesAround(runtime, code, {}), [&](const Declaration &each) {
             return !each.isConstant && each.type->id.erased != recorded.id.erased &&
                    (!each.type->knownLayout() ||
                     each.type->layout().stride() == recorded.layout().stride());
           });
  }

  /// One value after the header: a box, or a context of one slot. Memory does not tell which.
  void readSingle(const ContextLayout &layout) {
    TypeRef recorded = layout.slots[0].type;
    bool isCertain = layout.isTypeCertain() || isNoBoxOfAnotherType(*recorded);
    Declared only = onlyCapture([&](const Declaration &each) {
      return (isContextItself(each) && !each.type->is(Kind::Class)) ||
             each.type->mayBe(*recorded) ||
             (!isCertain && each.type->knownLayout() &&
              each.type->layout().stride() == recorded->layout().stride());
    });
    if (only && isContextItself(*only) && only->type->id.erased != recorded->id.erased)
      return add(only->type, pointer, only);
    bool isDeclared = only && only->type->isFullyKnown();
    if (!isDeclared && !isCertain)
      return addUnconfirmed(recorded->layout(), only);
    TypeRef type = isDeclared ? only->type : recorded;
    if (type->is(Kind::Weak) || (only && isBoxed(*only)))
      return addBox(type, only);
    if (!only)
      return readSlots(layout);
    Layout whole{headerSize, wordSize};
    add(type, start + whole.append(type->layout()), only);
  }

  void addUnconfirmed(const Layout &layout, const Declared &declared) {
    captures.context->kind = "context or box";
    captures.notes.emplace_back(
        "boxes of one size share their description, so the type of this one value is not known");
    add(layout.isSingleReference ? objectType(runtime, "AnyObject")
                                 : opaqueBytesType(runtime, "?", {layout.size, layout.alignment}),
        start + alignUp(headerSize, layout.alignment), declared);
    captures.slots.back().mode.reset();
  }

  void readSlots(const ContextLayout &layout) {
    if (layout.isGeneric)
      captures.bindings = layout.bindings;
    captures.bindingWords = layout.bindingWords;
    llvm::ArrayRef<Field> slots = layout.slots;
    if (layout.endsWithSelf) {
      if (const Field &self = slots.back(); self.offset)
        captures.self = typeOfMetadata(runtime, (start + *self.offset).word(runtime.memory));
      slots = slots.drop_back();
    }
    auto named = nameSlots(
        runtime, code, captures.bindings, slots.size(), [&](const Declaration &each, size_t slot) {
          TypeRef type = slots[slot].type;
          return each.type->mayBe(type->is(Kind::Box) ? *type->id.arguments[0] : *type);
        });
    for (auto [index, slot, declared] : llvm::enumerate(slots, named)) {
      // An @isolated(any) closure keeps its actor in front of its captures.
      if (index == 0 && !declared && code.body && slot.type->name() == "(any Actor)?")
        continue;
      captures.slots.push_back(asCapture(slot.slotIn(start), declared));
    }
  }

  Runtime &runtime;
  const Code &code;
  const HeapObject &context;
  Place start;
  /// The context's address, as a value.
  Place pointer;
  Captures captures;
};

Captures readCaptures(Runtime &runtime, const Code &code, Address context) {
  if (code.isNonEscaping() || runtime.memory.isOnStack(context))
    if (std::optional<Captures> captures = readStackContext(runtime, code, context))
      return std::move(*captures);
  return HeapContext(runtime, code, readObject(runtime, context)).read();
}

} // namespace

Captures capturesOf(Runtime &runtime, const Code &code, Address context) {
  Captures captures;
  if (context == 0)
    return captures;
  try {
    captures = readCaptures(runtime, code, context);
  } catch (const Error &error) {
    std::optional<HeapObject> object = attempt([&] { return readObject(runtime, context); });
    captures.context = object
                           ? object->object
                           : Object{.address = context, .kind = "context", .state = State::Freed};
    captures.notes.push_back(format("the captures cannot be read: {0}", error.what()));
  }
  if (code.body &&
      llvm::any_of(captures.slots, [](const Slot &slot) { return slot.name.starts_with("#"); }))
    captures.notes.emplace_back(
        "a capture whose name the debug information does not fix is shown by its slot's number");
  return captures;
}

void explainContext(Sketch &sketch, const Captures &captures) {
  if (captures.explain)
    captures.explain(sketch);
  else if (captures.context && captures.context->metadata && captures.context->kind != "box")
    explainObject(sketch, *captures.context, captures.context->kind);
  for (uint64_t word = 0; word < captures.bindingWords; ++word)
    sketch.word(Place::at(captures.context->address + headerSize + (word * wordSize)), "binding",
                "a generic argument's metadata or witness table");
}

Node openLoneContext(Runtime &runtime, const HeapObject &context) {
  Captures captures = HeapContext(runtime, Code(), context).read();
  Node node;
  node.value.type = captures.context->kind;
  node.value.object = captures.context;
  node.setChildren(Shape::Fields, captures.slots);
  node.explain = [captures](Sketch &sketch) { explainContext(sketch, captures); };
  return node;
}

} // namespace closure::swift
