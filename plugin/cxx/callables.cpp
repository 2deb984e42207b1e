#include "cxx/callables.h"

#include "core/words.h"
#include "cxx/library.h"
#include "cxx/runtime.h"
#include "cxx/smart_pointers.h"
#include "cxx/spelling.h"
#include "cxx/values.h"
#include "cxx/vtables.h"

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

struct Adapter {
  llvm::StringRef name;
  /// Null if the target is the first of the arguments.
  const char *target;
  const char *arguments;
};

constexpr std::array<Adapter, 10> adapters{{
    {"std::_Bind", "_M_f", "_M_bound_args"},
    {"std::_Bind_result", "_M_f", "_M_bound_args"},
    {"std::_Bind_front", "_M_fd", "_M_bound_args"},
    {"std::_Mem_fn", "_M_pmf", nullptr},
    {"std::__bind", "__f_", "__bound_args_"},
    {"std::__bind_r", "__f_", "__bound_args_"},
    {"std::__bind_front_t", nullptr, "__bound_args_"},
    {"std::__mem_fn", "__f_", nullptr},
    {"boost::_bi::bind_t", "f_", "l_"},
    {"absl::functional_internal::FrontBinder", nullptr, "bound_args_"},
}};

const Adapter *adapterOf(const CxxType &type) {
  const auto *found =
      std::ranges::find(adapters, llvm::StringRef(type.templateName()), &Adapter::name);
  return found == adapters.end() ? nullptr : found;
}

/// The member within the classes that Boost wraps a target or a bound argument in.
Slot withoutBoostWrapper(Slot slot) {
  llvm::StringRef name = typeIn(slot).templateName();
  if (!name.starts_with("boost::_mfi::") && name != "boost::_bi::value")
    return slot;
  std::vector<Slot> members = membersOf(typeIn(slot), slot.place);
  return members.size() == 1 && members[0].type ? members[0] : slot;
}

std::vector<Slot> boundArguments(const Slot &list) {
  const CxxType &type = typeIn(list);
  if (!type.templateName().starts_with("boost::"))
    return tupleElements(type, list.place);
  // Boost keeps a member for each argument but the placeholders, or in later versions a tuple.
  std::vector<Slot> arguments = membersOf(type, list.place);
  if (arguments.size() == 1 && arguments[0].name == "data_")
    arguments = tupleElements(typeIn(arguments[0]), arguments[0].place);
  for (Slot &argument : arguments)
    if (argument.type)
      argument = withoutBoostWrapper(argument);
  return arguments;
}

/// The context is the callable's own bytes.
void setContext(Node &node, const CxxType &type, const Place &place, const Call &call) {
  Closure &closure = *node.value.closure;
  closure.context.reset();
  node.identity.reset();
  if (node.value.count == 0)
    return;
  closure.contextIsUnknown = !place.address();
  if (std::optional<Address> address = place.address()) {
    closure.context = {.address = *address,
                       .kind = "context",
                       .storage =
                           call.storage ? *call.storage : type.runtime.program.storageOf(*address),
                       .size = type.extent().size};
    node.identity = {*address, type.definition()};
  }
}

/// A lambda or a functor.
Node objectNode(const CxxType &type, const Place &place, const Call &call) {
  const Body &body = bodyOf(type, call);
  Closure closure{.language = "c++",
                  .function = body.function,
                  .type = &type,
                  .entry = body.function.address,
                  .candidates = body.candidates};
  if (!body.candidates.empty())
    closure.notes.emplace_back(
        "its operator() is overloaded, and the arguments decide which one runs");
  if (!body.signature && !call.invoker && body.candidates.empty())
    closure.notes.emplace_back(
        "it is generic or is never called, so the debug information has no one signature for it");
  Node node = closureNode(std::move(closure), body.signature);
  node.setChildren(Shape::Captures, asCaptures(membersOf(type, place)));
  setContext(node, type, place, call);
  return node;
}

TypeRef classOfMemberPointer(const CxxType &type) {
  return type.related(referenceOf(type.die, DW_AT_containing_type));
}

/// The object that a bound argument stands for when a member function is called on it.
std::optional<TypedObject> receiverOf(const Slot &argument) {
  const CxxType &type = typeIn(argument);
  const std::string &name = type.templateName();
  if (type.kind == Kind::Pointer || type.kind == Kind::Reference)
    return TypedObject{type.target(), argument.place.word(type.runtime.memory)};
  if (isSharedPointer(type) || name == "std::unique_ptr" || name == "std::reference_wrapper")
    return TypedObject{&requireArgument(type), pointerIn(type, argument.place)};
  std::optional<Address> address = argument.place.address();
  return address ? std::optional(TypedObject{&type, *address}) : std::nullopt;
}

