#include "heap/checks.h"

#include "core/error.h"
#include "core/summary.h"
#include "core/tree.h"
#include "heap/census.h"
#include "heap/naming.h"

namespace closure::heap {
namespace {

constexpr const char *staleBlock =
    "this block is on the stack of a function that has returned. Keep a Block_copy of it";

bool isDeadStack(Fate fate) { return fate == Fate::FrameReturned || fate == Fate::ThreadEnded; }

/// What is left in a dead variable is no value of it.
void markDead(Value &capture, const std::string &why) {
  capture = {.name = capture.name,
             .type = capture.type,
             .address = capture.address,
             .mode = capture.mode,
             .keyword = capture.keyword,
             .unavailable = why};
  summarise(capture, "()");
}

/// A closure may test an expired weak_ptr or a shared flag before it uses `this`.
bool isGuard(const Value &capture) {
  return capture.object && capture.object->kind == "shared" &&
         (capture.mode == Mode::Weak ? capture.object->state == State::Freed
                                     : std::holds_alternative<bool>(capture.scalar));
}

} // namespace

std::vector<Finding> markDeadCaptures(Value &value, FateOf fateOf) {
  std::vector<Finding> findings;
  Closure &closure = *value.closure;
  auto add = [&](const char *kind, const std::string &capture, std::string message) {
    findings.push_back({kind, closure.function, capture, std::move(message)});
  };
  if (closure.context && closure.context->state == State::Freed)
    add("freed-context", "",
        "its context has been freed, so calling or releasing it will crash. Look for a release "
        "that had no retain");
  if (closure.language == "block" && closure.context &&
      closure.context->storage == Storage::Stack &&
      isDeadStack(fateOf(closure.context->address, closure, ""))) {
    add("stack-block", "", staleBlock);
    closure.notes.emplace_back(staleBlock);
    for (Value &capture : value.children)
      markDead(capture, "dangling: the block was in a function that has returned");
    return findings;
  }
  if (closure.thunks >= Closure::longChain)
    add("thunk-chain", "",
        format("{0} thunks wrap it, and a call needs stack for each. Keep it in a struct, not "
               "directly in generic storage",
               closure.thunks));
  bool isGuarded = llvm::any_of(value.children, isGuard);
  for (Value &capture : value.children) {
    bool isUnowned = capture.mode == Mode::Unowned || capture.mode == Mode::UnownedUnsafe;
    if (isUnowned && (capture.object ? capture.object->state == State::Deiniting
                                     : capture.referent && fateOf(*capture.referent, closure,
                                                                  capture.name) == Fate::Freed))
      add("unowned-deinitialised", capture.name,
          format("the object that `{0}` refers to has been deinitialised, so using it will crash. "
                 "Capture {1} instead",
                 capture.name,
                 capture.name.starts_with("#") ? "it weakly" : "[weak " + capture.name + "]"));
    std::optional<Address> target = capture.referent ? capture.referent : capture.address;
    Fate fate = capture.mode == Mode::Reference && target ? fateOf(*target, closure, capture.name)
                                                          : Fate::Alive;
    if (isDeadStack(fate)) {
      const char *where = fate == Fate::ThreadEnded ? "the stack of a thread that has ended"
                                                    : "a function that has returned";
      add("returned-frame", capture.name,
          format("`{0}` refers into {1}. Capture it by value", capture.name, where));
      markDead(capture, format("dangling: it refers into {0}", where));
    } else if (fate == Fate::Freed) {
      add("freed-memory", capture.name,
          format("`{0}` refers to memory that has been freed. Capture a copy or an owning pointer, "
                 "or drop the closure with its owner",
                 capture.name));
      markDead(capture, "dangling: it refers to memory that has been freed");
    }
  }
  return isGuarded ? std::vector<Finding>() : findings;
}

Findings findDeadCaptures(AddressSpace &space, FateOf fateOf) {
  return findDeadCaptures(Graph(space, {.keepsEdges = false, .checks = true}), fateOf);
}

Findings findDeadCaptures(const Graph &graph, FateOf fateOf) {
  AddressSpace &space = graph.space;
  auto exactFate = [&](Address address, const Closure &closure, llvm::StringRef capture) {
    NodeId piece = graph.snapshot.nodeAt(address);
    if (piece == noNode || graph.snapshot.useOf(piece) == Use::Outside)
      return fateOf(address, closure, capture);
    if (graph.snapshot.useOf(piece) == Use::Free ||
        (graph.isDead(piece) && fateOf(address, closure, capture) != Fate::Dying))
      return Fate::Freed;
    return Fate::Alive;
  };
  Findings result{.coverage = graph.coverage};
  std::map<std::tuple<SourceKey, std::string, std::string>, Finding> grouped;
  for (auto [index, instance] : llvm::enumerate(graph.suspects)) {
    space.progress("Checking captures", index, graph.suspects.size());
    std::optional<Slot> slot = slotOf(space, instance);
    Reader reader(space.memory(), {.depth = 1, .stringLength = 0});
    Value value = slot ? decode(*slot, reader) : Value();
    std::vector<Finding> findings =
        value.closure ? markDeadCaptures(value, exactFate) : std::vector<Finding>();
    // Later calls may have overwritten a stack block, so that only the pointer to it is left.
    if (!value.closure && !instance.site &&
        isDeadStack(fateOf(graph.snapshot.word(instance.slot), {}, "")))
      findings.push_back({.kind = "stack-block", .message = staleBlock});
    for (Finding &finding : findings) {
      finding.example = instance.listed();
      if (value.closure && value.closure->context)
        finding.example.context = value.closure->context->address;
      auto [entry, isNew] =
          grouped.try_emplace({keyOf(finding.function), finding.kind, finding.capture}, finding);
      entry->second.count += !isNew;
    }
  }
  llvm::append_range(result.findings, llvm::make_second_range(grouped));
  return result;
}

} // namespace closure::heap
