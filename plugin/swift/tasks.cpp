#include "swift/tasks.h"

#include "swift/heap_objects.h"
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

/// The start of a task's record.
struct TaskHeader {
  std::array<uint64_t, 4> header;
  uint32_t flags;
  std::array<uint64_t, 2> reserved;
  Address resumeFunction;
  Address resumeContext;
  std::array<uint64_t, 3> more;
  uint32_t status;

  bool isChild() const { return field<24, 1>(flags); }
  bool hasResult() const { return field<25, 1>(flags); }
  bool isCancelled() const { return field<8, 1>(status); }
  bool isRunning() const { return field<11, 1>(status); }
  bool isEnqueued() const { return field<12, 1>(status); }
  bool isFinished() const { return field<13, 1>(status); }
};

/// Follows the record of a task that has a result and no parent. The result comes next.
struct TaskFuture {
  enum : uint8_t { Returned = 1, Threw = 2 };

  uint64_t waiters;
  Address resultType;
  Address error;
};

/// The size of a task's record, or zero unless the runtime says that its layout is the known one.
uint64_t taskRecordSize(Runtime &runtime, Address task) {
  if (runtime.taskSize)
    return *runtime.taskSize;
  Image *image = runtime.program.imageAt(runtime.memory.word(task));
  auto exported = [&](llvm::StringRef name) -> uint32_t {
    std::optional<Symbol> symbol =
        image && image->isUsable()
            ? image->module().symbols().named("_swift_concurrency_debug_" + name.str())
            : std::nullopt;
    return symbol ? runtime.memory.read<uint32_t>(image->toProcess(symbol->address)) : 0;
  };
  runtime.taskSize = exported("internal_layout_version") == 1 ? exported("asyncTaskSize") : 0;
  return *runtime.taskSize;
}

/// Visits the function and the context of each call that the task is in, innermost first.
void forEachCall(Memory &memory, Address task, llvm::function_ref<void(Address, Address)> visit) {
  constexpr unsigned maxCalls = 1024;
  auto header = memory.read<TaskHeader>(task);
  // Each context holds its caller's context and function.
  std::array<Address, 2> call{header.resumeContext, header.resumeFunction};
  for (unsigned count = 0; count < maxCalls && call[0] != 0; ++count) {
    visit(call[1], call[0]);
    call = memory.tryRead<std::array<Address, 2>>(call[0]).value_or(std::array<Address, 2>{});
  }
}

/// ` in f() at File.swift:3`, for the innermost function of the program's own, or nothing.
std::string whereItWaits(Runtime &runtime, Address task) {
  std::string where;
  forEachCall(runtime.memory, task, [&](Address function, Address) {
    if (const Code *code = where.empty() ? tryCodeAt(runtime, function) : nullptr;
        code && code->function.line != 0)
      where = format(" in {0} at {1}", code->function.name, code->function.location());
  });
  return where;
}

/// Where a task's closure is, or zero. It lies before the outermost context, which is in the task's
/// own allocation.
Address placeOfOperation(Memory &memory, Address task) {
  constexpr uint64_t maxDistance = 4096;
  Address outermost = 0;
  forEachCall(memory, task, [&](Address, Address context) { outermost = context; });
  Address closure = outermost - (3 * wordSize);
  return closure - task <= maxDistance && memory.word(outermost) == 0 ? closure : 0;
}

std::optional<Slot> operationOf(Runtime &runtime, Address task) {
  Address closure = placeOfOperation(runtime.memory, task);
  if (closure == 0 || !tryCodeAt(runtime, runtime.memory.word(closure)))
    return std::nullopt;
  return Slot{"operation", undeclaredFunctionType(runtime), Place::at(closure)};
}

std::optional<Slot> outcomeOf(Runtime &runtime, Address task) {
  auto header = runtime.memory.read<TaskHeader>(task);
  if (!header.hasResult() || header.isChild())
    return std::nullopt;
  Address start = task + taskRecordSize(runtime, task);
  auto future = runtime.memory.read<TaskFuture>(start);
  if (field<0, 2>(future.waiters) == TaskFuture::Threw)
    return Slot{"error", anyErrorType(runtime), Place::at(start + offsetof(TaskFuture, error))};
  if (field<0, 2>(future.waiters) != TaskFuture::Returned)
    return std::nullopt;
  TypeRef type = typeOfMetadata(runtime, future.resultType);
  return Slot{"result", type, Place::at(alignUp(start + sizeof future, type->layout().alignment))};
}

std::string stateOf(Runtime &runtime, Address task) {
  auto header = runtime.memory.read<TaskHeader>(task);
  std::string prefix = header.isCancelled() ? "cancelled, " : "";
  if (header.isFinished())
    return prefix + "finished";
  if (header.isRunning())
    return prefix + "running";
  return prefix +
         (header.isEnqueued() ? "ready to run" : "suspended" + whereItWaits(runtime, task));
}

/// A finished task still has the words of its closure and its frames, which lead to memory that is
/// reused. So only its outcome is traced.
void traceOutcome(Runtime &runtime, Address task, Tracer &tracer) {
  if (std::optional<Slot> outcome = tracer.ask([&] { return outcomeOf(runtime, task); }))
    tracer.visit(tracer.referencesOf(*outcome->type), *outcome->place.address());
}

/// The runtime releases the closure's context only when the task finishes.
void traceOperation(Runtime &runtime, Address task, Tracer &tracer) {
  if (Address closure = placeOfOperation(tracer.memory(), task))
    traceFunction(runtime, closure, tracer);
}

} // namespace

uint64_t varietyOfTask(Address task, ScannedMemory &scanned) {
  TaskHeader header = scanned.memory().tryRead<TaskHeader>(task).value_or(TaskHeader());
  return (header.isFinished() ? 2 : 0) | (header.isChild() ? 1 : 0);
}

Node openTask(Runtime &runtime, Address task) {
  if (taskRecordSize(runtime, task) == 0)
    return {};
  Node node = Node::leaf(stateOf(runtime, task));
  auto *find = runtime.memory.read<TaskHeader>(task).isFinished() ? outcomeOf : operationOf;
  if (auto part = attempt([&] { return find(runtime, task); }).value_or(std::nullopt))
    node.setChildren(Shape::Fields, {*part});
  return node;
}

void describeTask(Runtime &runtime, Address task, ObjectKind &kind) {
  kind.type = "Task";
  kind.variety = varietyOfTask;
  auto header = runtime.memory.read<TaskHeader>(task);
  // A child borrows its closure, or shares its result with its parent.
  if (taskRecordSize(runtime, task) != 0 && !header.isChild()) {
    kind.references.entries.push_back(
        {.kind = References::Kind::Custom,
         .name = header.isFinished() ? "result" : "operation",
         .trace = std::bind_front(header.isFinished() ? traceOutcome : traceOperation,
                                  std::ref(runtime))});
    if (header.isFinished())
      return;
  }
  kind.references.isPartial = true;
  kind.describeAsRoot = [&runtime](Address each) {
    std::string where = attempt([&] { return whereItWaits(runtime, each); }).value_or("");
    return "Task" + (where.empty() ? " " + hex(each) : where);
  };
}

} // namespace closure::swift
