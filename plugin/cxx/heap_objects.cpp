#include "cxx/heap_objects.h"

#include "core/cached.h"
#include "cxx/callables.h"
#include "cxx/coroutines.h"
#include "cxx/deleters.h"
#include "cxx/references.h"
#include "cxx/runtime.h"
#include "cxx/smart_pointers.h"
#include "cxx/spelling.h"
#include "cxx/spent.h"
#include "cxx/vtables.h"

#include <llvm/Support/SaveAndRestore.h>

namespace closure::cxx {
namespace {

using Callable = HeapKnowledge::Callable;
using Route = Wrapper::Route;

/// Where the wrappers with one pair of thunks keep their callable.
struct Plan {
  TypeRef type = nullptr;
  uint64_t size = 0;
  bool isInline = false;
  /// From the start of the wrapper, or of the object that the wrapper points to.
  uint64_t offset = 0;
  /// Not set for a bind expression, whose target is one of its values, and so varies.
  const Callable *callable = nullptr;
  /// The callable is another wrapper.
  bool isWrapper = false;

  Plan &hold(const CxxType &held) {
    type = &held;
    size = held.extent().size;
    isWrapper = !wrappersOf(held).empty();
    return *this;
  }
};

std::string adviceFor(const std::string &capture, std::optional<Mode>) {
  if (capture.starts_with("#"))
    return "bind a std::weak_ptr, or use a lambda that captures one,";
  return format("capture `{0}` as a std::weak_ptr", capture);
}

/// Reads one such callable in full, and keeps where each of its captures lies.
const Callable &callableAt(const CxxType &type, Address address, uint64_t variety,
                           const Call &call = {}) {
  return cached(type.runtime.heap.callables, {&type, variety}, [&] {
    Reader reader(type.runtime.memory, {});
    Node node = callableNode(type, Place::at(address), reader, call);
    Callable callable{.size = type.extent().size};
    const std::optional<Closure> &closure = node.value.closure;
    callable.hasContext = closure && closure->context && closure->context->address == address;
    if (!callable.hasContext)
      return callable;
    callable.site = {closure->function, adviceFor,
                     type.kind == Kind::Lambda || isAdapter(type) ? &type : nullptr};
    for (uint64_t index = 0; index < node.value.count; ++index) {
      Slot capture = childOf(node, index);
      std::optional<uint64_t> offset = capture.place.offsetFrom(Place::at(address));
      if (capture.type && offset && *offset < callable.size)
        callable.captures.include(capture.type->references(), *offset, capture.name);
      else
        callable.captures.isPartial = true;
    }
    return callable;
  });
}

/// Without debug information, only the function's name is known.
const Callable &unreadCallable(Runtime &runtime, const Target &target) {
  return cached(runtime.heap.callables, {&target, 0},
                [&] { return Callable{.site = {target.function}, .hasContext = true}; });
}

std::optional<Plan> planFor(Runtime &runtime, const Wrapper &row, Address wrapper) {
  std::optional<Held> held = readWrapper(runtime, row, Place::at(wrapper));
  if (!held)
    return std::nullopt;
  Plan plan{.isInline = held->storage == Storage::Inline};
  if (!held->callable) {
    plan.callable = &unreadCallable(runtime, *held->target);
    return plan;
  }
  plan.hold(*held->target->callable);
  plan.offset =
      row.route == Route::Object ? *held->callable->address() - held->indirect : row.storage;
  if (plan.type->kind == Kind::Lambda)
    plan.callable = &callableAt(*plan.type, *held->callable->address(), 0, {held->invoker});
  return plan;
}

void traceCallable(const Plan &plan, Address slot, Address context, Tracer &tracer) {
  const CxxType &type = *plan.type;
  if (plan.isWrapper)
    return tracer.visit(tracer.referencesOf(type), context);
  uint64_t first = plan.callable ? 0 : tracer.word(context);
  uint64_t variety = first != 0 && type.runtime.program.imageAt(first) ? first : 0;
  const Callable &callable =
      *(plan.callable
            ? plan.callable
            : tracer.recall([&] { return &callableAt(type, context, variety); }, &type, variety));
  if (callable.hasContext)
    tracer.ownedClosure(callable.site, slot, context, callable.size, callable.captures);
}

std::optional<ObjectKind> controlBlockKind(Runtime &runtime, const ControlBlock &block,
                                           Address vtable) {
  ObjectKind kind{.type = block.pointee ? block.pointee->name() : "shared object",
                  .references = {.isPartial = !block.pointee}};
  kind.strongCount = [library = block.library](Address address,
                                               ScannedMemory &words) -> std::optional<uint64_t> {
    uint64_t word = words.word(address + wordSize);
    uint64_t count = library == Library::Gnu ? field<0, 32>(word) : word + 1;
    return count <= INT32_MAX ? std::optional(count) : std::nullopt;
  };
  if (block.deleter)
    kind.references.include(block.deleter->type->references(), block.deleter->offset, "deleter");
  // libstdc++ destroys the deleter only with the last weak_ptr, which the deleter may hold.
  if (block.library == Library::Gnu && !kind.references.entries.empty()) {
    ObjectKind remains{"expired shared_ptr", {kind.references.entries}, block.type->extent().size};
    spareIf([](Address, Tracer &) { return true; }, remains.references);
    kind.remains = std::make_shared<ObjectKind>(std::move(remains));
  }
  // Each library has the function that ends the object just after the block's two destructors.
  constexpr uint64_t disposeOffset = 2 * wordSize;
  if (!block.pointee)
    return kind;
  kind.size = block.type->extent().size;
  if (block.isInPlace)
    kind.references.include(block.pointee->references(), block.memberOffset, "");
  else if (block.deleter &&
           !deletesItsObject(runtime.memory.word(vtable + disposeOffset), *block.pointee, true))
    kind.references.entries.push_back(
        {block.memberOffset, References::Kind::Borrowed, "", block.pointee});
  else
    kind.references.addCustom(
        [&pointee = *block.pointee](Address slot, Tracer &tracer) {
          traceOwned(pointee, tracer.word(slot), tracer);
        },
        block.memberOffset);
  return kind;
}

std::optional<ObjectKind> readKind(Runtime &runtime, Address address, Address vtable) {
  if (runtime.program.isCode(vtable))
    return coroutineKindAt(runtime, address, runtime.heap.coroutines[vtable]);
  if (!vtableAt(runtime.program, vtable))
    return std::nullopt;
  if (std::optional<ControlBlock> block = controlBlockAt(runtime, address))
    return controlBlockKind(runtime, *block, vtable);
  if (runtime.program.imageAt(vtable)->module().debugInfo().isEmpty() ||
      wholeObject(runtime.memory, address) != address)
    return std::nullopt;
  for (const Wrapper &row : wrappers()) {
    std::optional<Held> held =
        row.route == Route::Object ? readWrapperObject(runtime, row, address) : std::nullopt;
    if (!held || !held->callable)
      continue;
    ObjectKind kind{.type = row.name, .size = held->target->owner->extent().size};
    kind.references.addCustom(
        [plan = Plan().hold(*held->target->callable),
         offset = *held->callable->address() - address](Address object, Tracer &tracer) {
          traceCallable(plan, 0, object + offset, tracer);
        });
    return kind;
  }
  TypeRef type = classOfVtable(runtime, vtable);
  return type ? std::optional(ObjectKind{type->name(), type->references(), type->extent().size})
              : std::nullopt;
}

bool fillsAllocation(const Wrapper &row, Address wrapper, Tracer &tracer) {
  AddressRange allocation = tracer.allocationAt(wrapper);
  return allocation.begin == wrapper && allocation.size() < 2 * row.extent.size;
}

llvm::SmallVector<const Wrapper *, 1> rowsFor(Program &program, Address word) {
  llvm::SmallVector<const Wrapper *, 1> rows;
  Image *image = program.imageAt(word);
  std::optional<Symbol> symbol = image && image->isUsable()
                                     ? image->module().symbols().containing(image->toFile(word))
                                     : std::nullopt;
  if (!symbol || !symbol->name.starts_with("_Z"))
    return rows;
  for (const Wrapper &row : wrappers()) {
    const Wrapper::Thunk &thunk = row.identifier.offset == row.word || row.route == Route::Object
                                      ? row.identifier
                                      : row.invoker;
    // A table's symbol is a member of the wrapper's class, or of a base that is named after it.
    bool fits = row.route == Route::Table
                    ? !program.isCode(word) && !symbol->name.starts_with("_ZT") &&
                          symbol->name.contains_insensitive("function")
                    : thunk.templateName && symbol->name.contains(thunk.templateName);
    if (fits && row.owns)
      rows.push_back(&row);
  }
  return rows;
}

} // namespace

bool traceWrapper(Runtime &runtime, const Wrapper &row, Address wrapper, Tracer &tracer,
                  bool isTyped) {
  uint64_t word = tracer.word(wrapper + row.word);
  if ((word & ~row.tagBits) == 0 || !row.owns)
    return false;
  uint64_t first = row.route == Route::Object ? tracer.word(word) : word;
  uint64_t second = row.route == Route::Direct ? tracer.word(wrapper + row.identifier.offset) ^
                                                     tracer.word(wrapper + row.invoker.offset)
                                               : 0;
  const std::optional<Plan> &plan =
      tracer.recall([&] { return planFor(runtime, row, wrapper); }, &row, first, second);
  if (!plan)
    return false;

  bool isInline = row.route == Route::Object ? word - wrapper < row.extent.size : plan->isInline;
  if ((isInline || !plan->type) && !isTyped && tracer.storage() == Storage::Stack)
    return false;
  // Destroying a wrapper leaves its words, so one in a container's spare room looks alive, and its
  // captures dead. One that has an allocation to itself would have been freed.
  llvm::SaveAndRestore doubt(tracer.mayBeSpent,
                             tracer.mayBeSpent ||
                                 (isInline && !isTyped && !fillsAllocation(row, wrapper, tracer)));
  if (!plan->type) {
    tracer.ownedClosure(plan->callable->site, wrapper, wrapper, 0, plan->callable->captures);
    return true;
  }
  Address context = wrapper + plan->offset;
  if (row.route == Route::Object)
    context = word + plan->offset;
  else if (!isInline)
    context = tracer.word(context);
  if (isInline || tracer.owns(context, plan->size))
    traceCallable(*plan, wrapper, context, tracer);
  return true;
}

void traceLambda(const CxxType &type, Address lambda, Tracer &tracer) {
  traceCallable({&type}, 0, lambda, tracer);
}

bool traceUntypedWrapper(Runtime &runtime, Address slot, Tracer &tracer) {
  // A file's own data holds every thunk's address, and its wrappers are found as variables.
  if (tracer.storage() == Storage::Static)
    return false;
  Address word = tracer.word(slot);
  auto [known, isNew] = runtime.heap.rowsByWord.try_emplace(word);
  if (isNew)
    known->second = rowsFor(runtime.program, word);
  return llvm::any_of(llvm::SmallVector<const Wrapper *, 1>(known->second),
                      [&](const Wrapper *row) {
                        // A wrapper whose object is inside it starts with that object's vtable, and
                        // points to itself.
                        if (row->route == Route::Object)
                          return tracer.word(slot + row->word) == slot &&
                                 traceWrapper(runtime, *row, slot, tracer, false);
                        return traceWrapper(runtime, *row, slot - row->word, tracer, false);
                      });
}

const ObjectKind *kindOfObject(Runtime &runtime, Address address, ScannedMemory &scanned) {
  Address vtable = scanned.word(address);
  if (!runtime.program.imageAt(vtable))
    return nullptr;
  const std::optional<ObjectKind> &kind =
      cached(runtime.heap.kinds, vtable, [&] { return readKind(runtime, address, vtable); });
  return kind ? &*kind : nullptr;
}

} // namespace closure::cxx
