#include "core/words.h"
#include "cxx/callables.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

namespace closure::cxx {
namespace {

using Route = Wrapper::Route;

void explainWrapper(Sketch &sketch, const Held &held, const Place &place,
                    const std::string &function) {
  const Wrapper &row = *held.row;
  TypeRef callable = held.target->callable;
  bool isInline = held.storage == Storage::Inline;
  uint64_t end = row.extent.size;
  if (row.route == Route::Direct) {
    sketch.word(place + row.invoker.offset, "invoker", "calls " + function);
    sketch.word(place + row.identifier.offset, "manager", "moves and destroys the callable");
    end = std::min(row.identifier.offset, row.invoker.offset);
  } else if (row.route == Route::Table) {
    sketch.word(place + row.word, "table", "its invoker calls " + function);
    end = row.word;
  } else {
    sketch.word(place + row.word, "object", isInline ? "in the wrapper itself" : "on the heap");
    if (const CxxType *owner = held.target->owner; !isInline && held.callable)
      sketch.region("object that holds the callable", held.indirect, owner->extent().size);
    sketch.word(Place::at(held.indirect), "vtable", "its invoker calls " + function);
    if (held.callable && row.library == Library::Gnu)
      sketch.part(Place::at(held.indirect + wordSize),
                  *held.callable->address() - held.indirect - wordSize, "state",
                  "what the task shares with its future");
    end = row.word;
  }
  if (end <= row.storage)
    end = row.extent.size;
  uint64_t used = row.storage;
  if (!held.callable) {
    sketch.part(place + used, end - used, "storage", "not understood: see `closure show`");
    return;
  }
  if (isInline) {
    used = held.callable->offsetFrom(place).value_or(used) +
           alignUp(callable->extent().size, wordSize);
  } else if (row.route != Route::Object) {
    sketch.word(place + row.storage, "context", callable->name());
    if (callable->kind != Kind::Function)
      sketch.region("context", *held.callable->address(), callable->extent().size);
    used += wordSize;
  }
  if (used < end)
    sketch.part(place + used, end - used, "storage", "holds no part of the callable");
}

Node unreadNode(const Target &target, bool isOptimisedOut) {
  Closure closure{.language = "c++",
                  .function = target.function,
                  .contextIsUnknown = true,
                  .candidates = target.candidates,
                  .notes = {target.missing}};
  if (isOptimisedOut) {
    if (target.callable->definition())
      closure.function = bodyOf(*target.callable, {}).function;
    closure.notes = {"where it keeps its captures is not known here. Build with -O0"};
  }
  return closureNode(std::move(closure), std::nullopt);
}

/// For a wrapper whose thunks have no symbols.
Node strippedNode(Runtime &runtime, const Wrapper &row, const Place &place) {
  Memory &memory = runtime.memory;
  Address word = (place + row.word).word(memory) & ~row.tagBits;
  Address inFile = row.route == Route::Object ? memory.tryRead<Address>(word).value_or(0) : word;
  // This throws if the file is missing or was replaced, which is then the true cause.
  if (Image *image = runtime.program.imageAt(inFile))
    image->module();
  std::optional<Address> invoker = attempt([&] {
    Place table = row.route == Route::Direct
                      ? place
                      : Place::at(row.route == Route::Table ? word : memory.word(word));
    return runtime.program.isCode((table + row.identifier.offset).word(memory))
               ? (table + row.invoker.offset).word(memory)
               : 0;
  });
  if (!invoker || !runtime.program.isCode(*invoker))
    fail("this {0} is not initialised, has been destroyed, or is damaged", row.name);
  Image &image = *runtime.program.imageAt(*invoker);
  if (image.module().symbols().containing(image.toFile(*invoker)))
    fail(
        "this {0} is not initialised, is damaged, or is of a version that is not supported: {1} is "
        "not one of its thunks",
        row.name, hex(*invoker));
  return closureNode(
      {.language = "c++",
       .entry = invoker,
       .contextIsUnknown = true,
       .notes = {format("its code in {0} has no symbol. Build it with -g, and do not strip it",
                        image.name)}},
      std::nullopt);
}

} // namespace

Node heldNode(const Held &held, const Place &place, Reader &reader,
              std::optional<Signature> signature) {
  const Target &target = *held.target;
  bool isDeclared = signature.has_value();
  if (!signature)
    signature = parseSignature(target.signature);
  Node node = held.callable ? callableNode(*target.callable, *held.callable, reader,
                                           {held.invoker, signature, held.storage})
                            : unreadNode(target, target.callable != nullptr);
  if (!node.value.closure)
    node = closureNode(
        {.language = "c++",
         .notes = {format("it holds an empty {0}, so a call will fail", target.callable->name())}},
        std::nullopt);
  Closure &closure = *node.value.closure;
  closure.entry = held.invoker;
  ++closure.thunks;
  if (signature)
    node.value.signature = signature;
  if (!isDeclared)
    node.value.type = held.row->name + (signature ? "<" + signature->text + ">" : "");
  node.explainFirst([=, function = closure.function.name.empty()
                                       ? node.value.head
                                       : closure.function.name](Sketch &sketch) {
    // Without a type, nobody else knows how large the wrapper is.
    if (!isDeclared && place.address())
      sketch.region(held.row->name, *place.address(), held.row->extent.size);
    explainWrapper(sketch, held, place, function);
  });
  return node;
}

Node wrapperNode(const CxxType &type, const Place &place, Reader &reader) {
  std::vector<const Wrapper *> rows = wrappersOf(type);
  std::string name = typeNameOf(type.die);
  std::vector<llvm::StringRef> arguments = argumentsOf(name);
  Signature signature =
      parseSignature(arguments.empty() ? "" : arguments[0]).value_or(Signature{name});
  Node node = Node::leaf("empty");
  if (!isEmpty(*rows[0], place, reader.memory)) {
    for (const Wrapper *row : rows)
      if (std::optional<Held> held = readWrapper(type.runtime, *row, place))
        return heldNode(*held, place, reader, signature);
    node = strippedNode(type.runtime, *rows[0], place);
  }
  node.value.signature = signature;
  return node;
}

} // namespace closure::cxx