/// The function in a vtable's slot, past the thunk that adjusts `this` for it.
Address overriderAt(Runtime &runtime, Address slot) {
  Address address = runtime.memory.word(slot);
  Image &image = *codeAt(runtime, address).image;
  std::vector<Symbol> symbols = distinctSymbolsAt(image, address);
  llvm::StringRef name = symbols.size() == 1 ? symbols[0].name : "";
  if (name.starts_with("_ZTv"))
    name = name.drop_front(2).split('_').second.split('_').second;
  else if (name.starts_with("_ZTh"))
    name = name.drop_front(2).split('_').second;
  else
    return address;
  std::optional<Symbol> method = image.module().symbols().named("_Z" + name.str());
  return method ? image.toProcess(method->address) : address;
}

/// The declaration that has this slot in the vtable of `owner`, which its first base may share.
Die virtualMethod(const CxxType &owner, uint64_t slot) {
  Nested nested(owner.runtime.depth);
  if (!owner.definition())
    return {};
  for (Die method : childrenOf(owner.definition()->die, DW_TAG_subprogram))
    if (auto location = toBlock(method.find(DW_AT_vtable_elem_location));
        location && !nameOf(method).starts_with("~") &&
        evaluateLocation(*location, {owner.runtime.memory}).address() == slot)
      return method;
  for (const Field &base : owner.fields())
    if (base.isBase && base.offset == 0 && base.expression.empty() && base.type->isPolymorphic())
      return virtualMethod(*base.type, slot);
  return {};
}

Node memberFunctionNode(const CxxType &type, const Place &place, const Slot *receiver) {
  Runtime &runtime = type.runtime;
  auto [pointer, adjustment] = place.read<std::array<uint64_t, 2>>(runtime.memory);
  if (pointer == 0)
    return Node::leaf("nullptr");
  // A virtual function is given as one more than its offset in the vtable.
  if (pointer % 2 == 0)
    return functionNode(runtime, pointer);
  TypeRef owner = classOfMemberPointer(type);
  if (std::optional<TypedObject> object = receiver ? receiverOf(*receiver) : std::nullopt)
    if (auto node = attempt([&] {
          Place base = asBase(*object->type, Place::at(object->address), *owner).value_or(Place());
          return functionNode(
              runtime,
              overriderAt(runtime, (base + adjustment).word(runtime.memory) + pointer - 1));
        }))
      return std::move(*node);
  Closure closure{.language = "c++"};
  if (Die method = adjustment == 0 ? virtualMethod(*owner, pointer / wordSize) : Die()) {
    closure.function.name = functionNameOf(method);
    setDeclaration(closure.function, method);
  }
  closure.notes.push_back(
      format("it is virtual, in slot {0}: the object that it is called on may override it",
             pointer / wordSize));
  return closureNode(std::move(closure), signatureOf(type.target()->die));
}

Node memberPointerNode(const CxxType &type, const Place &place, const Slot *receiver) {
  Node node =
      type.isCallable()
          ? memberFunctionNode(type, place, receiver)
          : closureNode({.language = "c++", .function = {describeMemberPointer(type, place)}},
                        std::nullopt);
  if (!node.value.signature && type.isCallable())
    node.value.signature = signatureOf(type.target()->die);
  return node;
}

/// A member pointer, or the `mem_fn` of one, which is the only adapter without arguments.
bool isMemberCall(const CxxType &type) {
  const Adapter *adapter = adapterOf(type);
  return type.kind == Kind::MemberPointer || (adapter && !adapter->arguments);
}

Node adapterNode(const Adapter &adapter, const CxxType &type, const Place &place, Reader &reader,
                 const Call &call) {
  std::vector<Slot> arguments;
  if (adapter.arguments)
    arguments = boundArguments(requireField(type, place, {adapter.arguments}));
  if (!adapter.target && arguments.empty())
    fail("this version of {0} is not supported", adapter.name);
  Slot target = adapter.target ? withoutBoostWrapper(requireField(type, place, {adapter.target}))
                               : arguments[0];
  if (!adapter.target)
    arguments.erase(arguments.begin());
  bool callsMember = isMemberCall(typeIn(target));
  Node node = typeIn(target).kind == Kind::MemberPointer
                  ? memberPointerNode(typeIn(target), target.place,
                                      arguments.empty() ? nullptr : arguments.data())
                  : callableNode(typeIn(target), target.place, reader, {call.invoker});
  if (!node.value.closure)
    fail("the function that it binds is empty");

  std::vector<Slot> captures(node.value.count);
  for (size_t index = 0; index < captures.size(); ++index)
    captures[index] = childOf(node, index);
  // The arguments of two binds would have the same names.
  if (!captures.empty() && captures.back().name.starts_with("#")) {
    target.name = "target";
    captures = asCaptures({target});
  }
  for (auto [index, argument] : llvm::enumerate(arguments))
    argument.name = "#" + std::to_string(index);
  arguments = asCaptures(std::move(arguments));
  if (callsMember && !arguments.empty() && arguments[0].type &&
      typeIn(arguments[0]).kind == Kind::Pointer)
    treatAsThis(arguments[0]);
  llvm::append_range(captures, arguments);
  node.setChildren(Shape::Captures, std::move(captures));
  setContext(node, type, place, call);
  ++node.value.closure->thunks;
  node.value.signature.reset();
  node.explainFirst([target, name = node.value.closure->function.name](Sketch &sketch) {
    if (typeIn(target).kind == Kind::MemberPointer)
      sketch.part(target.place, target.type->extent().size, "function", name);
  });
  return node;
}

