#include "cxx/operations.h"

#include "core/cached.h"
#include "cxx/runtime.h"

namespace closure::cxx {
namespace {

using Operation = HeapKnowledge::Operation;

/// An executor's function is completed by a template outside its class, which casts its argument
/// into its first variable.
TypeRef classCastTo(Runtime &runtime, Image &image, Die function) {
  TypeRef found = nullptr;
  forEachVariable(function, [&](Die variable) {
    TypeRef type = runtime.type(image, typeOf(declarationOf(variable)));
    if (!found && type->kind == Kind::Pointer &&
        type->target()->templateName().ends_with("executor_function::impl"))
      found = type->target();
  });
  return found;
}

Operation findOperation(Runtime &runtime, Address function) {
  Image *image = runtime.program.imageAt(function);
  if (!image->isUsable() || !runtime.program.isCode(function))
    return {};
  std::vector<Symbol> symbols = distinctSymbolsAt(*image, function);
  llvm::StringRef name = symbols.size() == 1 ? symbols[0].name : "";
  if (!name.consume_front("_ZN5boost4asio6detail") && !name.consume_front("_ZN4asio6detail"))
    return {};
  Operation operation;
  if (name.starts_with("17executor_function8completeI"))
    operation = {classCastTo(runtime, *image, definitionOf(*image, symbols[0])), 0};
  else if (Die die = name.contains("11do_completeE") ? definitionOf(*image, symbols[0]) : Die();
           isClass(parentOf(die)))
    operation = {runtime.type(*image, parentOf(die)), wordSize};
  // The reactor's own records are completed in the same way, and have no handler.
  bool hasHandler =
      operation.type && operation.type->findField(operation.offset ? "handler_" : "function_");
  return hasHandler ? operation : Operation();
}

Operation operationOf(Runtime &runtime, Address function) {
  if (!runtime.program.imageAt(function))
    return {};
  return cached(runtime.heap.operations, function,
                [&] { return findOperation(runtime, function); });
}

/// Each thread keeps the memory of an operation that has ended for the next one. It then copies
/// the byte after the operation, which holds the size, over the first.
bool isRecycled(Memory &memory, const Operation &operation, Address address) {
  if (operation.offset == 0)
    return memory.tryRead<uint8_t>(address + operation.type->extent().size) ==
           memory.read<uint8_t>(address);
  Address next = memory.word(address);
  return next != 0 && next < leastValidPointer;
}

} // namespace

TypeRef operationAt(Runtime &runtime, Address address) {
  for (uint64_t offset : {uint64_t{0}, uint64_t{wordSize}}) {
    Address function = runtime.memory.tryRead<Address>(address + offset).value_or(0);
    Operation operation = operationOf(runtime, function);
    if (operation.type && operation.offset == offset &&
        !isRecycled(runtime.memory, operation, address))
      return operation.type;
  }
  return nullptr;
}

bool isOperationBase(const CxxType &type) {
  llvm::StringRef name = type.templateName();
  return name.contains("asio::detail::") &&
         (name.ends_with("_operation") || name.ends_with("_op") || name.ends_with("::impl_base"));
}

bool traceOperation(Runtime &runtime, Address slot, Tracer &tracer) {
  // One in a custom allocator's storage cannot be told from one that has ended.
  AddressRange allocation = tracer.allocationAt(slot);
  if (allocation.size() == 0 || slot - allocation.begin > wordSize)
    return false;
  Operation operation = operationOf(runtime, tracer.word(slot));
  if (!operation.type || slot - operation.offset != allocation.begin ||
      operation.type->extent().size > allocation.size() ||
      isRecycled(runtime.memory, operation, allocation.begin))
    return false;
  tracer.visit(operation.type->references(), allocation.begin);
  return true;
}

} // namespace closure::cxx