Node pointerNode(const CxxType &type, const Place &place, Reader &reader, const Call &call) {
  TypeRef target = type.kind == Kind::Class
                       ? typeIn(requireField(type, place, {"_M_data", "__f_"})).target()
                       : type.target();
  Address address = place.word(reader.memory);
  Node node =
      address ? callableNode(*target, Place::at(address), reader, {call.invoker, call.signature})
              : Node::leaf("nullptr");
  if (target->kind == Kind::Function) {
    node.value.signature = signatureOf(target->die);
    node.explain = [place, name = node.value.closure ? node.value.closure->function.name : "none"](
                       Sketch &sketch) { sketch.word(place, "function", name); };
    return node;
  }
  node.explainFirst([=](Sketch &sketch) {
    sketch.word(place, "reference", target->name());
    sketch.region(target->name(), address, target->extent().size);
  });
  return node;
}

} // namespace

bool isAdapter(const CxxType &type) { return adapterOf(type) != nullptr; }

bool isCallableClass(const CxxType &type) {
  return type.kind == Kind::Class && (!wrappersOf(type).empty() || adapterOf(type) ||
                                      type.templateName() == "std::coroutine_handle");
}

Node closureNode(Closure closure, std::optional<Signature> signature) {
  std::string head = closure.function.shortName();
  if (head.empty() && !closure.candidates.empty())
    head = format("one of {0} functions", closure.candidates.size());
  Node node = Node::leaf(!head.empty() ? head : closure.entry ? hex(*closure.entry) : "unknown");
  node.value.closure = std::move(closure);
  node.value.signature = std::move(signature);
  node.setChildren(Shape::Captures, {});
  node.brackets = "[]";
  return node;
}

Closure closureOf(const Code &code, const char *language) {
  Closure closure{.language = language,
                  .function = code.function,
                  .entry = code.function.address,
                  .candidates = code.candidates};
  if (!code.missing.empty())
    closure.notes.push_back(code.missing);
  return closure;
}

Node functionNode(Runtime &runtime, Address address) {
  const Code &code = codeAt(runtime, address);
  Closure closure = closureOf(code, "c++");
  closure.entry = address;
  // A lambda with no captures converts to a pointer to a static member that calls it.
  if (Die owner = parentOf(code.die); isLambda(owner) && !isCallOperator(code.die)) {
    closure.function = bodyOf(*runtime.type(*code.image, owner), {address}).function;
    closure.thunks = 1;
  }
  return closureNode(std::move(closure), signatureOf(code.die));
}

Node callableNode(const CxxType &type, const Place &place, Reader &reader, const Call &call) {
  Nested nested(type.runtime.depth);
  switch (type.kind) {
  case Kind::Function: return functionNode(type.runtime, place.address().value_or(0));
  case Kind::Pointer:
  case Kind::Reference: return pointerNode(type, place, reader, call);
  case Kind::MemberPointer: return memberPointerNode(type, place, nullptr);
  case Kind::Lambda: return objectNode(type, place, call);
  case Kind::Class: break;
  default: return reader.openInside(type, place);
  }
  if (!wrappersOf(type).empty())
    return wrapperNode(type, place, reader);
  if (const Adapter *adapter = adapterOf(type))
    return adapterNode(*adapter, type, place, reader, call);
  if (type.templateName() == "std::reference_wrapper")
    return pointerNode(type, place, reader, call);
  if (type.templateName() == "std::coroutine_handle" && hasReader(type))
    return reader.openInside(type, place);
  return objectNode(type, place, call);
}

std::string describeMemberPointer(const CxxType &type, const Place &place) {
  uint64_t offset = place.word(type.runtime.memory);
  if (offset == UINT64_MAX)
    return "nullptr";
  TypeRef owner = classOfMemberPointer(type);
  std::vector<std::string> names;
  Place object = Place::holding({});
  if (owner->definition())
    for (const Slot &member : membersOf(*owner, object))
      if (member.place.offsetFrom(object) == offset)
        names.push_back(member.name);
  return names.size() == 1 ? format("&{0}::{1}", owner->name(), names[0])
                           : format("the member of {0} at offset {1}", owner->name(), offset);
}

} // namespace closure::cxx
